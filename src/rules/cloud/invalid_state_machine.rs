use super::flaws;
use crate::cloud::state_machine_flaws;
use crate::eval::Instance;
use crate::rules::Reporter;

rule!("invalid-state-machine", Suspicious, Warning, [Instance(Box::new(check))]);

fn check<'a>(cx: &Reporter<'_, 'a>, instance: &Instance<'a>) {
    if let Some(machine) = flaws::argument(cx, instance, "aws_sfn_state_machine", "definition") {
        machine.report(cx, "state machine", state_machine_flaws(&machine.value));
    }
}
