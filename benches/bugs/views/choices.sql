-- The lists that can be searched. `offered` counts the options of the open list, without its placeholder.
CREATE VIEW pickers AS
SELECT c.layout_id, l.text AS name, coalesce(c.expanded, false) AS is_open,
    coalesce(max(w.text) FILTER (WHERE w.editable), '') AS query,
    count(*) FILTER (WHERE w.editable AND w.focused) > 0 AS has_cursor,
    count(*) FILTER (WHERE w.resource_id = 'choices__button') AS removable,
    count(DISTINCT w.text) FILTER (
        WHERE (w.class = 'treeitem' OR w.description LIKE '% Press to select') AND w.text NOT LIKE 'Choose a %'
    ) AS offered,
    count(*) FILTER (WHERE w.text LIKE 'Only % can be added') > 0 AS tells_limit
FROM widgets c
JOIN widgets l ON l.layout_id = c.layout_id AND l.parent = c.parent AND l.class = 'label'
JOIN widgets w ON w.layout_id = c.layout_id AND w.idx > c.idx AND w.idx <= c.last_descendant
WHERE c.class = 'combobox'
GROUP BY c.layout_id, l.text, c.expanded;
