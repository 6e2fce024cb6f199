use std::path::Path;

use crate::diag::wording::slip_for;
use crate::diag::{Edit, Fix, Severity};
use crate::eval::{Fault, FaultKind, Reach};
use crate::rules::Ctx;
use crate::source::{FileSystem, kind};
use crate::syntax::{Expr, ExprKind};

rule!("missing-file", Correctness, Error, [Fault(check), Module(check_sources)]);

fn check_sources(cx: &Ctx) {
    let is_whole =
        !cx.module.is_partial && !cx.may_be_snippets() && !cx.inputs.is_run_by_terragrunt(cx.id);
    for call in cx.module.all(crate::model::DeclKind::Module).filter(|_| is_whole) {
        let is_expected = |dir: &std::path::PathBuf| {
            dir.starts_with(&cx.project.root)
                && !cx.project.sources().fs().is_in_empty_dir(dir)
                && !cx.project.is_ignored(&dir.join("main.tf"))
        };
        let is_found = cx.project.callee(cx.site(call)).is_some();
        let missing = (!is_found)
            .then(|| cx.project.resolver.dangling(cx.module, call))
            .flatten()
            .filter(is_expected);
        let Some((source, dir)) = call.value("source").zip(missing) else { continue };
        cx.report(source.span, format!("the module directory `{}` does not exist", cx.path(&dir)))
            .severity(Severity::Warning);
    }
}

fn check<'a>(cx: &Ctx<'_, 'a>, fault: &Fault<'a>) {
    let (Some(site), [operand]) = (fault.context.site, &*fault.operands) else { return };
    let anchored = operand.value.as_str().map(|path| {
        format!(
            "a relative path starts at the root module: write `\"${{path.module}}/{}\"`",
            path.trim_start_matches("./")
        )
    });
    let missing = match &fault.kind {
        FaultKind::MissingFile(missing) => missing,
        FaultKind::MisplacedFiles => {
            cx.report(
                fault.expr.span,
                "`fileset` finds nothing, as the files lie beside the module that calls it",
            )
            .ignoring_callers()
            .maybe_help(anchored)
            .fix(anchor(cx, operand.expr));
            return;
        }
        _ => return,
    };
    // `file("ERROR: ...")` in one arm of a conditional is a way to stop with a message.
    let is_message = operand.value.as_str().is_some_and(|it| it.contains(' '))
        && !fault.context.guards.is_empty();
    let is_written_first = !missing.is_beside_module
        && cx.inputs.mentions_file(&cx.module.dir, crate::source::paths::file_name(&missing.path));
    if is_message
        || is_written_first
        || missing.is_ignored
        || (fault.reach == Reach::Maybe && !missing.is_beside_module)
        || cx.inputs.is_run_by_terragrunt(cx.id) && missing.neighbour.is_none()
    {
        return;
    }
    // Keys and archives are made from files of like names, which are no sign of a slip.
    let is_made = kind::is_artifact(&missing.path);
    let is_source =
        |name: &&String| is_made && Path::new(name).extension() != missing.path.extension();
    let neighbour = missing.neighbour.as_ref().filter(|it| !is_source(it));
    let help = anchored
        .filter(|_| missing.is_beside_module)
        .or_else(|| neighbour.map(crate::diag::wording::did_you_mean));
    // A variable's value may be a placeholder, or name a file that each user brings along.
    let open = cx.value(operand.expr);
    if help.is_none() && !open.is_known() && open.facts().is_none_or(|it| it.path.is_none()) {
        return;
    }
    let mut finding =
        cx.report(fault.expr.span, format!("the file `{}` does not exist", cx.path(&missing.path)));
    if missing.is_beside_module && site.module != cx.id {
        finding.ignoring_callers();
    }
    // A build step may write a file that has no likely namesake.
    finding
        .severity(if help.is_some() { Severity::Error } else { Severity::Warning })
        .maybe_help(help);
    let name = crate::source::paths::file_name(&missing.path);
    let is_slip = |it: &&String| slip_for(name, [it.as_str()]).is_some();
    finding.fix(if missing.is_beside_module {
        anchor(cx, operand.expr)
    } else {
        neighbour.filter(is_slip).and_then(|it| cx.rename(operand.expr.span, name, it))
    });
}

/// Starts a path that is written in place at the module's own directory.
fn anchor(cx: &Ctx, path: &Expr) -> Option<Fix> {
    let text = cx.copy(path.span)?.strip_prefix('"').filter(|it| !it.starts_with(['$', '%']))?;
    let is_string = matches!(path.kind, ExprKind::String(_) | ExprKind::Template(_));
    let start = path.span.start() + 1;
    let dot = path.span.with_range(start..start + if text.starts_with("./") { 2 } else { 0 });
    is_string.then(|| Fix::risky("add `${path.module}/`", [Edit::replace(dot, "${path.module}/")]))
}
