-- The texts that vary on their own, on the screens of each finding's examples.
WITH shown AS (
    SELECT app, finding_id, before_layout AS layout_id FROM finding_examples
    UNION SELECT app, finding_id, after_layout FROM finding_examples
    UNION SELECT app, finding_id, layout_id FROM property_checks WHERE finding_id IS NOT NULL
    UNION SELECT o.app, o.finding_id, s.after_layout FROM occurrences o JOIN steps s ON s.run_id = o.run_id AND s.seq = o.seq
        WHERE o.finding_id NOT IN (SELECT finding_id FROM finding_examples UNION SELECT finding_id FROM property_examples)
)
SELECT DISTINCT s.finding_id, m.selector
FROM shown s JOIN screen_types t ON t.layout_id = s.layout_id
JOIN (SELECT * FROM masks UNION ALL BY NAME SELECT * FROM compared_masks) m ON m.app = s.app
WHERE m.screen_type IS NULL OR m.screen_type IN (t.screen_type, t.variant)
