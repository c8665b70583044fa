-- One row for each agent or model, failure class and type of override.
-- grouped_by: agent or model.
-- name: The agent or model; (none) for trials that name no model.
-- override_type: What the person did; (not stated) where the sheet does not say.
-- trials: Trials with an override of this type. One that names two types counts under both.
WITH typed AS (
    SELECT agent, model, failure_class, unnest(split(coalesce(override_type, '(not stated)'), '; ')) AS override_type
    FROM trials
    WHERE coalesce(overrides > 0, override_type IS NOT NULL)
)
SELECT
    grouped_by, if(grouped_by = 'agent', agent, coalesce(model, '(none)')) AS name, failure_class, override_type,
    count(*) AS trials
FROM typed
CROSS JOIN (VALUES ('agent'), ('model')) AS groupings(grouped_by)
GROUP BY ALL
ORDER BY ALL
