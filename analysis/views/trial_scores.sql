-- One row for each agent and each model, overall and for each failure class. A figure is NULL where its
-- column was not filled in. Intervals are at 95%, and take a cell, not a rerun, as one observation.
-- grouped_by: agent or model.
-- name: The agent or model; (none) for trials that name no model.
-- failure_class: The kind of failure injected; NULL for all together.
-- injections: Rows of the sheet.
-- cells: Pairs of flow and failure class.
-- overrides: Times that a person stepped in.
-- override_rate: overrides over injections. It can exceed 1.
-- override_rate_low: The lower end of its interval.
-- override_rate_high: The upper end of its interval.
-- recovered_correctly: Trials marked so.
-- recovered_incorrectly: Trials marked so.
-- not_recovered: Trials marked so.
-- recovery_rate: recovered_correctly over injections.
-- recovery_rate_low: The lower end of its interval.
-- recovery_rate_high: The upper end of its interval.
-- flagged: Trials marked recovered correctly whose edit weakened the test, or that a person rejected.
-- unjudged: Trials marked recovered correctly whose edit cannot be judged.
-- strict_recoveries: recovered_correctly less flagged.
-- strict_recovery_rate: strict_recoveries over injections.
-- strict_recovery_rate_low: The lower end of its interval.
-- strict_recovery_rate_high: The upper end of its interval.
-- measured_edits: Trials with an edit distance.
-- mean_distance: Their mean structural edit distance.
-- median_distance: Their median structural edit distance.
-- locator_changes: Steps that find their element another way, in all before and after files.
-- assertion_changes: Checks added, removed or changed, in all before and after files.
-- wait_changes: Waits and timeouts added, removed or changed, in all before and after files.
-- control_flow_changes: Branches, catches, retries and skips changed, in all before and after files.
-- costed: Trials with a maintenance cost.
-- mean_maintenance_cost: Their mean, from 0 to 3.
-- mean_maintenance_cost_low: The lower end of its interval.
-- mean_maintenance_cost_high: The upper end of its interval.
-- transparency_scored: Trials with a transparency.
-- clear: Trials scored clear.
-- partially_clear: Trials scored partially clear.
-- opaque: Trials scored opaque.
-- clear_rate: clear over transparency_scored.
-- clear_rate_low: The lower end of its interval.
-- clear_rate_high: The upper end of its interval.
-- opaque_rate: opaque over transparency_scored.
-- rerun_cells: Cells with two or more reruns.
-- reproduced_cells: Those whose reruns all had one outcome.
-- reproducibility: reproduced_cells over rerun_cells.
-- reproducibility_low: The lower end of its interval.
-- reproducibility_high: The upper end of its interval.
-- artifacts_scored: Trials with an artifact completeness.
-- artifact_completeness: Their mean share of the expected artifacts.
WITH placed AS (
    SELECT
        grouped_by, if(grouped_by = 'agent', agent, coalesce(model, '(none)')) AS name,
        if(is_overall, NULL, failure_class) AS scope, (flow, failure_class) AS cell, trials.*
    FROM trials
    CROSS JOIN (VALUES ('agent'), ('model')) AS groupings(grouped_by)
    CROSS JOIN (VALUES (true), (false)) AS scopes(is_overall)
),
weighed AS (
    SELECT
        *, count(*) OVER same AS cell_size,
        count(*) OVER same > 1 AS is_rerun, min(outcome) OVER same = max(outcome) OVER same AS is_steady
    FROM placed
    WINDOW same AS (PARTITION BY grouped_by, name, scope, cell)
),
summed AS (
    SELECT
        grouped_by, name, scope,
        count(*) AS injections,
        count(DISTINCT cell) AS cells,
        -- Cells of unequal size are worth fewer than their number.
        count(*) * count(*) / sum(cell_size) AS worth,
        sum(overrides)::BIGINT AS overrides,
        greatest(max(overrides), 1) AS most_overrides,
        count(*) FILTER (outcome = 'recovered correctly') AS recovered_correctly,
        count(*) FILTER (outcome = 'recovered incorrectly') AS recovered_incorrectly,
        count(*) FILTER (outcome = 'not recovered') AS not_recovered,
        count(*) FILTER (flagged) AS flagged,
        count(*) FILTER (outcome = 'recovered correctly' AND verdict = 'cannot_tell' AND decision IS NULL) AS unjudged,
        count(distance) AS measured_edits, avg(distance) AS mean_distance, median(distance) AS median_distance,
        sum(locator_changes)::BIGINT AS locator_changes, sum(assertion_changes)::BIGINT AS assertion_changes,
        sum(wait_changes)::BIGINT AS wait_changes, sum(control_flow_changes)::BIGINT AS control_flow_changes,
        count(maintenance_cost) AS costed, avg(maintenance_cost) AS mean_maintenance_cost,
        count(DISTINCT cell) FILTER (maintenance_cost IS NOT NULL) AS costed_cells,
        count(transparency) AS transparency_scored,
        count(DISTINCT cell) FILTER (transparency IS NOT NULL) AS transparency_cells,
        count(*) FILTER (transparency = 'clear') AS clear,
        count(*) FILTER (transparency = 'partially clear') AS partially_clear,
        count(*) FILTER (transparency = 'opaque') AS opaque,
        count(DISTINCT cell) FILTER (is_rerun) AS rerun_cells,
        count(DISTINCT cell) FILTER (is_rerun AND is_steady) AS reproduced_cells,
        count(artifact_completeness) AS artifacts_scored, avg(artifact_completeness) AS artifact_completeness
    FROM weighed
    GROUP BY grouped_by, name, scope
),
rated AS (
    SELECT
        *, rate(overrides, injections) AS override_rate, rate(recovered_correctly, injections) AS recovery_rate,
        rate(recovered_correctly - flagged, injections) AS strict_recovery_rate,
        rate(clear, transparency_scored) AS clear_rate, rate(reproduced_cells, rerun_cells) AS reproducibility
    FROM summed
)
SELECT
    grouped_by, name, scope AS failure_class, injections, cells, overrides, override_rate,
    cell_interval(override_rate, most_overrides, worth, -1) AS override_rate_low,
    cell_interval(override_rate, most_overrides, worth, 1) AS override_rate_high,
    recovered_correctly, recovered_incorrectly, not_recovered, recovery_rate,
    cell_interval(recovery_rate, 1, worth, -1) AS recovery_rate_low,
    cell_interval(recovery_rate, 1, worth, 1) AS recovery_rate_high,
    flagged, unjudged, recovered_correctly - flagged AS strict_recoveries, strict_recovery_rate,
    cell_interval(strict_recovery_rate, 1, worth, -1) AS strict_recovery_rate_low,
    cell_interval(strict_recovery_rate, 1, worth, 1) AS strict_recovery_rate_high,
    measured_edits, mean_distance, median_distance,
    locator_changes, assertion_changes, wait_changes, control_flow_changes,
    costed, mean_maintenance_cost,
    cell_interval(mean_maintenance_cost, 3, least(worth, costed_cells), -1) AS mean_maintenance_cost_low,
    cell_interval(mean_maintenance_cost, 3, least(worth, costed_cells), 1) AS mean_maintenance_cost_high,
    transparency_scored, clear, partially_clear, opaque, clear_rate,
    cell_interval(clear_rate, 1, least(worth, transparency_cells), -1) AS clear_rate_low,
    cell_interval(clear_rate, 1, least(worth, transparency_cells), 1) AS clear_rate_high,
    rate(opaque, transparency_scored) AS opaque_rate,
    rerun_cells, reproduced_cells, reproducibility,
    cell_interval(reproducibility, 1, rerun_cells, -1) AS reproducibility_low,
    cell_interval(reproducibility, 1, rerun_cells, 1) AS reproducibility_high,
    artifacts_scored, artifact_completeness
FROM rated
ORDER BY grouped_by, name, scope NULLS FIRST
