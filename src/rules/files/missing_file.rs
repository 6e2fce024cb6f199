use std::path::Path;

use crate::diag::wording::{did_you_mean, nearest, slip_for};
use crate::diag::{Doubt, Edit, Fix, Remedy};
use crate::eval::{Fault, FaultKind, MissingFile, Operand, Reach};
use crate::inputs::MissingPath;
use crate::language::DeclKind;
use crate::model::ModuleSource;
use crate::rules::{Ctx, Reporter};
use crate::source::{kind, paths};
use crate::syntax::{Expr, ExprKind};

rule!(
    "missing-file",
    Correctness,
    Error,
    [Fault(check), Module(check_sources), Module(check_copied), Project(check_units)]
);

fn check_units(cx: &Reporter) {
    for MissingPath { expr, path, what, doubt } in &cx.inputs.units.missing {
        let siblings = cx
            .project
            .module_ids()
            .map(|id| &*cx.project.folder(id).dir)
            .chain(cx.inputs.units.dirs.iter().map(|dir| &**dir));
        let names = siblings.filter(|dir| dir.parent() == path.parent()).map(paths::file_name);
        cx.report(expr.span, format!("there is no {what} at `{}`", cx.path(path)))
            .about(cx.path(path))
            .doubt(*doubt)
            .doubt_if(cx.project.is_outside_checkout(path), Doubt::NotInCheckout)
            .remedy(cx.respelling(expr.span, paths::file_name(path), names));
    }
}

/// Terragrunt runs a unit in a copy of its directory.
fn check_copied(cx: &Ctx) {
    if !cx.project.generated.in_place.contains(&cx.module.dir) {
        return;
    }
    for call in cx
        .module
        .all(DeclKind::Module)
        .filter(|call| call.source().is_some_and(ModuleSource::is_local))
    {
        if let Some((source, callee)) =
            call.value("source").zip(cx.project.exact_callee(cx.site(call)))
            && !cx.project.folder(callee).dir.starts_with(&cx.module.dir)
        {
            cx.report(
                source.span,
                format!(
                    "terragrunt runs this unit in a copy, which lacks `{}`",
                    cx.module_path(callee)
                ),
            )
            .doubt([Doubt::NewerTerragrunt])
            .help("give the unit a `source` with `//` after a directory that holds both");
        }
    }
}

fn check_sources(cx: &Ctx) {
    for call in
        cx.module.all(DeclKind::Module).filter(|call| cx.project.callee(cx.site(call)).is_none())
    {
        if let Some(source) = call.value("source")
            && let Some(dir) = cx.project.resolver.dangling(cx.module, call)
        {
            let spelt = |path: &Path| paths::relative(path, &cx.module.dir);
            let others: Vec<_> =
                cx.project.module_ids().map(|id| spelt(&cx.project.folder(id).dir)).collect();
            let written = spelt(&dir);
            let remedy = nearest(&written, others.iter().map(String::as_str)).map(|meant| {
                let lead = if meant.starts_with("..") { "" } else { "./" };
                let slip = slip_for(&written, [meant]);
                Remedy::new(
                    did_you_mean(format!("{lead}{meant}")),
                    slip.and_then(|meant| cx.rename(source.span, &written, meant)),
                )
            });
            cx.report(
                source.span,
                format!("the module directory `{}` does not exist", cx.path(&dir)),
            )
            .rooted_in(cx.project.start_of(&cx.project.root), cx.path(&dir))
            .remedy(remedy)
            .doubt(cx.completeness().doubt_of_names())
            .doubt_if(cx.inputs.is_run_by_terragrunt(cx.id), Doubt::MayBeAddedTo)
            .doubt_if(
                cx.project.is_outside_checkout(&dir) || cx.project.is_ignored(&dir.join("main.tf")),
                Doubt::NotInCheckout,
            )
            .doubt_if(
                cx.inputs.mentions_file(&cx.module.dir, paths::file_name(&dir)),
                Doubt::NamedByScript,
            );
        }
    }
}

