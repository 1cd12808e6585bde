-- The rows that the report shows for the apps in `report_apps`. Each table is small: the lake has the rest.

-- Many crashes must not crowd out another oracle's findings.
CREATE TABLE report_findings AS
SELECT *, row_number() OVER (PARTITION BY app, oracle ORDER BY rank, finding_id) <= 20 AS is_detailed
FROM findings WHERE app IN (SELECT app FROM report_apps)
QUALIFY row_number() OVER (PARTITION BY app, oracle ORDER BY rank, finding_id) <= 200;

CREATE TABLE report_examples AS
SELECT e.*, r.source, s.file
FROM finding_examples e
JOIN report_findings f ON f.finding_id = e.finding_id AND f.is_detailed
JOIN runs r ON r.run_id = e.run_id
JOIN steps s ON s.run_id = e.run_id AND s.seq = e.seq;

CREATE TABLE report_steps AS
SELECT * FROM shown_steps WHERE finding_id IN (SELECT finding_id FROM report_findings WHERE is_detailed);

CREATE TABLE report_occurrences AS
SELECT o.*, r.source, count(*) OVER (PARTITION BY o.finding_id) AS total FROM occurrences o JOIN runs r ON r.run_id = o.run_id
WHERE o.finding_id IN (SELECT finding_id FROM report_findings WHERE is_detailed)
QUALIFY row_number() OVER (PARTITION BY o.finding_id ORDER BY r.source, o.seq) <= 20;

CREATE TABLE report_states AS
SELECT s.*, f.screen_type IS NOT NULL AS has_finding
FROM states s LEFT JOIN (SELECT DISTINCT screen_type FROM report_findings) f ON f.screen_type = s.screen_type
WHERE s.app IN (SELECT app FROM report_apps)
QUALIFY row_number() OVER (PARTITION BY s.app ORDER BY f.screen_type IS NULL, s.visits DESC, s.state_id) <= 60;

CREATE TABLE report_transitions AS
SELECT * FROM transitions
WHERE from_state IN (SELECT state_id FROM report_states) AND to_state IN (SELECT state_id FROM report_states)
QUALIFY row_number() OVER (PARTITION BY from_state, to_state ORDER BY observations DESC, event) <= 8;

-- The checks that led up to the violation of a property.
CREATE TABLE report_timelines AS
SELECT e.finding_id AS owner, c.* FROM property_examples e
JOIN report_findings f ON f.finding_id = e.finding_id AND f.is_detailed
JOIN property_checks c ON c.run_id = e.run_id AND c.seq <= e.seq AND c.first_seq <= e.first_seq
QUALIFY row_number() OVER (PARTITION BY e.finding_id ORDER BY c.seq DESC, c.first_seq DESC, c.verdict DESC) <= 5;

-- Pictures that belong to a finding without examples, or to an app without states.
CREATE TABLE report_scenes AS
WITH plain AS (
    SELECT * FROM report_findings WHERE is_detailed AND finding_id NOT IN (SELECT finding_id FROM report_examples UNION SELECT owner FROM report_timelines)
), last_steps AS (
    SELECT s.*, f.oracle FROM report_steps s JOIN plain f ON f.finding_id = s.finding_id WHERE s.seq = s.last_seq
), stateless AS (
    SELECT app, screen_name, min(layout_id) AS layout_id FROM screen_types
    WHERE is_superseded IS NOT TRUE AND app IN (SELECT app FROM report_apps EXCEPT SELECT app FROM report_states) GROUP BY app, screen_name, screen_type
)
SELECT app, finding_id AS owner, 0 AS position, concat('before step ', seq) AS caption, before_layout AS layout_id, run_id, seq, target
FROM last_steps WHERE before_layout IS NOT NULL
UNION ALL
SELECT app, finding_id, 1 AS position, 'after it' AS caption, after_layout, run_id, seq, CAST(NULL AS INT) AS target
FROM last_steps WHERE after_layout IS NOT NULL AND oracle <> 'crash'
UNION ALL
SELECT f.app, f.finding_id, 0 AS position, min(t.screen_name), min(t.layout_id), '' AS run_id, 0 AS seq, CAST(NULL AS INT) AS target
FROM plain f JOIN screen_types t ON coalesce(t.variant, t.screen_type) = f.screen_type
WHERE f.finding_id NOT IN (SELECT finding_id FROM last_steps) GROUP BY 1, 2
UNION ALL
SELECT app, app AS owner, CAST(nth AS BIGINT), screen_name, layout_id, '' AS run_id, 0 AS seq, CAST(NULL AS INT) AS target
FROM (SELECT *, row_number() OVER (PARTITION BY app ORDER BY screen_name, layout_id) AS nth FROM stateless) WHERE nth <= 12;

-- Each screen to draw, with the step that it should show if there is one.
CREATE TABLE report_screens AS
SELECT app, before_layout AS layout_id, run_id, seq FROM report_examples
UNION SELECT app, after_layout, run_id, seq FROM report_examples
UNION SELECT app, layout_id, run_id, seq FROM report_scenes
UNION SELECT app, layout_id, run_id, seq FROM report_timelines WHERE layout_id IS NOT NULL
UNION SELECT app, example_layout, '', 0 FROM report_states;

