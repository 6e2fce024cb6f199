use crate::model::Cycle;
use crate::rules::{Ctx, Reporter};

rule!("dependency-cycle", Correctness, Error, [Module(check), Project(check_units)]);

const MAX_STEPS_SHOWN: usize = 8;

fn check(cx: &Ctx) {
    for cycle in cx.project.cycles(cx.id) {
        report(
            cx,
            &cycle,
            "take one of these values from a variable, or move the link into a resource of its own",
        );
    }
}

fn check_units(cx: &Reporter) {
    for cycle in &cx.inputs.units.cycles {
        report(cx, cycle, "take one of these values from a place that is outside the circle");
    }
}

fn report(cx: &Reporter, Cycle(steps): &Cycle, help: &str) {
    let Some((span, first, _)) = steps.first() else { return };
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
    finding.help(help);
}
