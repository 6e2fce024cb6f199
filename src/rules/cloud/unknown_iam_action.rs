use super::embedded;
use crate::cloud::action_flaws;
use crate::eval::Instance;
use crate::rules::Reporter;

rule!("unknown-iam-action", Suspicious, Warning, [Instance(Box::new(check))]);

fn check<'a>(cx: &Reporter<'_, 'a>, instance: &Instance<'a>) {
    for (policy, _) in embedded::policies(cx, instance) {
        if !policy.is_checked_elsewhere() {
            policy.report(cx, "policy", action_flaws(&policy.value));
        }
    }
}
