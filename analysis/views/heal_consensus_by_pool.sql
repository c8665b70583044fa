-- One row for each number of providers asked, apart for surviving and removed elements.
-- asked: Scenarios put to the providers.
-- usable: Those in which at least two answered.
-- unanimous: Usable scenarios in which all who answered made the same pick.
-- unanimous_correct: Those where it is the true successor. For a removed element there is none.
-- unanimous_wrong: Those where it is another element. For the rest, the log does not say.
-- scattered: Usable scenarios in which two picks differ, even if most agree.
-- partial: Usable scenarios in which some declined and the others made the same pick.
-- all_declined: Usable scenarios in which all who answered declined.
-- unanimous_rate: unanimous over usable.
SELECT
    element, pool_size,
    count(*) AS asked,
    count(*) FILTER (pattern <> 'unusable') AS usable,
    count(*) FILTER (pattern = 'unanimous') AS unanimous,
    count(*) FILTER (pattern = 'unanimous' AND winner_correct) AS unanimous_correct,
    count(*) FILTER (pattern = 'unanimous' AND NOT winner_correct) AS unanimous_wrong,
    count(*) FILTER (pattern = 'scattered') AS scattered,
    count(*) FILTER (pattern = 'partial') AS "partial",
    count(*) FILTER (pattern = 'all_declined') AS all_declined,
    rate(unanimous, usable) AS unanimous_rate
FROM heal_polls
GROUP BY element, pool_size
ORDER BY element DESC, pool_size
