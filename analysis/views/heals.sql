-- One row for each heal event or ablation scenario that passes the filters, with its truth.
-- family: The family whose test it healed; NULL if nobody named one.
-- old_locator: The locator that broke.
-- providers: Providers asked in an ablation scenario; 0 with no provider call, NULL outside an ablation.
SELECT
    heal_id, placed.family, healed_at, format, locator_key, test, ablation, tier, element,
    outcome, accepted, verified, truth, truth_source, pick_correct,
    score, runner_up_score, threshold, picked_by,
    coalesce(old_locator, original_locator) AS old_locator, new_locator, old_name, new_name, old_role, new_role,
    vote_pattern, CASE WHEN ablation THEN coalesce(providers, 0) END AS providers,
    application, true_locator, true_name, true_role,
    reviewer, reviewed_at, review_reason,
    run, branch, agent, model, path, log_id, report_id, attempt_id
FROM judged_heals
LEFT JOIN derived_heals AS placed USING (heal_id)
LEFT JOIN raw_heal_recipes ON ablation AND scenario_id = locator_key
LEFT JOIN (SELECT heal_id, count(*) AS providers FROM raw_heal_votes GROUP BY heal_id) USING (heal_id)
WHERE has_filtered_tags(placed.family, run, branch, agent, model) AND is_in_period(healed_at)
ORDER BY healed_at, heal_id
