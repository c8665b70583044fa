-- One row for each provider and heal. Outside an ablation, logs name only the winners and the failures.
SELECT
    heal_id, provider, vote, pick, agreed, error,
    ablation, tier, element, accepted, truth, pick_correct, providers, log_id
FROM raw_heal_votes
JOIN heals USING (heal_id)
ORDER BY heal_id, provider
