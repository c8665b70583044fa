-- One row for each threshold from 0 to 1 in steps of 0.01, and for known_from: what the healer would have done had
-- it also declined every pick that scores lower. A heal that was declined stays declined.
-- threshold: The lowest score to accept.
-- known: The log can speak for it. Below known_from it cannot, and the figures are NULL.
-- scenarios: Scenarios.
-- surviving: Scenarios whose element survived.
-- removed: Scenarios whose element was removed.
-- accepted: Heals that would be applied.
-- declined: Scenarios that would be left to a person.
-- correct_heals: Heals onto the true successor.
-- false_heals: Heals onto another element.
-- false_on_removed: False heals where the element was removed.
-- precision: correct_heals over accepted.
-- recall: correct_heals over surviving.
-- review_rate: declined over scenarios.
-- false_heals_per_accepted: false_heals over accepted.
-- false_heals_per_removed: false_on_removed over removed.
-- recall_low: The lower end of the 95% interval of recall.
-- recall_high: Its upper end.
-- false_heals_per_accepted_low: The lower end of the 95% interval of false_heals_per_accepted.
-- false_heals_per_accepted_high: Its upper end.
-- false_heals_per_removed_low: The lower end of the 95% interval of false_heals_per_removed.
-- false_heals_per_removed_high: Its upper end.
-- unbeaten: No other threshold has as many correct heals with fewer false ones, or more with as few.
WITH thresholds AS (
    SELECT DISTINCT unnest(list_append(list_transform(range(101), lambda step: step / 100), known_from)) AS threshold, known_from
    FROM heal_overlap
    WHERE known_from IS NOT NULL
),
counts AS (
    SELECT
        thresholds.threshold,
        thresholds.threshold >= known_from AS known,
        count(*) AS scenarios,
        count(*) FILTER (element = 'survived') AS surviving,
        count(*) FILTER (element = 'removed') AS removed,
        CASE WHEN known THEN count(*) FILTER (applied) END AS accepted,
        CASE WHEN known THEN count(*) FILTER (NOT applied) END AS declined,
        CASE WHEN known THEN count(*) FILTER (applied AND truth = 'correct') END AS correct_heals,
        CASE WHEN known THEN count(*) FILTER (applied AND truth = 'false') END AS false_heals,
        CASE WHEN known THEN count(*) FILTER (applied AND element = 'removed') END AS false_on_removed
    FROM thresholds
    CROSS JOIN heal_scenarios
    CROSS JOIN (SELECT accepted AND (score IS NULL OR score >= thresholds.threshold) AS applied)
    GROUP BY thresholds.threshold, known_from
)
SELECT
    *,
    unnest(heal_rates(correct_heals, accepted, surviving, declined, scenarios)),
    rate(false_heals, accepted) AS false_heals_per_accepted,
    rate(false_on_removed, removed) AS false_heals_per_removed,
    -- A lower end of zero may round to -0.
    abs(round(wilson(correct_heals, surviving, -1), 4)) AS recall_low,
    round(wilson(correct_heals, surviving, 1), 4) AS recall_high,
    abs(round(wilson(false_heals, accepted, -1), 4)) AS false_heals_per_accepted_low,
    round(wilson(false_heals, accepted, 1), 4) AS false_heals_per_accepted_high,
    abs(round(wilson(false_on_removed, removed, -1), 4)) AS false_heals_per_removed_low,
    round(wilson(false_on_removed, removed, 1), 4) AS false_heals_per_removed_high,
    CASE WHEN known THEN NOT EXISTS (
        FROM counts AS other
        WHERE other.correct_heals >= counts.correct_heals AND other.false_heals <= counts.false_heals
            AND (other.correct_heals > counts.correct_heals OR other.false_heals < counts.false_heals)
    ) END AS unbeaten
FROM counts
ORDER BY threshold
