use crate::analysis::{Leftover, Member};
use crate::diag::Doubt;
use crate::rules::{Ctx, Reporter};
use crate::syntax::Document;

rule!("names-sibling", Suspicious, Warning, [Document(check_file), Module(check_blocks)]);

fn check_file<'a>(cx: &Reporter<'_, 'a>, document: &'a Document) {
    if let Some((own, siblings)) = Member::of_file(cx.project, document) {
        own.leftovers(&siblings).iter().for_each(|leftover| report(cx, leftover, "file"));
    }
}

fn check_blocks(cx: &Ctx) {
    for family in Member::families(cx.module) {
        let leftovers = family.iter().flat_map(|member| member.leftovers(&family));
        leftovers.for_each(|leftover| report(cx, &leftover, "block"));
    }
}

fn report(
    cx: &Reporter,
    &Leftover { span, own, sibling, twin, third, is_suspect }: &Leftover,
    noun: &str,
) {
    if cx.copy(span).is_none() {
        return;
    }
    cx.report(span, format!("the {noun} for `{own}` still names `{sibling}` here"))
        .doubt_if(!is_suspect, Doubt::MayBeShared)
        .label(twin, format!("the {noun} for `{sibling}` has the same"))
        .label(third, "this one names itself")
        .help(format!("write `{own}` in place of `{sibling}`, as elsewhere in the {noun}"));
}
