-- One row for each of productive, repeated_failure, environment and no_artifact.
-- attempts: Attempts in the category.
-- share: Their share of all attempts.
-- duration_ms: Wall time of their runs; NULL if no report says.
-- tokens: Their input and output tokens; NULL if no report says.
-- cost_usd: Their cost in US dollars; NULL if no report says.
SELECT
    category,
    count(attempt_id) AS attempts,
    rate(count(attempt_id), sum(count(attempt_id)) OVER ()) AS share,
    sum(duration_ms) AS duration_ms,
    sum(coalesce(input_tokens + output_tokens, input_tokens, output_tokens))::BIGINT AS tokens,
    sum(cost_usd) AS cost_usd
FROM unnest(['productive', 'repeated_failure', 'environment', 'no_artifact'])
    WITH ORDINALITY AS categories (category, place)
LEFT JOIN attempt_waste USING (category)
GROUP BY category, place
ORDER BY place
