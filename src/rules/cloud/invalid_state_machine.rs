use super::embedded;
use crate::cloud::state_machine_flaws;
use crate::eval::Instance;
use crate::rules::Reporter;

rule!("invalid-state-machine", Suspicious, Warning, [Instance(Box::new(check))]);

fn check<'a>(cx: &Reporter<'_, 'a>, instance: &Instance<'a>) {
    if let Some(machine) = embedded::argument(cx, instance, "aws_sfn_state_machine", "definition") {
        machine.report(cx, "state machine", state_machine_flaws(&machine.value));
    }
}
