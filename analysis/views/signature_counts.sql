-- One row for each signature.
-- attempts: Attempts that carry it.
-- all_attempts: All attempts, of any status.
-- share: attempts over all_attempts.
-- families: Families in which it occurs.
SELECT
    signature,
    count(*) AS attempts,
    (SELECT count(*) FROM attempts) AS all_attempts,
    rate(count(*), (SELECT count(*) FROM attempts)) AS share,
    count(DISTINCT family) AS families
FROM attempt_signatures
GROUP BY signature
ORDER BY count(*) DESC, signature
