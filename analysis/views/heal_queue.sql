-- One row for each suspect heal that was applied in a real test run and whose truth nobody knows, the worst first.
-- suspicion: The sum of its reasons' weights. It orders the queue, and is no probability.
-- reasons: Why it is suspect, the weightiest first.
-- margin: score less runner_up_score.
-- alike: Heals in the queue, this among them, that moved the same locator to the same element.
WITH weighed AS (
    SELECT
        *,
        round(score - runner_up_score, 9) AS margin,
        list_filter([
            {weight: 8, reason: CASE WHEN name_change = 'action' THEN 'the pick is named for a different action' END},
            {weight: 4, reason: CASE WHEN name_change = 'name' THEN 'the pick has a plainly different name' END},
            {weight: 4, reason: CASE
                WHEN lower(nullif(trim(old_role), '')) <> lower(nullif(trim(new_role), ''))
                THEN format('the role changed from {} to {}', old_role, new_role)
            END},
            {weight: 2, reason: CASE
                WHEN margin <= 0 THEN format('no margin: the pick scores {:.3f} and the runner-up {:.3f}', score, runner_up_score)
                WHEN margin < 0.1 THEN format('a thin margin of {:.3f} over the runner-up', margin)
            END},
            {weight: 2, reason: CASE WHEN NOT verified THEN 'accepted without a verified retry' END},
            {weight: 1, reason: CASE WHEN verified IS NULL THEN 'the log records no verified retry' END},
            {weight: 1, reason: CASE
                WHEN round(score - threshold, 9) < 0.1 THEN format('a score of {:.3f} against a threshold of {:.2f}', score, threshold)
            END}
        ], lambda sign: sign.reason IS NOT NULL) AS signs
    FROM heals
    LEFT JOIN derived_heal_names USING (heal_id)
    WHERE NOT ablation AND accepted AND truth = 'unknown'
)
SELECT
    heal_id, locator_key, family, test, healed_at,
    list_sum(list_transform(signs, lambda sign: sign.weight))::INTEGER AS suspicion,
    list_transform(signs, lambda sign: sign.reason) AS reasons,
    old_name, new_name, old_role, new_role, old_locator, new_locator, score, margin, verified, picked_by,
    count(*) OVER (PARTITION BY family, locator_key, old_locator, new_locator, old_name, new_name) AS alike
FROM weighed
WHERE signs <> []
ORDER BY suspicion DESC, margin, score, healed_at DESC, heal_id
