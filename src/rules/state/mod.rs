//! The blocks that move, drop or adopt what is in the state.

mod ineffective_move;
mod invalid_import;
mod invalid_move;
mod invalid_removal;

use crate::diag::Doubt;
use crate::diag::wording::{did_you_mean, nearest};
use crate::model::{Address, Decl, Endpoint, Key, Leg, Malformed, ModuleId, Site};
use crate::rules::Ctx;
use crate::syntax::Expr;
use crate::value::{Repetition, Truth};

/// The address in `written`, unless it is none, which is reported. `of_value` is the doubt where
/// `var.x` is taken for a resource of the type `var`.
fn read<'a>(
    cx: &Ctx,
    written: &'a Expr,
    read: fn(&'a Expr) -> Result<Endpoint<'a>, Malformed>,
    of_value: Option<Doubt>,
) -> Option<Endpoint<'a>> {
    let report = |flaw| {
        cx.report(
            written.span,
            format!("`{}` is not the address of a resource or module: {flaw}", cx.code(written)),
        )
        .doubt(of_value.filter(|_| flaw == Malformed::Value))
        .help("write it out, as in `module.NAME.TYPE.NAME[\"KEY\"]`");
    };
    read(written).map_err(report).ok()
}

/// Why `leg` cannot name an instance of `decl`, whatever the inputs.
fn misfit(leg: Leg, decl: &Decl) -> Option<&'static str> {
    match (decl.repetition().map(|(by, _)| by), leg.key) {
        _ if !decl.is_readable() => None,
        (None, Some(_)) => Some("has neither `count` nor `for_each`, so it takes no key"),
        (Some(Repetition::Count), None | Some(Key::Name(_))) => {
            Some("has `count`, so it takes a number as its key")
        }
        (Some(Repetition::ForEach), None | Some(Key::Index(_))) => {
            Some("has `for_each`, so it takes a string as its key")
        }
        _ => None,
    }
}

fn has_instance(cx: &Ctx, leg: Leg, site: Site) -> Truth {
    let decl = cx.project.decl(site);
    let instances = (site.module == cx.id).then(|| cx.value_of(decl));
    match (leg.key, instances) {
        _ if misfit(leg, decl).is_some() => Truth::No,
        (None, _) if decl.is_readable() && decl.enabled().is_none() => Truth::Yes,
        (Some(Key::Index(at)), Some(all)) if at < all.length().min => Truth::Yes,
        (Some(Key::Index(at)), Some(all)) if at >= all.length().max => Truth::No,
        (Some(Key::Name(name)), Some(all)) => {
            all.keys().map_or(Truth::Maybe, |keys| keys.contains(&name).into())
        }
        _ => Truth::Maybe,
    }
}

/// Help for an `address` that the module `id` lacks.
fn suggestion(cx: &Ctx, id: ModuleId, address: Address) -> Option<String> {
    let all = || cx.project.module(id).all(address.kind).map(|decl| decl.address);
    let by_name = nearest(
        address.name,
        all().filter(|it| it.type_name == address.type_name).map(|it| it.name),
    );
    let by_type = || {
        nearest(
            address.type_name,
            all().filter(|it| it.name == address.name).map(|it| it.type_name),
        )
    };
    by_name
        .map(|name| Address { name, ..address })
        .or_else(|| by_type().map(|type_name| Address { type_name, ..address }))
        .map(did_you_mean)
}
