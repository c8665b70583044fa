"""Rust: `tests/` and inline modules, with rstest, test-case, proptest, insta, assert_cmd and approx."""
