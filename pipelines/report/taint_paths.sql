-- The steps of each flow. One that two builds share is shown as the one that gave its finding.
WITH shown AS (
    SELECT apk_id, flow_id FROM taint_flows WHERE apk_id IN (SELECT apk_id FROM judged_apks)
    QUALIFY row_number() OVER (PARTITION BY app, flow_id ORDER BY confirmed_by NULLS LAST, apk_id) = 1
)
SELECT s.* FROM taint_steps s JOIN shown f ON f.apk_id = s.apk_id AND f.flow_id = s.flow_id ORDER BY s.step
