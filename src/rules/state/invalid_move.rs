use rustc_hash::FxHashMap;

use super::{has_instance, read};
use crate::diag::Doubt;
use crate::language::{DeclKind, features};
use crate::model::{Endpoint, Move};
use crate::rules::Ctx;
use crate::value::Truth;

rule!("invalid-move", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    for written in
        cx.module.all(DeclKind::Moved).flat_map(|it| [it.value("from"), it.value("to")]).flatten()
    {
        read(cx, written, Endpoint::fixed, cx.doubt_of_opentofu());
    }
    let mut moves = cx.module.moves();
    moves.retain(|it| has_like_ends(cx, it));
    // A plan looks only at the moves of module instances that exist.
    let doubt = (!moves.is_empty() && cx.project.may_be_switched_off(cx.id))
        .then_some(Doubt::MayHaveNoInstance);
    let (mut by_source, mut by_target) = (FxHashMap::default(), FxHashMap::default());
    for it @ Move { from, to, written_from, written_to } in &moves {
        check_source(cx, it, doubt);
        let first = *by_source.entry((from, it.is_whole())).or_insert(it);
        if first.to != *to {
            cx.report(written_from.span, format!("`{from}` is moved to two places"))
                .doubt(doubt)
                .label(first.written_to.span, "also moved here")
                .help(format!("keep one, or chain them with `from = {}`", first.to));
        }
        let first = *by_target.entry((to, it.is_whole())).or_insert(it);
        if first.from != *from {
            cx.report(written_to.span, format!("two objects are moved to `{to}`"))
                .doubt(doubt)
                .label(first.written_from.span, "this is moved there too")
                .help(format!("keep one, or chain them: move `{from}` to `{}`", first.from));
        }
    }
    for circle in Move::circles(&moves) {
        let first = &moves[circle[0]];
        let mut finding = cx.report(
            first.written_from.span,
            format!("the moves of `{}` lead round in a circle", first.from),
        );
        finding.help("remove the older move");
        circle[1..]
            .iter()
            .take(3)
            .for_each(|at| _ = finding.label(moves[*at].written_from.span, "moved on from here"));
    }
}

fn has_like_ends(cx: &Ctx, Move { from, to, written_from, written_to }: &Move) -> bool {
    let [old, new] = [from, to].map(|end| end.last().address);
    if (old.kind == DeclKind::Module) != (new.kind == DeclKind::Module) {
        cx.report(
            written_to.span,
            format!("a {} cannot be moved to a {}", old.kind.noun(), new.kind.noun()),
        )
        .label(written_from.span, format!("this is a {}", old.kind.noun()))
        .help("name the resource within the module, as in `module.NAME.TYPE.NAME`");
        return false;
    }
    if old.type_name != new.type_name && !cx.module.may_have(features::MOVES_ACROSS_TYPES) {
        let mut finding = cx.report(written_to.span, "a move cannot change a resource's type");
        cx.explain_lack(&mut finding, features::MOVES_ACROSS_TYPES);
    }
    true
}

fn check_source(cx: &Ctx, it @ Move { from, to, written_from, .. }: &Move, doubt: Option<Doubt>) {
    if from == to {
        cx.report(written_from.span, format!("`{from}` is moved to itself"))
            .doubt(doubt)
            .help("give the old address as `from`, or remove the block");
        return;
    }
    let sites = cx.project.follow(cx.id, from).sites;
    let keyed = from.0.len() - usize::from(it.is_whole());
    let exists = sites.len() == from.0.len()
        && from
            .0
            .iter()
            .zip(&sites)
            .take(keyed)
            .all(|(leg, site)| has_instance(cx, *leg, *site) == Truth::Yes);
    if let Some(decl) = sites.last().filter(|_| exists).map(|site| cx.project.decl(*site)) {
        cx.report(written_from.span, format!("`{from}` is moved away, but is still declared"))
            .doubt(doubt)
            .label(decl.span, "declared here")
            .help("remove or rename that block; if this is the new address, swap `from` and `to`");
    }
}
