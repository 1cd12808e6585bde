-- The pages that were loaded. `entity` is `owner` or `pet`, and `writes` counts the run's saves and deletions so far.
CREATE VIEW page_loads AS
SELECT l.run_id, l.seq, l.after_layout AS layout_id, w.writes,
    split_part(l.after_url, '/', 5) AS entity,
    try_cast(regexp_match(l.after_url, '/(?:edit|details)/(\d+)')[1] AS int) AS id,
    regexp_match(l.after_url, '[?&]search=([^&#]+)')[1] AS search
FROM loads l JOIN (
    SELECT s.run_id, s.seq, count(r.seq) OVER (PARTITION BY s.run_id ORDER BY s.seq) AS writes
    FROM steps s
    LEFT JOIN (SELECT DISTINCT run_id, seq FROM requests WHERE method <> 'GET') r
        ON r.run_id = s.run_id AND r.seq = s.seq
) w ON w.run_id = l.run_id AND w.seq = l.seq;

-- The cells of a list, with the id of their record.
CREATE VIEW cells AS
SELECT c.layout_id, try_cast(i.text AS int) AS id, c.resource_id AS field, c.text AS value,
    c.last_descendant - c.idx AS children
FROM widgets i JOIN widgets c ON c.layout_id = i.layout_id AND c.parent = i.parent
WHERE i.class = 'td' AND i.resource_id = 'id' AND c.class = 'td';

-- The rows of a list, with the text that a search looks at.
CREATE VIEW list_rows AS
SELECT layout_id, id, coalesce(string_agg(lower(value), ' '), '') AS searched
FROM cells WHERE field IN ('name', 'city', 'species') GROUP BY layout_id, id;

-- A list's footer, `Showing FIRST to LAST of TOTAL items`, and the number of rows above it.
CREATE VIEW lists AS
SELECT f.layout_id, cast(f.numbers[1] AS int) AS first_row, cast(f.numbers[2] AS int) AS last_row,
    cast(f.numbers[3] AS int) AS total, coalesce(r.row_count, 0) AS row_count
FROM (
    SELECT layout_id, regexp_match(text, '^Showing (\d+) to (\d+) of (\d+) items') AS numbers
    FROM widgets WHERE class = 'p' AND text LIKE 'Showing %'
) f
LEFT JOIN (SELECT layout_id, count(*) AS row_count FROM list_rows GROUP BY layout_id) r ON r.layout_id = f.layout_id;

-- The fields of a form. The value of `pets` is the number of chosen pets.
CREATE VIEW form_fields AS
SELECT layout_id, resource_id AS field, CASE WHEN checkable THEN cast(checked AS text) ELSE text END AS value
FROM widgets
WHERE (editable OR checkable OR class = 'select')
    AND resource_id IN ('name', 'visits', 'age', 'newsletter', 'vaccinated')
UNION ALL
SELECT s.layout_id, 'pets', cast(count(*) FILTER (WHERE o.selected) AS text)
FROM widgets s JOIN widgets o ON o.layout_id = s.layout_id AND o.parent = s.idx
WHERE s.class = 'select' AND s.resource_id = 'pets' GROUP BY s.layout_id;

-- What each page shows of a record, in a list, in its details or in its form. A cell with a link or an icon has no
-- value, but children.
CREATE VIEW shown_fields AS
SELECT p.run_id, p.seq, p.writes, p.entity, coalesce(f.id, p.id) AS id, f.field, f.value, f.children,
    max(f.value) FILTER (WHERE f.field = 'name') OVER (PARTITION BY p.run_id, p.seq, f.id) AS name
FROM page_loads p JOIN (
    SELECT layout_id, id, field, value, children FROM cells
    UNION ALL
    SELECT k.layout_id, NULL, k.text,
        CASE k.text WHEN 'pets' THEN cast(v.last_descendant - v.idx AS text) ELSE v.text END, v.last_descendant - v.idx
    FROM widgets k JOIN widgets v ON v.layout_id = k.layout_id AND v.parent = k.parent
    WHERE k.class = 'td' AND k.resource_id = 'column' AND v.resource_id = 'value'
    UNION ALL
    SELECT layout_id, NULL, field, value, 0 FROM form_fields
) f ON f.layout_id = p.layout_id
WHERE coalesce(f.id, p.id) IS NOT NULL;

-- The forms that the server accepted. A new record has no id unless its form stays open, and is then known by its name.
CREATE VIEW saves AS
SELECT s.run_id, s.seq, p.writes, s.before_layout AS form, split_part(s.url, '/', 5) AS entity, n.value AS name,
    coalesce(try_cast(regexp_match(s.url, '/edit/(\d+)')[1] AS int), p.id) AS id,
    row_number() OVER (PARTITION BY s.run_id, n.value ORDER BY s.seq) = 1 AS has_new_name
FROM steps s
JOIN page_loads p ON p.run_id = s.run_id AND p.seq = s.seq
JOIN form_fields n ON n.layout_id = s.before_layout AND n.field = 'name'
LEFT SEMI JOIN requests r ON r.run_id = s.run_id AND r.seq = s.seq AND r.method = 'POST' AND r.status = 302;

-- Each field that is shown, with what its form held when the record was last saved. The sample data has 40 owners and
-- 18 pets.
CREATE VIEW saved_fields AS
SELECT l.run_id, l.seq, l.field, f.value AS saved, l.value AS shown, l.children, l.later_writes
FROM (
    SELECT r.run_id, r.seq, r.field, r.value, r.children, s.form, r.writes - s.writes AS later_writes,
        s.id IS NOT NULL OR s.has_new_name AS is_certain,
        rank() OVER (PARTITION BY r.run_id, r.seq, r.id ORDER BY s.seq DESC) AS recency
    FROM shown_fields r JOIN saves s ON s.run_id = r.run_id AND s.entity = r.entity AND s.seq <= r.seq
    WHERE s.id = r.id OR (s.id IS NULL AND s.name = r.name AND r.id > CASE r.entity WHEN 'owner' THEN 40 ELSE 18 END)
) l
JOIN form_fields f ON f.layout_id = l.form AND f.field = l.field
WHERE l.recency = 1 AND l.is_certain;
