-- Formulas that several views share.

CREATE OR REPLACE MACRO rate(part, whole) AS part::DOUBLE / nullif(whole, 0);

-- The Wilson score interval at 95%: side is -1 for its lower end and 1 for its upper.
CREATE OR REPLACE MACRO wilson(part, whole, side) AS
    (part + 1.9207 + side * 1.96 * sqrt(rate(part * (whole - part), whole) + 0.9604)) / (whole + 3.8415);

-- How a healer did on a benchmark, as three columns once it is unnested.
CREATE OR REPLACE MACRO heal_rates(correct_heals, accepted, surviving, declined, scenarios) AS {
    "precision": rate(correct_heals, accepted),
    recall: rate(correct_heals, surviving),
    review_rate: rate(declined, scenarios)
};

-- The filters are variables; one that is not set lets everything through.
CREATE OR REPLACE MACRO passes(filter_name, actual) AS
    getvariable(filter_name) IS NULL OR actual = getvariable(filter_name);

CREATE OR REPLACE MACRO has_filtered_tags(family, run, branch, agent, model) AS
    passes('family', family) AND passes('run', run) AND passes('branch', branch)
    AND passes('agent', agent) AND passes('model', model);

CREATE OR REPLACE MACRO is_in_period(moment) AS
    (getvariable('since') IS NULL OR moment >= getvariable('since')::TIMESTAMPTZ)
    AND (getvariable('until') IS NULL OR moment < getvariable('until')::TIMESTAMPTZ);

-- An unknown time is neither before nor after the period.
CREATE OR REPLACE MACRO is_before_period(moment) AS coalesce(moment < getvariable('since')::TIMESTAMPTZ, false);

CREATE OR REPLACE MACRO is_after_period(moment) AS coalesce(moment >= getvariable('until')::TIMESTAMPTZ, false);

-- An attempt's label, else the last detected phase to begin by then. phases_by groups it another way.
CREATE OR REPLACE MACRO phase_of(label, moment, path, run, agent, model) AS
    CASE getvariable('phases_by')
        WHEN 'week' THEN strftime(timezone(coalesce(getvariable('phases_tz'), 'UTC'), moment), '%G-W%V')
        WHEN 'run' THEN run
        WHEN 'agent' THEN coalesce(agent, '(none)')
        WHEN 'model' THEN coalesce(model, '(none)')
        ELSE coalesce(label, list_filter(
            (
                SELECT list(
                    {name: found.phase, since: coalesce(found.ordered_at, '-infinity'), path_order: found.path_order}
                    ORDER BY found.position
                )
                FROM derived_phases AS found
                WHERE found.detected
            ),
            lambda began: began.since < coalesce(moment, '-infinity')
                OR began.since = coalesce(moment, '-infinity') AND began.path_order <= path
        )[-1].name)
    END;

-- A 95% interval for the mean of a value from 0 to `top`. Reruns of a cell are not independent, so `cells` is
-- the sample size. For a rate with one run of each cell, it is Wilson's interval.
CREATE OR REPLACE MACRO cell_interval(mean, top, cells, side) AS
    CASE WHEN mean IS NOT NULL THEN
        top * least(1, greatest(0, round(wilson(least(mean / top, 1) * cells, cells, side), 4)))
    END;

-- What two spellings of a name on a score sheet have in common.
CREATE OR REPLACE MACRO passes_loosely(filter_name, actual) AS
    getvariable(filter_name) IS NULL
    OR replace(lower(actual), ' ', '') = replace(lower(getvariable(filter_name)::VARCHAR), ' ', '');
