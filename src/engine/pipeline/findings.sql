-- Where two oracles give one id, the one that ranks first has it.
WITH given AS (
    -- Without DISTINCT, DataFusion on one thread pushes a window's sort into the union and then refuses its own plan.
    -- No upstream issue is known.
    SELECT *, min(nth_oracle) OVER (PARTITION BY app, finding_id) AS first_oracle FROM (SELECT DISTINCT * FROM ({all}))
), judged AS (
    SELECT app AS own_app, string_agg(build, ', ' ORDER BY build) AS own_build FROM app_builds WHERE is_judged AND input = 'runs' GROUP BY app
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY app ORDER BY nth_oracle, rank, finding_id) AS new_rank
    FROM given WHERE nth_oracle = first_oracle
), named AS (
    SELECT *, coalesce(oracle, own_name) AS new_oracle,
        CASE WHEN names_build THEN build ELSE coalesce(build, own_build) END AS new_build,
        CASE WHEN is_scoped THEN coalesce(oracle, own_name) ELSE own_name END AS new_judged_by
    FROM ranked LEFT JOIN judged ON own_app = app
)
SELECT * EXCLUDE (nth_oracle, first_oracle, own_name, is_scoped, names_build, own_app, own_build, rank, new_rank, oracle, new_oracle, build, new_build, new_judged_by),
    new_rank AS rank, new_oracle AS oracle, new_build AS build, new_judged_by AS judged_by
FROM named ORDER BY app, new_rank
