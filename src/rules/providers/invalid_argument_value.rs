use super::report_refusal;

rule!("invalid-argument-value", Correctness, Error, [Objection(report_refusal)]);
