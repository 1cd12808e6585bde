-- The methods that are most worth a model.
SELECT * FROM taint_gaps WHERE rank <= 20 ORDER BY rank
