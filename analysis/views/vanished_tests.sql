-- One row for each test that ran in one attempt and not in the next, with what became of it.
SELECT
    absent.family, file, title, explanation, new_file, new_title, retry, started_at, attempt_id,
    vanished_report_id, attempts.position
FROM derived_absences AS absent
JOIN attempts USING (attempt_id)
ANTI JOIN (FROM derived_attempts WHERE is_after_period(ordered_at)) AS later ON later.report_id = vanished_report_id
ORDER BY absent.family, attempts.position, file, title
