WITH events AS (
    SELECT * FROM exec_events WHERE thread_id = {thread} AND seq >= {first} AND seq < {end}
), own_methods AS (
    SELECT * FROM methods WHERE recording_id = {recording} AND invocations > 0
), own_sites AS (
    SELECT * FROM sites WHERE recording_id = {recording} AND site IN (SELECT site FROM events)
), calls AS (
    -- The calls and their ends at one depth alternate, so the row before an end is its call.
    SELECT seq, lag(member) OVER (PARTITION BY depth ORDER BY seq) AS callee FROM (
        SELECT e.seq, s.kind, s.member, sum(
            CASE WHEN s.kind IN ('enter', 'callback', 'forward') THEN 1 WHEN s.kind IN ('return', 'unwind') THEN -1 ELSE 0 END
        ) OVER (ORDER BY e.seq) AS depth
        FROM events e JOIN own_sites s USING (site)
    ) WHERE kind IN ('call', 'result')
)
SELECT x.*, m.class, m.method, s.line, s.instruction, e.element, CASE WHEN s.kind = 'result' THEN c.callee END AS callee
FROM explain_flows(
    (SELECT * FROM events), (SELECT * FROM call_threads), (SELECT * FROM own_methods), (SELECT * FROM own_sites),
    (SELECT * FROM base_models), implicit => {implicit}) x
JOIN events e ON e.seq = x.seq
JOIN own_sites s ON s.site = e.site
JOIN own_methods m ON m.method_id = s.method_id
LEFT JOIN calls c ON c.seq = x.seq
ORDER BY x.source_path, x.sink_path, x.step
