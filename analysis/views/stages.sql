-- One row for each pipeline stage in which something failed, in the pipeline's order.
-- failures: Failed tries and errors in the stage.
-- attempts: Attempts with such a failure.
-- families: Families with such a failure.
SELECT stage, count(*) AS failures, count(DISTINCT attempt_id) AS attempts, count(DISTINCT family) AS families
FROM failures
GROUP BY stage
ORDER BY list_position(['explorer', 'planner', 'coder', 'executor', 'self_correction'], stage) NULLS LAST, stage
