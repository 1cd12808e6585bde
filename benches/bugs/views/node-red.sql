-- The steps, by what they do to the history of edits. A step is `harmless` if it surely adds nothing to that history
-- and leaves the focus on the canvas, where the keys for undo and redo work.
CREATE VIEW actions AS
SELECT s.run_id, s.seq, s.visit, s.before_layout, s.after_layout,
    CASE
        WHEN posted.seq IS NOT NULL THEN 'deploy'
        WHEN s.detail = 'CTRL+Z' OR (s.kind = 'touch' AND s.target_resource_id = 'menu-item-edit-undo') THEN 'undo'
        WHEN s.detail IN ('CTRL+Y', 'CTRL+SHIFT+Z') OR s.target_resource_id = 'menu-item-edit-redo' THEN 'redo'
        WHEN s.kind IN ('hover', 'scroll') THEN 'harmless'
        WHEN s.kind <> 'touch' OR s.detail IS NOT NULL THEN 'other'
        WHEN s.target_resource_id = 'node-dialog-ok' THEN 'done'
        WHEN s.target_resource_id = 'red-ui-header-button-deploy' THEN 'no deploy'
        WHEN s.target_resource_id ~ '^red-ui-(workspace-chart|flow-node$)' THEN 'harmless'
        ELSE 'other'
    END AS action
FROM visits s
LEFT JOIN (SELECT DISTINCT run_id, seq FROM requests WHERE method = 'POST' AND url LIKE '%/flows') posted
    ON posted.run_id = s.run_id AND posted.seq = s.seq;

-- The nodes on the canvas, with their labels and places, as one text.
CREATE VIEW canvases AS
SELECT layout_id, string_agg(concat_ws(' ', text, x1, y1), ', ' ORDER BY x1, y1) AS nodes
FROM widgets WHERE resource_id IN ('red-ui-flow-node', 'red-ui-flow-node-label-text') GROUP BY layout_id;

-- The names and values of the variables in the editor of a subflow's template, as one text.
CREATE VIEW template_variables AS
SELECT t.layout_id, t.text AS template, string_agg(w.text, ', ' ORDER BY w.idx) AS variables
FROM widgets t JOIN widgets w ON w.layout_id = t.layout_id
WHERE t.text LIKE 'Edit subflow template: %' AND w.resource_id IN ('node-input-env-name', 'red-ui-typedInput-input')
GROUP BY t.layout_id, t.text;

-- The steps, with a number `dialog` that rises with each step that starts outside an editor.
CREATE VIEW dialog_steps AS
SELECT a.*, count(*) FILTER (WHERE shade.layout_id IS NULL) OVER (PARTITION BY a.run_id ORDER BY a.seq) AS dialog
FROM actions a
LEFT JOIN (SELECT DISTINCT layout_id FROM widgets WHERE resource_id = 'red-ui-editor-shade') shade
    ON shade.layout_id = a.before_layout;

-- The first and the last variables in each opening of a template's editor.
CREATE VIEW template_edits AS
SELECT d.run_id, d.visit, d.dialog, t.template, min(d.seq) AS seq,
    first_value(t.variables ORDER BY d.seq) AS old_value, last_value(t.variables ORDER BY d.seq) AS new_value
FROM dialog_steps d JOIN template_variables t ON t.layout_id = d.after_layout
GROUP BY d.run_id, d.visit, d.dialog, t.template;
