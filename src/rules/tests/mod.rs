//! The runs of test files.

mod invalid_test;
mod test_variable_mismatch;
mod unmet_expected_failure;
