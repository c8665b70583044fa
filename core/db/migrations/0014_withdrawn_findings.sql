ALTER TABLE derived_findings ADD COLUMN withdrawn_attempt_id VARCHAR;
COMMENT ON COLUMN derived_findings.withdrawn_attempt_id IS 'The attempt that undid it before its episode had ended.';
