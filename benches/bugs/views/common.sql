-- Views for the checks of all hosts.

-- The steps that loaded a page afresh. Going back is left out, because it may show an old copy.
CREATE VIEW loads AS
SELECT s.*
FROM steps s
LEFT SEMI JOIN requests r ON r.run_id = s.run_id AND r.seq = s.seq AND r.kind = 'document'
WHERE s.detail IS DISTINCT FROM 'BACK';

-- The steps, with a number `visit` that rises whenever the page may have lost its state.
CREATE VIEW visits AS
SELECT s.*,
    count(*) FILTER (WHERE l.seq IS NOT NULL OR s.kind = 'launch' OR s.detail = 'BACK' OR s.gap = 'lost_event')
        OVER (PARTITION BY s.run_id ORDER BY s.seq) AS visit
FROM steps s LEFT JOIN loads l ON l.run_id = s.run_id AND l.seq = s.seq;

-- The query parameters of the address after each step, not decoded.
CREATE VIEW parameters AS
SELECT run_id, seq, split_part(pair, '=', 1) AS name, split_part(pair, '=', 2) AS value
FROM (
    SELECT run_id, seq, unnest(string_to_array(split_part(split_part(after_url, '#', 1), '?', 2), '&')) AS pair
    FROM steps
);
