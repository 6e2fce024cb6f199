//! Operators and functions.

mod conditional_types;
mod constant_comparison;
mod function_argument_type;
mod function_call_fails;
mod misplaced_ephemeral_value;
mod misread_string_argument;
mod negative_subnet_argument;
mod null_value;
mod operand_type;
mod sensitive_output;
mod short_circuit_version;
mod unknown_function;
