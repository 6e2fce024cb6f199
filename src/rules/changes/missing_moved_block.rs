use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::diag::wording::{count, list};
use crate::diag::{Doubt, Edit, Fix};
use crate::review::{Cause, Relocation, Review};
use crate::rules::Reporter;
use crate::source::Span;

rule!("missing-moved-block", Suspicious, Warning, [Change(check)]);

fn check(cx: &Reporter, review: &Review) {
    let mut neighbours = FxHashMap::<_, Vec<_>>::default();
    for found in review.relocations.iter().filter(|found| found.is_definite()) {
        neighbours.entry(found.anchor.1).or_default().push(found);
    }
    let fixes: FxHashMap<_, _> =
        neighbours.iter().map(|(at, all)| (*at, fix(cx.to_line_end(*at), all))).collect();
    for found in &review.relocations {
        let mut finding = cx.report(found.anchor.0, message(found));
        finding.about(found.old.to_string()).about(found.new.to_string());
        finding.label(found.header, "made anew").label(found.rival, "this skips the old address");
        finding.help(help(found)).doubt_if(found.is_reworded, Doubt::RenamedInCloud);
        finding.doubt_if(found.seems_hollow, Doubt::HoldsNothing);
        if found.is_reworded {
            finding.add_caveat("as the change of its own name may anyway");
        }
        finding.fix(fixes.get(&found.anchor.1).filter(|_| found.is_definite()).cloned());
        if !found.environments.is_empty() {
            finding.qualify(&format!("(with {})", list(found.environments.clone())));
        }
    }
}

fn message(Relocation { cause, old, new, moves, was_guarded, .. }: &Relocation) -> String {
    let change = match (cause, &moves[..]) {
        (Cause::Route, [(from, to)]) if from.is_known() && to.is_known() => {
            format!("`{from}` has become `{to}`")
        }
        (Cause::Route, _) => format!("`{old}` has become `{new}`"),
        (Cause::Keys, [(from, to)]) => format!("`{from}` has become `{to}`"),
        (Cause::Keys, _) => format!("{} of `{new}` have changed", count(moves.len(), "key")),
        (Cause::Repetition { old: was, new: now }, _) => match (was, now) {
            (Some(was), Some(now)) => {
                format!("`{new}` has gone from `{}` to `{}`", was.argument(), now.argument())
            }
            (Some(was), None) => format!("`{new}` has lost its `{}`", was.argument()),
            (None, _) => format!("`{new}` has gained `{}`", now.map_or("", |now| now.argument())),
        },
    };
    let victim = if old.is_call() { "all that it holds" } else { "it" };
    let guard = if *was_guarded && matches!(cause, Cause::Route) {
        ", despite `prevent_destroy`"
    } else {
        ""
    };
    format!("{change} with no `moved` block, so the next apply destroys {victim}{guard}")
}

fn help(found: &Relocation) -> String {
    let (from, to) = &found.moves[0];
    let block = format!("`moved {{ from = {from}, to = {to} }}`");
    match found.moves.len() {
        _ if found.is_disputed => format!(
            "no one set of `moved` blocks suits every state; in each, run `terraform state mv`, as from `{from}` to `{to}`"
        ),
        _ if !found.is_definite() => format!("add {block} for each instance"),
        1 => format!("add {block}"),
        all => format!("add {block}, and {} more", all - 1),
    }
}

/// One fix writes all that belong after `block`, as two edits at one place would take two rounds.
fn fix(block: Span, all: &[&Relocation]) -> Fix {
    let (mut text, mut edits, mut blocks) = (String::new(), Vec::new(), 0);
    for found in all {
        edits.extend(found.rival.map(|to| Edit::replace(to, found.moves[0].0.to_string())));
        for (from, to) in &found.moves {
            let _ = write!(text, "\n\nmoved {{\n  from = {from}\n  to   = {to}\n}}");
            blocks += 1;
        }
    }
    edits.push(Edit::after(block, text));
    Fix::risky(format!("add {}", count(blocks, "`moved` block")), edits)
}
