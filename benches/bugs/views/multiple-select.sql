-- The lists, by their headings. `shown` is the text of the button, and `query` is that of the filter.
CREATE VIEW pickers AS
SELECT s.layout_id, h.text AS name, s.idx, s.last_descendant,
    max(w.text) FILTER (WHERE w.class = 'button') AS shown,
    coalesce(max(w.text) FILTER (WHERE w.editable), '') AS query,
    count(*) FILTER (WHERE w.editable AND w.focused) > 0 AS has_cursor
FROM widgets s
JOIN widgets h ON h.layout_id = s.layout_id AND h.parent = s.idx AND h.class = 'h2'
JOIN widgets w ON w.layout_id = s.layout_id AND w.idx > s.idx AND w.idx <= s.last_descendant
WHERE s.class = 'section'
GROUP BY s.layout_id, h.text, s.idx, s.last_descendant;

-- The entries of an open list. `role` is `all` for the box that ticks all, `group` for a heading, or `option`.
CREATE VIEW entries AS
SELECT p.layout_id, p.name, p.query, l.idx, coalesce(l.text, b.description) AS label, b.checked, b.enabled,
    CASE WHEN l.resource_id = 'optgroup' THEN 'group' WHEN b.description = '[Select all]' THEN 'all' ELSE 'option' END
        AS role
FROM pickers p
JOIN widgets l ON l.layout_id = p.layout_id AND l.idx > p.idx AND l.idx <= p.last_descendant AND l.class = 'label'
LEFT JOIN widgets b ON b.layout_id = l.layout_id AND b.parent = l.idx AND b.checkable;
