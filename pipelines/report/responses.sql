-- How likely each region of the pictures in the report is to respond.
SELECT p.layout_id, r.x1, r.y1, r.x2, r.y2, r.responds, i.width, i.height
FROM report_pictures p
JOIN pixel_responses r ON r.app = p.app AND r.image_id = p.image_id
JOIN pixel_regions i ON i.image_id = p.image_id
WHERE p.run_id = '' ORDER BY r.idx
