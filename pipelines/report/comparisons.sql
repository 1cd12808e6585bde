-- The pairs of builds that were compared, for the apps in the report.
SELECT DISTINCT base, head FROM (
    SELECT min(CASE side WHEN 'base' THEN name END) AS base, min(CASE side WHEN 'head' THEN name END) AS head
    FROM named_runs WHERE app IN (SELECT app FROM report_apps) GROUP BY app)
WHERE base IS NOT NULL AND head IS NOT NULL ORDER BY 1, 2
