use crate::model::Cycle;
use crate::rules::Ctx;

rule!("dependency-cycle", Correctness, Error, [Module(check)]);

const MAX_STEPS_SHOWN: usize = 8;

fn check(cx: &Ctx) {
    for Cycle(steps) in cx.project.cycles(cx.id) {
        let Some((span, first, _)) = steps.first() else { continue };
        let mut chain: Vec<_> =
            steps.iter().take(MAX_STEPS_SHOWN).map(|step| step.1.as_str()).collect();
        chain.extend((steps.len() > MAX_STEPS_SHOWN).then_some("…"));
        let route = if steps.len() > 1 {
            format!(": {} → {first}", chain.join(" → "))
        } else {
            String::new()
        };
        let mut finding = cx.report(*span, format!("`{first}` depends on itself{route}"));
        for (span, from, to) in steps.iter().take(MAX_STEPS_SHOWN) {
            finding.label(*span, format!("`{from}` needs `{to}`"));
        }
        finding.help(
            "take one of these values from a variable, or move the link into a resource of its own",
        );
    }
}
