-- One row on the scores of the scenarios' picks, accepted or not: can a threshold tell removed from surviving?
-- surviving: Scored scenarios whose element survived.
-- surviving_low: Their lowest score.
-- surviving_high: Their highest.
-- removed: Scored scenarios whose element was removed, so that the pick is a decoy.
-- removed_low: Their lowest score.
-- removed_high: Their highest.
-- separable: Every decoy scores below every surviving element; NULL unless there are both.
-- surviving_in_overlap: Surviving elements that score no higher than the best decoy.
-- removed_in_overlap: Decoys that score no lower than the worst surviving element.
-- stated_threshold: The highest threshold that a log says was in force.
-- known_from: The lowest threshold that the log can speak for: stated_threshold, else the lowest accepted score.
-- highest_false: The highest score of a false heal.
-- correct_above_false: Correct heals that score above every false heal.
-- unscored: Accepted heals with no score, which no threshold is taken to stop.
WITH ranges AS (
    SELECT
        count(score) FILTER (element = 'survived') AS surviving,
        min(score) FILTER (element = 'survived') AS surviving_low,
        max(score) FILTER (element = 'survived') AS surviving_high,
        count(score) FILTER (element = 'removed') AS removed,
        min(score) FILTER (element = 'removed') AS removed_low,
        max(score) FILTER (element = 'removed') AS removed_high,
        removed_high < surviving_low AS separable,
        max(threshold) AS stated_threshold,
        coalesce(stated_threshold, min(score) FILTER (accepted)) AS known_from,
        max(score) FILTER (truth = 'false') AS highest_false,
        count(*) FILTER (accepted AND score IS NULL) AS unscored
    FROM heal_scenarios
)
SELECT
    ranges.*,
    count(*) FILTER (element = 'survived' AND score <= removed_high) AS surviving_in_overlap,
    count(*) FILTER (element = 'removed' AND score >= surviving_low) AS removed_in_overlap,
    count(*) FILTER (accepted AND truth = 'correct' AND score > coalesce(highest_false, '-inf')) AS correct_above_false
FROM ranges
LEFT JOIN heal_scenarios ON true
GROUP BY ALL
