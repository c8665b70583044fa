-- One row for each decision by a person, whatever the filters.
-- holds: It is the latest about its subject, and does not just withdraw an earlier one.
SELECT
    subject, subject_id, decision, reviewer, reviewed_at, reason,
    decision <> 'reopened'
    AND row_number() OVER (PARTITION BY subject, subject_id ORDER BY reviewed_at DESC, review_id) = 1 AS holds
FROM raw_reviews
ORDER BY reviewed_at, subject_id
