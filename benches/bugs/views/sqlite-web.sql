-- How many long values a screen shows cut off, and how many in full.
CREATE VIEW cut_values AS
SELECT layout_id, count(*) FILTER (WHERE resource_id = 'truncated') AS cut,
    count(*) FILTER (WHERE resource_id = 'full') AS whole
FROM widgets GROUP BY layout_id;
