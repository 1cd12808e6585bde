-- Continues app_runs.sql.
, recorded AS (
    SELECT a.app, count(r.run_id) AS runs, sum(r.steps) AS steps, string_agg(DISTINCT r.build, ', ' ORDER BY r.build) AS builds
    FROM (SELECT app FROM app_runs UNION SELECT app FROM findings UNION SELECT app FROM taint_analyses) a LEFT JOIN app_runs r ON r.app = a.app GROUP BY a.app
), by_run AS (
    SELECT app, run_id, count(*) AS steps, count(CASE WHEN kind = 'unknown' THEN 1 END) AS unrecorded_steps,
        bool_or(kind <> 'unknown' AND coalesce(before_layout, after_layout) IS NOT NULL) AS is_explored
    FROM steps x LEFT ANTI JOIN superseded_runs o ON o.run_id = x.run_id GROUP BY 1, 2
), lost AS (
    SELECT r.app, sum(r.unrecorded_steps) AS unrecorded_steps, count(CASE WHEN r.is_explored THEN 1 END) AS explored_runs,
        sum(CASE WHEN r.is_explored THEN r.steps END) AS explored_steps, sum(CASE WHEN r.is_explored THEN h.lost_steps END) AS lost_steps
    FROM by_run r LEFT JOIN run_health h ON h.run_id = r.run_id GROUP BY r.app
), logged AS (
    SELECT app, count(*) AS logged_runs FROM logged_runs x LEFT ANTI JOIN superseded_runs o ON o.run_id = x.run_id GROUP BY app
), crashed AS (
    SELECT app, count(*) AS crashes FROM crashes x LEFT ANTI JOIN superseded_runs o ON o.run_id = x.run_id WHERE in_app GROUP BY app
), refiled AS (
    SELECT r.app, count(*) AS refiled_crashes FROM crashes c JOIN runs r ON r.run_id = c.run_id WHERE c.app <> r.app GROUP BY r.app
), modelled AS (
    SELECT app, count(*) AS states FROM states WHERE in_app GROUP BY app
), found AS (
    SELECT app, count(*) AS findings FROM findings GROUP BY app
), tried AS (
    SELECT app, count(*) AS controls, count(CASE WHEN status = 'untried' THEN 1 END) AS untried_controls,
        count(CASE WHEN status = 'no_effect' THEN 1 END) AS dead_controls
    FROM control_health WHERE offered GROUP BY app
), unstable AS (
    SELECT app, count(*) AS unstable_events FROM unstable_events GROUP BY app
), pools AS (
    SELECT c.app, s.screen_type, c.event, min(s.name) AS name, min(c.action_text) AS action_text,
        max(c.pooled_observations) AS observations, max(c.needed) AS needed
    FROM coverage c JOIN states s ON s.state_id = c.state_id
    WHERE c.pooled_observations > 0 GROUP BY 1, 2, 3
), votes AS (
    SELECT app, count(*) AS observed_events, count(CASE WHEN needed = 0 THEN 1 END) AS judged_events, max(observations) AS most_observations,
        array_agg(concat(action_text, ' on ', name, ' (', needed, ' more)') ORDER BY nth) FILTER (WHERE needed > 0 AND nth <= 2) AS nearly_judged
    FROM (SELECT *, row_number() OVER (PARTITION BY app ORDER BY needed = 0, needed, screen_type, event) AS nth FROM pools) GROUP BY app
), aside AS (
    SELECT app, count(*) AS set_aside
    FROM (SELECT DISTINCT c.app, c.screen_type, c.event FROM verdicts v JOIN clusters c ON c.cluster_id = v.cluster_id WHERE v.verdict <> 'odd')
    GROUP BY app
), unplaced AS (
    SELECT app, count(*) AS unplaced_steps FROM moves WHERE event IS NULL AND kind <> 'unknown' AND before_in_app AND is_superseded IS NOT TRUE GROUP BY app
), refused AS (
    SELECT app, array_agg(concat(form, ' (' || refusal || ')') ORDER BY form) AS refused_forms FROM form_health WHERE accepted = 0 GROUP BY app
)
SELECT r.*, unrecorded_steps, explored_runs, explored_steps, lost_steps, logged_runs, crashes, refiled_crashes,
    states, findings, controls, untried_controls, dead_controls, unstable_events,
    observed_events, judged_events, most_observations, nearly_judged, refused_forms, set_aside, unplaced_steps
FROM recorded r
LEFT JOIN lost ON lost.app = r.app
LEFT JOIN logged ON logged.app = r.app
LEFT JOIN crashed ON crashed.app = r.app
LEFT JOIN refiled ON refiled.app = r.app
LEFT JOIN modelled ON modelled.app = r.app
LEFT JOIN found ON found.app = r.app
LEFT JOIN tried ON tried.app = r.app
LEFT JOIN unstable ON unstable.app = r.app
LEFT JOIN votes ON votes.app = r.app
LEFT JOIN aside ON aside.app = r.app
LEFT JOIN unplaced ON unplaced.app = r.app
LEFT JOIN refused ON refused.app = r.app
ORDER BY findings DESC NULLS LAST, r.app
