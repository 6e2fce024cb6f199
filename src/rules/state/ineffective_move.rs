use rustc_hash::FxHashSet;

use super::{has_instance, misfit, suggestion};
use crate::diag::Doubt;
use crate::language::DeclKind;
use crate::model::{Endpoint, Move, Trail};
use crate::rules::Ctx;
use crate::value::Truth;

rule!("ineffective-move", Suspicious, Warning, [Module(check)]);

fn check(cx: &Ctx) {
    let moves = cx.module.moves();
    let removed =
        cx.module.all(DeclKind::Removed).filter_map(|it| Endpoint::fixed(it.value("from")?).ok());
    let onward: FxHashSet<_> =
        moves.iter().map(|it| it.from.clone()).chain(removed).map(|end| end.addresses()).collect();
    for it in &moves {
        let (source, target) = (it.from.addresses(), it.to.addresses());
        let goes_on = (1..=target.len())
            .any(|length| onward.contains(&target[..length]) && source != target[..length]);
        if !goes_on && it.from != it.to {
            check_target(cx, it);
        }
    }
}

fn check_target(cx: &Ctx, it @ Move { to, written_to, .. }: &Move) {
    const OUTCOME: &str = "so what is moved there is destroyed";
    let Trail { sites, lacking } = cx.project.follow(cx.id, to);
    let keyed = to.0.len() - usize::from(it.is_whole());
    let mut legs = to.0.iter().zip(&sites).take(keyed);
    if let Some((leg, site)) = legs.find(|(leg, site)| has_instance(cx, **leg, **site) == Truth::No)
    {
        let decl = cx.project.decl(*site);
        let misfit = misfit(*leg, decl);
        cx.report(written_to.span, format!("there is no instance `{to}`, {OUTCOME}"))
            .doubt_if(misfit.is_none() && cx.value_of(decl).length().max == 0, Doubt::OnPurpose)
            .label(decl.span, "declared here")
            .help(format!(
                "`{}` {}",
                leg.address,
                misfit.unwrap_or("takes only the keys that its `count` or `for_each` makes")
            ));
    } else if let Some(module) = lacking {
        let address = to.0[sites.len()].address;
        let (help, moves_on) = (suggestion(cx, module, address), cx.project.module(module).moves());
        cx.report(
            written_to.span,
            format!("`{}` is not declared, {OUTCOME}", Endpoint(to.0[..=sites.len()].to_vec())),
        )
        .doubt(cx.doubts_of_absence(module, address))
        .doubt_if(
            help.is_none()
                || (module != cx.id && moves_on.iter().any(|it| it.from.0[0].address == address)),
            Doubt::Leftover,
        )
        .help("correct the address, or remove the block if the object is gone")
        .maybe_help(help);
    }
}
