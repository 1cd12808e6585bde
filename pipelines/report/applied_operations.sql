-- The operations of property files that got a verdict.
SELECT DISTINCT app, file, operation FROM property_checks WHERE verdict <> 'unknown' AND kind IS NOT NULL
