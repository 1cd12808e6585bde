-- The steps, with the number of the run's saves and deletions so far.
CREATE VIEW counted_steps AS
SELECT s.*, count(r.seq) OVER (PARTITION BY s.run_id ORDER BY s.seq) AS writes
FROM steps s
LEFT JOIN (SELECT DISTINCT run_id, seq FROM requests WHERE method <> 'GET') r ON r.run_id = s.run_id AND r.seq = s.seq;

-- The rows of the list of books.
CREATE VIEW book_rows AS
SELECT c.layout_id, max(v.text) FILTER (WHERE c.resource_id = 'id') AS id,
    max(v.text) FILTER (WHERE c.resource_id = 'stock') AS stock,
    max(v.text) FILTER (WHERE c.resource_id = 'binding') AS binding
FROM widgets c JOIN widgets v ON v.layout_id = c.layout_id AND v.parent = c.idx
WHERE c.class = 'td' AND c.resource_id IN ('id', 'stock', 'binding')
GROUP BY c.layout_id, c.parent;

-- The form of a book.
CREATE VIEW book_forms AS
SELECT layout_id, max(coalesce(text, '')) FILTER (WHERE resource_id = 'stock' AND editable) AS stock,
    bool_or(text = 'Select a Binding') AS lacks_binding
FROM widgets GROUP BY layout_id;

-- The steps that open the form of a book, with what the list has shown of that book since the last change.
CREATE VIEW opened_books AS
SELECT DISTINCT s.run_id, s.seq, f.stock, f.lacks_binding, r.stock AS listed_stock, r.binding AS listed_binding
FROM counted_steps s
JOIN book_forms f ON f.layout_id = s.after_layout AND f.stock IS NOT NULL
JOIN counted_steps earlier ON earlier.run_id = s.run_id AND earlier.writes = s.writes AND earlier.seq < s.seq
JOIN book_rows r ON r.layout_id = earlier.after_layout AND r.id = regexp_match(s.after_url, '/book/edit/(\d+)')[1]
LEFT SEMI JOIN loads l ON l.run_id = s.run_id AND l.seq = s.seq
WHERE earlier.detail IS DISTINCT FROM 'BACK';
