use crate::rules::providers::report_refusal;

rule!("value-refused-by-cloud", Suspicious, Warning, [Objection(report_refusal)]);
