-- One row for each family that counts in the rates: all but (unassigned).
SELECT family, converged, strict, first_pass, verified, false_green, repairs, phase, last_at, carried_over
FROM families
WHERE family <> '(unassigned)'
