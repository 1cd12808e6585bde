-- The open tiddlers, each with the range of its widgets. A draft has the title of its original.
CREATE VIEW tiddlers AS
SELECT f.layout_id, f.idx, f.last_descendant,
    regexp_replace(first_value(t.text ORDER BY t.idx), '^Draft of ''(.*)''$', '\1') AS title
FROM widgets f JOIN widgets t ON t.layout_id = f.layout_id AND t.idx BETWEEN f.idx AND f.last_descendant
WHERE f.resource_id = 'tc-tiddler-frame' AND t.text IS NOT NULL
GROUP BY f.layout_id, f.idx, f.last_descendant;

-- The tags that an editor shows, or offers in its drop-down list, more than once.
CREATE VIEW repeated_tags AS
SELECT layout_id, text AS tag
FROM widgets WHERE resource_id = 'tc-tag-label' OR description = 'add tag'
GROUP BY layout_id, parent, text HAVING count(*) > 1;

-- The links in lists of tiddlers. `list` is the `idx` of the list.
CREATE VIEW listed_links AS
SELECT a.layout_id, item.parent AS list, a.text AS title
FROM widgets item JOIN widgets a ON a.layout_id = item.layout_id AND a.parent = item.idx
WHERE (item.class = 'li' OR item.resource_id = 'tc-menu-list-item') AND a.class = 'a';

-- The tags that a rename changed, as TiddlyWiki logs them up to 5.2.1.
CREATE VIEW renamed_tags AS
SELECT run_id, seq, parts[1] AS tag, parts[2] AS tiddler
FROM (
    SELECT run_id, seq, regexp_match(message, 'Renaming tag ''.*'' to ''(.*)'' of tiddler ''(.*)''') AS parts
    FROM logs WHERE message LIKE '%Renaming tag %'
);

-- The tags that were typed with a space before or after them.
CREATE VIEW spaced_tags AS
SELECT s.run_id, s.seq, trim(s.text) AS tag
FROM steps s JOIN widgets f ON f.layout_id = s.before_layout AND f.idx = s.target
WHERE f.description = 'tag name' AND s.text <> trim(s.text);
