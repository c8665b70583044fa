-- One row for each result of comparing or reading sources, so that a later walk does not parse them again.
CREATE TABLE derived_comparisons (
    family VARCHAR NOT NULL,  -- The family whose walk needed it, after aliases.
    source_set_id BIGINT NOT NULL,  -- The sources that were read; of two sets, the newer.
    comparison_id BIGINT NOT NULL,  -- A digest of what was computed, the specs, and the ids of the source sets.
    result VARCHAR NOT NULL  -- As JSON, in a form that is private to the release that wrote it.
);
