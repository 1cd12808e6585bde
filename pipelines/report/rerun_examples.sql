-- For each finding, the step that shows it, and the crash or the usual step that it is told by.
WITH shown AS (
    -- In JSON Lines, a crash without a step came before the first one, so any replay meets it.
    SELECT c.app, c.finding_id, c.run_id, coalesce(c.seq, 0) AS seq, c.stack_id, c.preference
    FROM app_crashes c JOIN runs r ON r.run_id = c.run_id WHERE c.seq IS NOT NULL OR r.format = 'jsonl'
    UNION ALL
    SELECT app, finding_id, run_id, seq, CAST(NULL AS VARCHAR) AS stack_id, 0 AS preference FROM finding_examples WHERE role = 'odd'
    UNION ALL
    SELECT e.app, e.finding_id, e.run_id, e.seq, c.stack_id, 0 AS preference FROM property_examples e
    LEFT JOIN crashes c ON e.violation = 'crash' AND c.run_id = e.run_id AND c.seq = e.seq AND c.in_app
    UNION ALL
    -- An oracle need not name an example.
    SELECT app, finding_id, run_id, seq, CAST(NULL AS VARCHAR) AS stack_id, 2147483647 AS preference FROM occurrences
    WHERE finding_id IN (SELECT finding_id FROM findings WHERE oracle <> 'compare')
    QUALIFY row_number() OVER (PARTITION BY app, finding_id ORDER BY seq, run_id) = 1
)
SELECT s.app, s.finding_id, s.run_id, s.seq, f.oracle, s.stack_id, u.run_id AS usual_run_id, u.seq AS usual_seq
FROM shown s LEFT JOIN finding_examples u ON u.finding_id = s.finding_id AND u.role = 'usual'
LEFT JOIN findings f ON f.app = s.app AND f.finding_id = s.finding_id
ORDER BY s.preference, s.seq, s.run_id, u.seq, u.run_id, s.stack_id
