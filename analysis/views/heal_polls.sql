-- One row for each benchmark scenario in which providers were asked, with or without a mutation kind.
-- pool_size: Providers asked.
-- answered: Providers that voted or declined. A failure is no answer.
-- pattern: unusable (fewer than two answered), all_declined, scattered (two picks differ), partial (one pick, but
--   some declined) or unanimous (all who answered made the same pick).
-- winning_pick: The candidate that the agreeing providers chose.
-- winner_correct: That, or the unanimous pick, is the true successor; NULL if the log does not say.
SELECT
    heal_id, element,
    count(*) AS pool_size,
    count(*) FILTER (vote <> 'failed') AS answered,
    CASE
        WHEN answered < 2 THEN 'unusable'
        WHEN NOT bool_or(vote = 'voted') THEN 'all_declined'
        WHEN min(pick) <> max(pick) THEN 'scattered'
        WHEN bool_or(vote = 'declined') THEN 'partial'
        ELSE 'unanimous'
    END AS pattern,
    CASE WHEN pattern = 'unanimous' THEN min(pick) ELSE min(pick) FILTER (agreed) END AS winning_pick,
    element = 'survived' AND any_value(pick_correct) AS winner_correct
FROM heal_votes
WHERE ablation AND element IS NOT NULL
GROUP BY heal_id, element
