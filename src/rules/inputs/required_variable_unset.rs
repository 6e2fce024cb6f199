use std::path::Path;

use crate::inputs::{Environment, Tie};
use crate::language::DeclKind;
use crate::model::Decl;
use crate::rules::Ctx;
use crate::source::paths;

rule!("required-variable-unset", Suspicious, Warning, [Module(check)]);

fn check(cx: &Ctx) {
    let deployments: Vec<_> =
        cx.inputs.of(cx.id).filter(|it| it.is_deployment && it.tie > Tie::Candidate).collect();
    let required: Vec<_> = cx
        .module
        .all(DeclKind::Variable)
        .filter(|it| it.is_required() && !cx.inputs.mentions(it.name()))
        .collect();
    for environment in deployments.iter().filter(|it| !it.is_open_ended) {
        let is_set = |decl: &Decl| environment.effective(decl.name()).is_some();
        let siblings = || deployments.iter().filter(|it| it.source != environment.source);
        let given: Vec<_> = required
            .iter()
            .filter_map(|decl| Some((*decl, siblings().find_map(|it| it.effective(decl.name()))?)))
            .collect();
        // `prod.secrets.tfvars` goes with `prod.tfvars`.
        let is_in_companion = |decl: &Decl| {
            siblings()
                .any(|it| stem(it) == stem(environment) && it.effective(decl.name()).is_some())
        };
        let missing: Vec<_> =
            given.iter().filter(|(decl, _)| !is_set(decl) && !is_in_companion(decl)).collect();
        // A file that shares little with its siblings is a layer, and no environment of its own.
        let is_sibling = |other: &&Environment| {
            shared(environment, other) * 2
                >= other.assignments.len().min(environment.assignments.len()).max(1)
        };
        let places = environment.assignments.iter().filter_map(|assignment| assignment.span);
        let file = places.clone().next_back().map(|last| last.file);
        let Some(first) =
            places.filter(|span| Some(span.file) == file).min_by_key(|span| span.start())
        else {
            continue;
        };
        if !siblings().any(is_sibling) {
            continue;
        }
        for (decl, elsewhere) in missing {
            let source = environment.source.as_deref().map(|it| cx.path(it)).unwrap_or_default();
            cx.report(
                first,
                format!("{source} does not set `{}`, which has no default", decl.name()),
            )
            .about_each([decl.name(), &source])
            .label(decl.span, "required")
            .label(elsewhere.span, "another environment sets it here")
            .help(format!("set `{}` here too, or give it a default", decl.name()));
        }
    }
}

fn stem<'e>(environment: &'e Environment) -> Option<(&'e Path, &'e str)> {
    let source = environment.source.as_deref()?;
    Some((source.parent()?, paths::file_name(source).split('.').next()?))
}

fn shared(a: &Environment, b: &Environment) -> usize {
    a.assignments.iter().filter(|it| b.effective(&it.name).is_some()).count()
}
