-- The families whose failing spec left a branch before it ran there, where the filters take in that track and no
-- later attempt of the family. The attempt is the one of another family at which its findings are placed.
WITH gone AS (
    SELECT absent.family, branch, agent, attempt_id, ordered_at, min(new_file) AS new_file
    FROM derived_absences AS absent JOIN derived_attempts AS witness USING (attempt_id)
    WHERE absent.family <> witness.family AND passes('family', absent.family) AND NOT is_after_period(ordered_at)
    GROUP BY ALL
)
SELECT DISTINCT ON (family) family, branch, agent, attempt_id, new_file
FROM gone
WHERE EXISTS (
    FROM attempts WHERE attempts.branch = gone.branch AND attempts.agent IS NOT DISTINCT FROM gone.agent
) AND NOT EXISTS (FROM attempts WHERE attempts.family = gone.family AND attempts.ordered_at > gone.ordered_at)
ORDER BY family, ordered_at DESC
