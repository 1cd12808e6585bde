-- The shortest way to each finding that the model knows.
SELECT p.app, p.finding_id, p.position AS seq, m.kind, m.action_text AS action, m.text, t.screen_name AS screen
FROM shortened_steps p JOIN moves m ON m.run_id = p.run_id AND m.seq = p.seq
LEFT JOIN screen_types t ON t.layout_id = m.before_layout ORDER BY p.position
