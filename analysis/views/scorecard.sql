-- One row for each agent on a score sheet, in name order: there is no ranking.
-- agent: The agent on trial.
SELECT name AS agent, pattern, scores.* EXCLUDE (grouped_by, name, failure_class)
FROM trial_scores AS scores
JOIN behaviour_patterns USING (grouped_by, name)
WHERE grouped_by = 'agent' AND failure_class IS NULL
ORDER BY agent
