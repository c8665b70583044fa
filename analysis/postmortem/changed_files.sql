-- The files that differ between pairs of source sets, with their old and new text; the family's specs first.
-- $families, $olds, $news: lists of one length, with an element for each pair. A NULL old set is empty.
-- $notes: the folder of the notes on the product, which are no files.
-- A source set may hold a whole suite. Other families' specs are no part of this family's repair.
WITH pairs AS (
    SELECT unnest($families) AS family, unnest($olds::BIGINT[]) AS old_set, unnest($news) AS new_set
),
sides AS (
    SELECT pairs.*, path, source_id AS old_id, NULL AS new_id
    FROM pairs JOIN raw_source_sets ON source_set_id = old_set
    UNION ALL
    SELECT pairs.*, path, NULL, source_id FROM pairs JOIN raw_source_sets ON source_set_id = new_set
),
changed AS (
    SELECT family, old_set, new_set, path, max(old_id) AS old_id, max(new_id) AS new_id
    FROM sides
    GROUP BY ALL
),
specs AS (
    SELECT DISTINCT derived_parts.family, unnest(specs) AS path
    FROM raw_parts JOIN derived_parts USING (part_id)
)
SELECT changed.family, old_set, new_set, path, coalesce(old.text, ''), coalesce(new.text, '')
FROM changed
LEFT JOIN specs AS own USING (family, path)
LEFT JOIN raw_sources AS old ON old.source_id = old_id
LEFT JOIN raw_sources AS new ON new.source_id = new_id
WHERE old_id IS DISTINCT FROM new_id AND NOT starts_with(path, $notes)
    AND (own.path IS NOT NULL OR path NOT IN (SELECT path FROM specs))
ORDER BY own.path IS NULL, path
