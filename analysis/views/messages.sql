-- One row for each distinct error text, whatever the filters. Join it to failures on message_id.
SELECT message_id, message, signatures, environment, headline, gist, fingerprint, pattern, corrected
FROM raw_messages
JOIN derived_messages USING (message_id)
