-- One row for all heal events in real test runs, where only a person or the log can say which were right.
-- events: Times that a healer looked for a lost element.
-- accepted: Heals that were applied.
-- judged: Those whose truth is known.
-- correct_heals: Those known to be right.
-- false_heals: Those known to be wrong.
-- unknown: Those that nobody has judged. They are not correct.
-- suspects: Those of them that are in heal_queue.
-- false_heals_per_judged: false_heals over judged. Reviews begin with suspects, so it need not hold for the rest.
WITH counts AS (
    SELECT
        count(*) AS events,
        count(*) FILTER (accepted) AS accepted,
        count(*) FILTER (accepted AND truth <> 'unknown') AS judged,
        count(*) FILTER (accepted AND truth = 'correct') AS correct_heals,
        count(*) FILTER (accepted AND truth = 'false') AS false_heals,
        count(*) FILTER (accepted AND truth = 'unknown') AS "unknown"
    FROM heals
    WHERE NOT ablation
)
SELECT *, (SELECT count(*) FROM heal_queue) AS suspects, rate(false_heals, judged) AS false_heals_per_judged
FROM counts