CREATE TABLE report_pictures AS
SELECT p.app, p.layout_id, p.run_id, p.seq,
    first_value(s.image_id ORDER BY s.run_id <> p.run_id, abs(s.seq - p.seq) NULLS LAST, s.image_id) AS image_id
FROM report_screens p LEFT JOIN screenshots s ON s.layout_id = p.layout_id
GROUP BY 1, 2, 3, 4;

-- A dialog's tree ends with the dialog, so it is drawn on the app's most common screen size if it fits.
CREATE TABLE report_layouts AS
WITH sizes AS (
    SELECT app, width, height FROM layouts WHERE app IN (SELECT app FROM report_apps) GROUP BY 1, 2, 3
    QUALIFY row_number() OVER (PARTITION BY app ORDER BY count(*) * CAST(width AS DOUBLE) * height DESC, width, height) = 1
)
SELECT l.layout_id,
    CASE WHEN l.width <= s.width THEN s.width ELSE l.width END AS width,
    CASE WHEN l.width <= s.width THEN greatest(s.height, l.height) ELSE l.height END AS height
FROM layouts l JOIN sizes s ON s.app = l.app WHERE l.layout_id IN (SELECT layout_id FROM report_screens);

CREATE TABLE report_widgets AS
SELECT * FROM widgets WHERE layout_id IN (SELECT layout_id FROM report_screens);

CREATE TABLE report_changes AS
SELECT * FROM diff_layouts(
    (SELECT * FROM screen_types WHERE layout_id IN (SELECT layout_id FROM report_screens)),
    (SELECT * FROM masks UNION ALL BY NAME SELECT * FROM compared_masks),
    (SELECT * FROM report_widgets),
    (SELECT app, before_layout, after_layout FROM report_examples
        UNION SELECT u.app, u.after_layout, o.after_layout
        FROM report_examples u JOIN report_examples o ON o.finding_id = u.finding_id AND u.role = 'usual' AND o.role = 'odd'));

CREATE TABLE report_runs AS
SELECT h.*, r.source FROM run_health h JOIN runs r ON r.run_id = h.run_id WHERE h.app IN (SELECT app FROM report_apps)
    AND h.run_id IN (SELECT DISTINCT run_id FROM steps WHERE kind <> 'unknown' AND coalesce(before_layout, after_layout) IS NOT NULL)
QUALIFY row_number() OVER (PARTITION BY h.app ORDER BY h.lost_share DESC, r.source, h.run_id) <= 30;

CREATE TABLE report_stuck AS
SELECT s.*, r.source, count(*) OVER (PARTITION BY s.app) AS total
FROM stuck_spans s JOIN runs r ON r.run_id = s.run_id WHERE s.app IN (SELECT app FROM report_apps)
QUALIFY row_number() OVER (PARTITION BY s.app ORDER BY s.steps DESC, r.source, s.run_id, s.first_seq) <= 30;

CREATE TABLE report_controls AS
SELECT * FROM control_health WHERE offered AND status IN ('untried', 'no_effect') AND app IN (SELECT app FROM report_apps)
QUALIFY row_number() OVER (PARTITION BY app, status ORDER BY tries DESC, screen_name, screen_type, event) <= 30;

CREATE TABLE report_unstable AS
SELECT * FROM unstable_events WHERE app IN (SELECT app FROM report_apps)
QUALIFY row_number() OVER (PARTITION BY app ORDER BY same_screen DESC, observations DESC, screen_type, event) <= 30;

CREATE TABLE report_coverage AS
SELECT c.app, c.state_id, count(*) AS events, count(CASE WHEN observations > 0 THEN 1 END) AS tried,
    count(CASE WHEN needed = 0 THEN 1 END) AS judged, sum(needed) AS needed
FROM coverage c WHERE c.state_id IN (SELECT state_id FROM report_states) GROUP BY 1, 2;

CREATE TABLE report_issues AS
SELECT *, count(*) OVER (PARTITION BY severity, problem) AS total FROM ingest_issues
QUALIFY row_number() OVER (PARTITION BY severity, problem ORDER BY source, message) <= 30;


-- When each strategy first reached each state, counting the events of its runs on end.
CREATE TABLE report_arrivals AS
WITH laid AS (
    SELECT run_id, strategy, sum(steps) OVER (PARTITION BY app, strategy ORDER BY source, run_id) - steps AS earlier,
        sum(steps) OVER (PARTITION BY app, strategy) AS all_events
    FROM runs WHERE strategy IS NOT NULL AND app IN (SELECT app FROM report_apps)
), sightings AS (
    SELECT run_id, before_layout AS layout_id, seq AS events FROM steps WHERE seq = 0
    UNION ALL SELECT run_id, after_layout, seq + 1 FROM steps
), firsts AS (
    SELECT l.strategy, l.all_events, s.layout_id, min(l.earlier + s.events) AS events
    FROM laid l JOIN sightings s ON s.run_id = l.run_id GROUP BY 1, 2, 3
)
SELECT m.app, f.strategy, f.all_events, min(f.events) AS events
FROM firsts f JOIN state_layouts m ON m.layout_id = f.layout_id
WHERE m.state_id IN (SELECT state_id FROM states WHERE in_app) GROUP BY m.app, f.strategy, f.all_events, m.state_id;
