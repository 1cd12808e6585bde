-- What was typed into password fields (`typed`), and what they showed (`shown`).
WITH known AS (
    SELECT DISTINCT app, class, coalesce(resource_id, '') AS id FROM widgets WHERE password
), fields AS (
    -- "Show password" clears the flag, and the field keeps its id.
    SELECT w.layout_id, w.idx, w.class, w.text, w.editable
    FROM widgets w LEFT JOIN (SELECT DISTINCT app, id FROM known WHERE id <> '') k ON k.app = w.app AND k.id = w.resource_id
    WHERE w.password OR (w.editable AND k.id IS NOT NULL)
), aimed AS (
    SELECT s.text, s.target_class, s.target_text FROM steps s JOIN fields f ON f.layout_id = s.before_layout AND f.idx = s.target
    UNION
    -- The saved tree may lack the field that the event names.
    SELECT s.text, s.target_class, s.target_text
    FROM steps s JOIN known k ON k.app = s.app AND k.id = coalesce(s.target_resource_id, '')
    WHERE k.id <> '' OR (s.target IS NULL AND s.target_class = k.class)
), typed AS (
    SELECT text FROM aimed
    UNION
    -- Text for no widget in particular goes wherever the focus is.
    SELECT text FROM steps WHERE target IS NULL AND target_class IS NULL AND before_layout IN (SELECT layout_id FROM fields)
    UNION
    SELECT s.text FROM steps s JOIN fields f ON f.layout_id = s.after_layout AND f.text = s.text
)
SELECT 'typed' AS origin, text, CAST(NULL AS VARCHAR) AS class, true AS editable FROM typed WHERE text <> ''
UNION SELECT 'shown', text, class, editable FROM fields WHERE text <> ''
UNION SELECT 'shown', target_text, target_class, true FROM aimed WHERE target_text <> ''
