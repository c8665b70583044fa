-- One row for each invented selector or method that an attempt failed on.
WITH invented AS (
    SELECT attempt_id, kind, name, nearest FROM derived_inventions
    UNION ALL
    SELECT attempt_id, 'selector', locator, nearest FROM derived_locators WHERE grounding = 'hallucinated'
)
SELECT attempt_id, family, kind, name, max(nearest) AS nearest
FROM invented
JOIN attempts USING (attempt_id)
GROUP BY ALL
