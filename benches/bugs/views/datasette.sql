-- The heading of a table's page, such as `6 rows where species = "Oak"`.
CREATE VIEW headings AS
SELECT layout_id, text, try_cast(split_part(text, ' ', 1) AS int) AS row_count
FROM widgets WHERE class = 'h3' AND text ~ '^\d+ rows?\b';

-- The steps that sent the form with the search and the filters.
CREATE VIEW applies AS
SELECT s.*
FROM loads s
LEFT SEMI JOIN requests r ON r.run_id = s.run_id AND r.seq = s.seq AND r.url ~ '[?&]_filter_op=';
