-- The views that say which crash and which step stand for each finding, in every report and in replays.

-- A crash that is new in a comparison is shown by the runs of its head, and any other by those of the judged build.
CREATE OR REPLACE VIEW judged_crashes AS
SELECT c.* FROM app_crashes c
LEFT JOIN (SELECT DISTINCT finding_id FROM compared_crashes WHERE verdict IN ('new', 'unchecked')) n ON n.finding_id = c.finding_id
LEFT JOIN (SELECT DISTINCT run_id FROM compared_runs WHERE side = 'head') h ON h.run_id = c.run_id
WHERE c.run_id IN (SELECT run_id FROM runs)
    AND CASE WHEN n.finding_id IS NULL THEN c.is_superseded IS NOT TRUE ELSE h.run_id IS NOT NULL AND c.in_run IS NOT FALSE END;

-- The crashes behind each finding; `nth` is 1 for its example.
CREATE OR REPLACE VIEW shown_crashes AS
SELECT *, row_number() OVER (PARTITION BY finding_id ORDER BY preference) AS nth FROM judged_crashes
WHERE finding_id IN (SELECT finding_id FROM findings);

-- The steps that could stand for each finding, those with the lowest `choice` best. An oracle need not name an example.
CREATE OR REPLACE VIEW showing_steps AS
SELECT app, finding_id, run_id, seq, 0 AS choice FROM finding_examples WHERE role = 'odd'
UNION ALL
SELECT app, finding_id, run_id, seq, 0 AS choice FROM shown_crashes WHERE nth = 1 AND seq IS NOT NULL
UNION ALL
SELECT app, finding_id, run_id, seq, 0 AS choice FROM property_examples WHERE finding_id IN (SELECT finding_id FROM findings)
UNION ALL
SELECT app, finding_id, run_id, seq, 1 AS choice FROM occurrences
UNION ALL
-- A screen behind another lost screen has no occurrence, but the base got there somehow.
SELECT l.app, l.finding_id, m.run_id, m.seq, 2 AS choice
FROM lost_screens l JOIN moves m ON coalesce(m.after_variant, m.after_type) = l.screen_type JOIN compared_runs r ON r.run_id = m.run_id AND r.side = 'base'
WHERE l.run_id IS NULL AND l.finding_id IN (SELECT finding_id FROM findings);

-- The launches that a reproduction can begin with. Monkey sends one every few dozen events, to an app that is running.
CREATE OR REPLACE VIEW fresh_starts AS
WITH turns AS (
    SELECT run_id, seq, detail, lifecycle AS turn, 0 AS is_after FROM steps WHERE lifecycle IS NOT NULL
    UNION ALL
    SELECT run_id, seq, CAST(NULL AS VARCHAR) AS detail, 'stop' AS turn, 1 AS is_after FROM crashes WHERE in_app AND seq IS NOT NULL
), paired AS (
    SELECT *, lag(turn, 1, 'stop') OVER (PARTITION BY run_id ORDER BY seq, is_after) AS previous FROM turns
)
SELECT p.run_id, p.seq, p.detail FROM paired p JOIN runs r ON r.run_id = p.run_id
WHERE p.turn = 'launch' AND (p.previous = 'stop' OR r.format <> 'monkey');

-- The steps from the last launch to the one that stands for the finding, at most 60. An oracle need not compute `moves`.
CREATE OR REPLACE VIEW shown_steps AS
WITH chosen AS (
    -- No window: on one thread, DataFusion pushes its sort into the union and then refuses its own plan.
    -- No upstream issue is known.
    SELECT c.app, c.finding_id, first_value(c.run_id ORDER BY c.choice, c.seq, c.run_id) AS run_id,
        first_value(c.seq ORDER BY c.choice, c.seq, c.run_id) AS seq, first_value(r.source ORDER BY c.choice, c.seq, c.run_id) AS source
    FROM showing_steps c JOIN runs r ON r.run_id = c.run_id GROUP BY 1, 2
), wanted AS (
    SELECT app, finding_id, run_id, source, seq AS last_seq, unnest(generate_series(greatest(seq - 59, 0), seq)) AS seq FROM chosen
), led_up AS (
    SELECT w.app, w.finding_id, w.run_id, w.source, w.last_seq, s.seq, s.kind, s.text, s.gap, f.seq IS NOT NULL AS is_start,
        s.before_layout, s.after_layout, s.target, t.screen_name AS screen,
        coalesce(m.action_text, concat_ws(' ',
            event_text(s.kind, s.target_class, s.target_resource_id, s.target_text, s.x, s.y), s.detail)) AS action,
        max(coalesce(f.seq, 0)) OVER (PARTITION BY w.app, w.finding_id) AS launched
    FROM wanted w
    JOIN steps s ON s.run_id = w.run_id AND s.seq = w.seq
    LEFT JOIN fresh_starts f ON f.run_id = s.run_id AND f.seq = s.seq
    LEFT JOIN moves m ON m.run_id = s.run_id AND m.seq = s.seq
    LEFT JOIN screen_types t ON t.layout_id = s.before_layout
)
SELECT * FROM led_up WHERE seq >= launched;

CREATE OR REPLACE VIEW judged_apks AS
SELECT f.apk_id FROM apk_files f LEFT JOIN app_builds b ON b.app = f.app AND b.build = f.build AND b.input = 'apks'
WHERE b.is_judged IS NOT FALSE;
