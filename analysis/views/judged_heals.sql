-- One row for each heal, whatever the filters, with its truth. The view heals applies the filters.
-- truth: correct, false, missed (a surviving element was declined) or unknown. Declining a removed element is correct.
-- truth_source: Who says so: ablation, log (a rejection in Healenium, or a native report) or review.
-- review_reason: Why the reviewer decided so.
WITH picks AS (
    SELECT
        raw_heals.* REPLACE (
            CASE
                WHEN decision IS NOT NULL THEN decision = 'correct'
                WHEN element = 'removed' AND (accepted OR score IS NOT NULL) THEN false
                ELSE pick_correct
            END AS pick_correct
        ),
        decision, reviewer, reviewed_at, reason AS review_reason
    FROM raw_heals
    LEFT JOIN reviews ON subject = 'heal' AND subject_id = heal_id AND holds
)
SELECT
    * EXCLUDE (decision, prefix_id),
    CASE
        WHEN accepted THEN CASE pick_correct WHEN true THEN 'correct' WHEN false THEN 'false' ELSE 'unknown' END
        WHEN element = 'survived' OR pick_correct THEN 'missed'
        WHEN element = 'removed' OR NOT pick_correct THEN 'correct'
        ELSE 'unknown'
    END AS truth,
    CASE WHEN truth = 'unknown' THEN NULL WHEN decision IS NOT NULL THEN 'review' WHEN ablation THEN 'ablation' ELSE 'log' END
        AS truth_source
FROM picks
