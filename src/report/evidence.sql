-- For each finding, the steps from the last launch to one that shows it, at most 60.
-- An oracle need not name an example, nor compute `moves`.
WITH candidates AS (
    SELECT app, finding_id, run_id, seq, 0 AS preference FROM finding_examples WHERE role = 'odd'
    UNION ALL
    SELECT app, finding_id, run_id, seq, 1 FROM occurrences
), chosen AS (
    SELECT c.app, c.finding_id, c.run_id, c.seq, r.source FROM candidates c JOIN runs r ON r.run_id = c.run_id
    QUALIFY row_number() OVER (PARTITION BY c.app, c.finding_id ORDER BY c.preference, c.seq, c.run_id) = 1
), wanted AS (
    SELECT app, finding_id, run_id, source, unnest(generate_series(greatest(seq - 59, 0), seq)) AS seq FROM chosen
), led_up AS (
    SELECT w.app, w.finding_id, w.run_id, w.source, s.seq, s.kind, s.text, s.gap, t.screen_name AS screen,
        coalesce(m.action_text, concat_ws(' ', s.kind,
            CASE WHEN s.target_class IS NOT NULL THEN widget_name(s.target_class, s.target_resource_id, s.target_text)
                WHEN s.x IS NOT NULL THEN concat('at (', s.x, ', ', s.y, ')') END,
            s.detail)) AS action,
        max(CASE WHEN s.lifecycle = 'launch' THEN s.seq ELSE 0 END) OVER (PARTITION BY w.app, w.finding_id) AS launched
    FROM wanted w
    JOIN steps s ON s.run_id = w.run_id AND s.seq = w.seq
    LEFT JOIN moves m ON m.run_id = s.run_id AND m.seq = s.seq
    LEFT JOIN screen_types t ON t.layout_id = s.before_layout
)
SELECT * FROM led_up WHERE seq >= launched ORDER BY seq
