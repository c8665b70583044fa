-- One row for each provider, apart for surviving and removed elements.
-- asked: Scenarios put to it.
-- failed: Those in which it gave no answer.
-- answered: Those in which it voted or declined.
-- declined: Those in which it picked nothing.
-- correct: Answers known to be right: the true successor, or a decline where the element was removed.
-- wrong_picks: Votes known to be for another element.
-- unknown_picks: Votes of which the log does not say.
-- usable: Scenarios that it and at least one other provider answered.
-- unanimous: Those in which all who answered made the same pick.
-- unanimous_correct: Those where it is the true successor.
-- failure_rate: failed over asked.
-- decline_rate: declined over answered.
WITH answers AS (
    SELECT
        votes.element, provider, vote, pattern, winner_correct,
        CASE
            WHEN vote <> 'voted' THEN NULL
            WHEN votes.element = 'removed' THEN false
            WHEN pick = winning_pick THEN winner_correct
            WHEN pick <> winning_pick AND winner_correct THEN false
        END AS vote_correct
    FROM heal_votes AS votes
    JOIN heal_polls USING (heal_id)
)
SELECT
    element, provider,
    count(*) AS asked,
    count(*) FILTER (vote = 'failed') AS failed,
    asked - failed AS answered,
    count(*) FILTER (vote = 'declined') AS declined,
    count(*) FILTER (vote_correct OR vote = 'declined' AND element = 'removed') AS correct,
    count(*) FILTER (NOT vote_correct) AS wrong_picks,
    count(*) FILTER (vote = 'voted' AND vote_correct IS NULL) AS unknown_picks,
    count(*) FILTER (vote <> 'failed' AND pattern <> 'unusable') AS usable,
    count(*) FILTER (vote <> 'failed' AND pattern = 'unanimous') AS unanimous,
    count(*) FILTER (vote <> 'failed' AND pattern = 'unanimous' AND winner_correct) AS unanimous_correct,
    rate(failed, asked) AS failure_rate,
    rate(declined, answered) AS decline_rate
FROM answers
GROUP BY element, provider
ORDER BY element DESC, provider
