use crate::eval::Fault;
use crate::language::{DeclKind, Place};
use crate::model::{Decl, Enclosing, Reference, Scope, Target};
use crate::rules::{Ctx, Reporter};

rule!(
    "out-of-scope-symbol",
    Correctness,
    Error,
    [Reference(check), Reference(check_scoped), Fault(check_in_unit)]
);

/// Terragrunt reads includes, then locals, then dependencies, and each sees only the earlier ones.
fn check_in_unit(cx: &Reporter, fault: &Fault) {
    let help = match fault.expr.as_name() {
        Some("dependency") => {
            "dependencies are resolved later: read it in `inputs`, or in another block that takes values"
        }
        _ => {
            "an `include` is resolved before all else: put its arguments together from functions alone"
        }
    };
    cx.report(fault.expr.span, format!("`{}` cannot be read here", cx.code(fault.expr))).help(help);
}

/// A data source that stands in a `check` block is that block's alone.
fn check_scoped(cx: &Ctx, _: &Scope, reference: Reference) {
    let Target::Declared(id) = reference.target else { return };
    let (data, checks) = (cx.module.decl(id), cx.module.all(DeclKind::Check));
    let holder = checks
        .filter_map(Decl::block)
        .find(|check| data.kind() == DeclKind::Data && check.span.contains(data.span));
    if let Some(check) = holder.filter(|check| !check.span.contains(reference.expr.span)) {
        cx.report(
            reference.expr.span,
            format!("`{}` exists only inside its `check` block", data.address),
        )
        .label(check.header(), "declared in here")
        .help("move the data source out of the check");
    }
}

fn check(cx: &Ctx, scope: &Scope, reference: Reference) {
    let root = reference.root;
    if !matches!(reference.target, Target::Builtin(..) | Target::Own) || scope.defines(root) {
        return;
    }
    // The rules on dynamic blocks know better what was meant there.
    let is_in_repeated_block = |outer: &Enclosing| {
        matches!(outer.place(), Place::Dynamic | Place::Nested)
            && outer.block.value("for_each").is_some_and(|it| !it.is(&scope.attribute.value))
    };
    if root == "each" && scope.blocks.iter().any(is_in_repeated_block) {
        return;
    }
    let (address, argument) =
        (scope.decl.address, if root == "each" { "for_each" } else { "count" });
    let help = match (root, scope.decl.repetition()) {
        ("self", _) => {
            "`self` exists only in provisioners, `connection` blocks and postconditions".to_owned()
        }
        _ if scope.is_repetition() => format!(
            "`{}` is what makes the instances, so it cannot read them",
            scope.attribute.name()
        ),
        ("each", Some(_)) => {
            format!("`{address}` has `count`: use `count.index`, or change it to `for_each`")
        }
        (_, Some(_)) => format!("`{address}` has `for_each`: use `each.key` or `each.value`"),
        _ if matches!(scope.decl.kind(), DeclKind::Local | DeclKind::Output) => {
            format!(
                "`{address}` is evaluated once; use a `for` expression, or move this into the block that has `{argument}`"
            )
        }
        _ if !cx.project.callers(cx.id).is_empty() => format!(
            "add `{argument}` to `{address}`; a caller's `{root}` has to be passed in as a variable"
        ),
        _ => format!("add `{argument}` to `{address}`"),
    };
    cx.report(reference.expr.span, format!("`{}` is not defined here", cx.code(reference.expr)))
        .doubt(cx.doubt_of_reference(scope))
        .help(help);
}
