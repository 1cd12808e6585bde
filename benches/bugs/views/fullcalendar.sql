-- The calendar's heading, which names the dates that it shows.
CREATE VIEW headings AS
SELECT layout_id, text FROM widgets WHERE class = 'h2';

-- The titles of the events in the popover of a day. No two events of the host have the same title.
CREATE VIEW popover_events AS
SELECT t.layout_id, t.text AS title
FROM widgets p JOIN widgets t ON t.layout_id = p.layout_id AND t.idx BETWEEN p.idx AND p.last_descendant
WHERE p.resource_id = 'fc-popover' AND t.resource_id IN ('fc-title', 'fc-event-title');
