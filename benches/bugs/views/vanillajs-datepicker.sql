-- What each screen shows. `pop_ups` counts the calendars apart from the one that is always there, and `month_views`
-- those that show the twelve months. `date_field` is the id of the date field that has the focus.
CREATE VIEW forms AS
SELECT layout_id,
    count(*) FILTER (WHERE resource_id = 'datepicker') - 1 AS pop_ups,
    count(*) FILTER (WHERE resource_id = 'datepicker-cell' AND text = 'Jan') AS month_views,
    max(resource_id) FILTER (WHERE focused AND resource_id IN ('exam', 'month', 'away', 'back')) AS date_field,
    coalesce(max(text) FILTER (WHERE resource_id = 'month'), '') AS first_month,
    coalesce(max(text) FILTER (WHERE resource_id = 'summary'), '') AS summary
FROM widgets GROUP BY layout_id;
