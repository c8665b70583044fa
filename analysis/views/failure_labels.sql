-- One row for each label on a failure's text, with the rule that gave it and the text that it matched.
-- signature: The failure signature, or environment for the evidence of that flag.
SELECT attempt_id, family, file, title, project, try, signature, cause, rule, matched, message_id
FROM failures
JOIN derived_labels USING (message_id)
