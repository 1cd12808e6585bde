-- The analysis of each APK that was judged.
SELECT a.*, f.source, f.methods FROM taint_analyses a JOIN apk_files f ON f.apk_id = a.apk_id
WHERE a.apk_id IN (SELECT apk_id FROM judged_apks) ORDER BY f.source, a.apk_id
