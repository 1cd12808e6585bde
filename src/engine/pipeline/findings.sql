-- Where two oracles give one id, the one that ranks first has it.
WITH given AS (
    -- Without DISTINCT, DataFusion on one thread pushes a window's sort into the union and then refuses its own plan.
    -- No upstream issue is known.
    SELECT *, min(nth_oracle) OVER (PARTITION BY app, finding_id) AS first_oracle FROM (SELECT DISTINCT * FROM ({all}))
), judged AS (
    SELECT app AS own_app, string_agg(build, ', ' ORDER BY build) AS own_build FROM app_builds WHERE is_judged AND input = 'runs' GROUP BY app
), replays AS (
    SELECT *, max(CASE WHEN control IS NULL THEN coalesce(build, '') END) OVER (PARTITION BY app, finding_id, started_at) AS replayed_build
    FROM finding_reruns r LEFT ANTI JOIN retested_runs o ON o.run_id = r.run_id
), replayed AS (
    SELECT app AS replayed_app, finding_id AS replayed_id, replayed_build,
        CASE WHEN bool_or(outcome = 'reproduced' AND control IS NOT NULL) THEN 'also_in_control'
            WHEN bool_or(outcome = 'reproduced') THEN 'reproduced'
            WHEN bool_or(outcome = 'not_reproduced' AND control IS NULL) THEN 'not_reproduced' ELSE 'unreached' END AS new_verdict
    FROM (SELECT *, max(started_at) OVER (PARTITION BY app, finding_id, replayed_build) AS latest FROM replays)
    WHERE started_at = latest GROUP BY 1, 2, 3
), named AS (
    SELECT *, coalesce(oracle, own_name) AS new_oracle,
        CASE WHEN names_build THEN build ELSE coalesce(build, own_build) END AS new_build,
        CASE WHEN is_scoped THEN coalesce(oracle, own_name) ELSE own_name END AS new_judged_by
    FROM given LEFT JOIN judged ON own_app = app WHERE nth_oracle = first_oracle
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY app ORDER BY
        CASE coalesce(new_verdict, '') WHEN 'reproduced' THEN 0 WHEN '' THEN 1 WHEN 'unreached' THEN 2 ELSE 3 END,
        coalesce(is_minor, false), nth_oracle, rank, finding_id) AS new_rank
    FROM named LEFT JOIN replayed ON replayed_app = app AND replayed_id = finding_id AND replayed_build = coalesce(new_build, '')
)
SELECT * EXCLUDE (nth_oracle, first_oracle, own_name, is_scoped, names_build, own_app, own_build, rank, new_rank, oracle, new_oracle, build, new_build, new_judged_by,
        replayed_app, replayed_id, replayed_build, verdict, new_verdict),
    new_rank AS rank, new_oracle AS oracle, new_build AS build, new_judged_by AS judged_by, new_verdict AS verdict
FROM ranked ORDER BY app, new_rank
