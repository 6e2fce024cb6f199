use crate::diag::wording::names;
use crate::review::{Review, Shift};
use crate::rules::Reporter;

rule!("shifted-instances", Suspicious, Warning, [Change(check)]);

fn check(cx: &Reporter, review: &Review) {
    for Shift { count, call, block, instances, lengths, environment } in &review.shifts {
        let Some((first, index)) = instances.first() else { continue };
        let change = match lengths.0.cmp(&lengths.1) {
            std::cmp::Ordering::Less => "gained an element before its end",
            std::cmp::Ordering::Equal => "changed its order",
            std::cmp::Ordering::Greater => "lost an element before its end",
        };
        let shifted = names(instances.iter().map(|(instance, _)| instance));
        let mut finding = cx.report(
            call.unwrap_or(*count),
            format!(
                "the list behind `{block}` has {change}, so the next apply replaces or rewrites {shifted}"
            ),
        );
        finding
            .about(block.to_string())
            .label(*count, format!("the values of `{first}` now go to `[{index}]`"))
            .help(
                "keep each element at its index, or first change to `for_each` with `moved` blocks",
            );
        finding.occasion.condition = environment.as_ref().map(|name| format!("with {name}"));
        finding.occasion.environment.clone_from(environment);
    }
}
