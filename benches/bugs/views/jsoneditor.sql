-- The rows of the tree that have a key, or an index if they are the items of an array.
CREATE VIEW tree_rows AS
SELECT k.layout_id, k.idx AS position, k.text AS name, k.x1 AS indent,
    NOT k.editable AND k.text ~ '^\d+$' AS is_item
FROM widgets k
WHERE k.resource_id IN ('jsoneditor-field', 'jsoneditor-readonly') AND coalesce(k.text, '') NOT LIKE '(empty %';

-- The rows, each with the position of its object or array, which is the last row above that is indented less.
CREATE VIEW nested_rows AS
SELECT r.layout_id, r.position, r.name, r.is_item, max(p.position) AS parent_row
FROM tree_rows r JOIN tree_rows p ON p.layout_id = r.layout_id AND p.position < r.position AND p.indent < r.indent
GROUP BY r.layout_id, r.position, r.name, r.is_item;

-- The number of rows.
CREATE VIEW tree_sizes AS
SELECT layout_id, count(*) AS row_count FROM widgets WHERE resource_id = 'jsoneditor-values' GROUP BY layout_id;

-- The last key in the navigation bar.
CREATE VIEW path_ends AS
SELECT layout_id, last_value(text ORDER BY idx) AS name
FROM widgets WHERE resource_id = 'jsoneditor-treepath-element' GROUP BY layout_id;