fn check<'a>(cx: &Reporter<'_, 'a>, fault: &Fault<'a>) {
    match (&fault.kind, &*fault.operands, cx.host()) {
        (FaultKind::MissingFile(missing), [path], Some(cx)) => report(&cx, fault, missing, path),
        (FaultKind::MissingFile(missing), _, None) => {
            let name = paths::file_name(&missing.path);
            let message = match fault.expr.args_of("find_in_parent_folders") {
                Some(_) => format!(
                    "no directory above `{}` has a file `{name}`",
                    cx.path(paths::parent(&missing.path))
                ),
                None => format!("the file `{}` does not exist", cx.path(&missing.path)),
            };
            cx.report(fault.expr.span, message)
                .doubt_if(missing.is_outside_checkout, Doubt::NotInCheckout)
                .doubt_if(
                    cx.inputs.mentions_file(paths::parent(&missing.path), name),
                    Doubt::NamedByScript,
                );
        }
        (FaultKind::MisplacedFiles, [path], _) => {
            cx.report(
                fault.expr.span,
                "`fileset` finds nothing, as the files lie beside the module that calls it",
            )
            .ignoring_callers()
            .remedy(anchoring(cx, path));
        }
        _ => {}
    }
}

fn report<'a>(cx: &Ctx<'_, 'a>, fault: &Fault, missing: &MissingFile, path: &Operand<'a>) {
    let name = paths::file_name(&missing.path);
    let is_artifact = kind::is_artifact(&missing.path);
    // Keys and archives are made from files of like names, which are no sign of a slip.
    let is_alike =
        |other: &&str| !is_artifact || Path::new(other).extension() == missing.path.extension();
    let renaming = |neighbour| {
        let slip = slip_for(name, [neighbour]);
        Remedy::new(
            did_you_mean(neighbour),
            slip.and_then(|meant| cx.rename(path.expr.span, name, meant)),
        )
    };
    let remedy = if missing.is_beside_module {
        anchoring(cx, path)
    } else {
        missing.neighbour.as_deref().filter(is_alike).map(renaming)
    };

    let mut finding =
        cx.report(fault.expr.span, format!("the file `{}` does not exist", cx.path(&missing.path)));
    finding.doubt_if(missing.is_outside_checkout, Doubt::NotInCheckout).doubt_if(
        missing.neighbour.is_none() && cx.inputs.is_run_by_terragrunt(cx.id),
        Doubt::MayBeAddedTo,
    );
    if !missing.is_beside_module {
        let is_named = cx.inputs.mentions_file(&cx.module.dir, name);
        // That searches every module, so it is asked last.
        let is_written = fault.reach == Reach::Always
            && !(is_named || is_artifact || missing.is_outside_checkout)
            && cx.project.is_written_elsewhere(cx.id, name);
        finding
            .doubt_if(is_named, Doubt::NamedByScript)
            .doubt_if(is_written, Doubt::WrittenByModule)
            .doubt_if(fault.reach == Reach::Maybe, Doubt::MayNeverRun);
    } else if !fault.context.callers.is_empty() {
        finding.ignoring_callers();
    }
    if remedy.is_none() {
        let general = cx.value(path.expr);
        let is_fixed =
            general.is_known() || general.facts().is_some_and(|facts| facts.path.is_some());
        let environments =
            cx.inputs.tied_to(cx.id).flat_map(|environment| &environment.assignments);
        let mut texts = environments
            .filter_map(|it| it.as_expr())
            .flat_map(Expr::descendants)
            .filter_map(Expr::as_text);
        // A variable file that is in the repository names what should be there too.
        let is_committed = !is_fixed
            && !missing.lacks_directory
            && texts.any(|text| {
                text.len() > 2
                    && paths::slashed(&missing.path).contains(text.trim_start_matches(['.', '/']))
            });
        finding
            .doubt_if(is_committed, Doubt::MayBeBuilt)
            .doubt_if(!is_fixed && !is_committed, Doubt::NamedByInput)
            .doubt_if(is_artifact, Doubt::Artifact)
            .doubt_if(missing.lacks_directory, Doubt::MayBeBuilt);
    }
    finding.remedy(remedy);
}

/// Starts a path at the module's own directory.
fn anchoring(cx: &Reporter, Operand { expr, value }: &Operand) -> Option<Remedy> {
    let path = value.as_str()?.trim_start_matches("./");
    let help =
        format!("a relative path starts at the root module: write `\"${{path.module}}/{path}\"`");
    let inside = match expr.kind {
        ExprKind::String(_) | ExprKind::Template(_) => cx.written(expr.span).strip_prefix("\""),
        _ => None,
    };
    let fix = inside.filter(|inside| !inside.first_is(|first| matches!(first, '$' | '%'))).map(
        |inside| {
            let rest = inside.strip_prefix("./").unwrap_or(inside).span();
            let dot = rest.with_range(inside.span().start()..rest.start());
            Fix::risky("add `${path.module}/`", [Edit::replace(dot, "${path.module}/")])
        },
    );
    Some(Remedy::new(help, fix))
}
