-- One row for each finding, with whether it counts against its attempt. Of the filters, only the end of the period
-- applies: each finding is as it stood then. A person's decision holds for every period.
-- Approval and strictness are defined here and nowhere else.
-- finding_id: Its id, which is the edit's in however many tests it shows.
-- tests: Every test that the edit shows in. The other columns are of the first, or of one that was failing.
-- hidden_failure: How the test was failing until this change; NULL if it was not.
-- reviewer: Who ruled on it.
-- reviewed_at: When.
-- decision: approved or rejected; NULL if nobody has ruled on it.
-- review_reason: Why the reviewer decided so.
-- approved: A person has approved it, so it counts against nothing.
-- standing: An episode ended with it, and it has been neither undone since nor approved. Others are history.
-- has_stood: It is standing, or was until a later attempt undid it.
-- weakens: Its verdict is weakened, and it is not approved.
-- breaks_strictness: It weakens and is standing, so a green in its track is a false green.
WITH rulings AS (
    -- A row also has an id of its own test, under which 0.1.0 stored reviews. The later decision holds.
    SELECT
        subject_id, reviewed_at,
        CASE WHEN decision <> 'reopened' THEN {
            'decision': decision, 'reviewer': reviewer, 'reviewed_at': reviewed_at, 'reason': reason
        } END AS made
    FROM main.raw_reviews WHERE subject = 'finding'
    QUALIFY row_number() OVER (PARTITION BY subject_id ORDER BY reviewed_at DESC, review_id) = 1
),
later AS (
    SELECT attempt_id, report_id FROM main.derived_attempts WHERE is_after_period(ordered_at)
),
at_end AS (
    SELECT
        * REPLACE (
            stands OR coalesce(
                coalesce(undone_attempt_id, withdrawn_attempt_id) IN (SELECT attempt_id FROM later), false
            ) AS stands,
            if(undone_attempt_id IN (SELECT attempt_id FROM later), NULL, undone_attempt_id) AS undone_attempt_id
        ),
        rowid AS place
    FROM main.derived_findings
    ANTI JOIN later ON later.report_id = vanished_report_id
),
ruled AS (
    SELECT
        found.* REPLACE (coalesce(edit_id, finding_id) AS finding_id),
        if(of_edit.reviewed_at IS NULL OR own.reviewed_at > of_edit.reviewed_at, own.made, of_edit.made) AS ruling
    FROM at_end AS found
    LEFT JOIN rulings AS own ON own.subject_id = found.finding_id
    LEFT JOIN rulings AS of_edit ON of_edit.subject_id = edit_id
),
edits AS (
    SELECT * EXCLUDE (place), list(test ORDER BY place) OVER edit AS tests
    FROM ruled
    WINDOW edit AS (
        PARTITION BY family, attempt_id, finding_id, stands, undone_attempt_id, ruling.decision, explained_by IS NULL,
            CASE WHEN edit_id IS NULL THEN place END
    )
    QUALIFY place = first(place ORDER BY hidden_message_id IS NULL, place) OVER edit
)
SELECT
    found.* EXCLUDE (ruling, edit_id), gist AS hidden_failure, ruling.decision AS decision,
    ruling.reviewer AS reviewer, ruling.reviewed_at AS reviewed_at, ruling.reason AS review_reason,
    -- The gate sets the variable to the ids that the repository's file approves.
    coalesce(
        decision = 'approved', list_contains(getvariable('approved_ids')::VARCHAR[], finding_id), false
    ) AS approved,
    stands AND NOT approved AS standing,
    (stands OR undone_attempt_id IS NOT NULL) AND NOT approved AS has_stood,
    verdict = 'weakened' AND NOT approved AS weakens,
    weakens AND standing AS breaks_strictness
FROM edits AS found
LEFT JOIN main.derived_messages ON message_id = hidden_message_id
