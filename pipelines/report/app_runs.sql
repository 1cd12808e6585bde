-- The runs of each app's judged build. A run that names no app is also a run of each package that crashed in it.
WITH app_runs AS (
    SELECT a.app, r.run_id, r.steps, r.build
    FROM (SELECT app, run_id FROM runs UNION SELECT app, run_id FROM crashes WHERE in_app) a JOIN runs r ON r.run_id = a.run_id
    LEFT ANTI JOIN superseded_runs o ON o.run_id = r.run_id
)
