-- The groups of the table by category. A group is open if a product follows its row, which has only one cell.
CREATE VIEW product_groups AS
SELECT layout_id, name, coalesce(next_cells > 1, false) AS is_open
FROM (
    SELECT layout_id, cells, name, lead(cells) OVER (PARTITION BY layout_id ORDER BY parent) AS next_cells
    FROM (
        SELECT layout_id, parent, count(*) AS cells, min(text) AS name
        FROM widgets WHERE class = 'td' GROUP BY layout_id, parent
    )
)
WHERE cells = 1 AND name IN ('Bakery', 'Dairy', 'Drinks', 'Fruit', 'Vegetables');
