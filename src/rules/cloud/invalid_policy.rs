use super::embedded;
use crate::cloud::{PolicyKind, policy_flaws};
use crate::eval::Instance;
use crate::rules::Reporter;

rule!("invalid-policy", Suspicious, Warning, [Instance(Box::new(check))]);

fn check<'a>(cx: &Reporter<'_, 'a>, instance: &Instance<'a>) {
    for (policy, kind) in embedded::policies(cx, instance) {
        let mut found = policy_flaws(&policy.value, kind);
        if !found.is_empty() && policy.is_checked_elsewhere() {
            let general = policy_flaws(&policy.value, PolicyKind::Other);
            found.retain(|flaw| {
                general.iter().all(|known| (&known.path, &known.fault) != (&flaw.path, &flaw.fault))
            });
        }
        policy.report(cx, "policy", found);
    }
}
