use crate::diag::wording::{count, did_you_mean, nearest, related, slip_for};
use crate::diag::{Doubt, Edit, Fix, Gap, Remedy};
use crate::eval::{Fault, FaultKind};
use crate::language::{Builtin, DeclKind, Role};
use crate::model::{Address, Completeness, Decl, Form, Reference, Scope, Target};
use crate::rules::{Ctx, Reporter};
use crate::source::Span;
use crate::syntax::ExprKind;
use crate::value::is_identifier;

rule!("undefined-reference", Correctness, Error, [Reference(check), Fault(check_in_unit)]);

/// Each suggestion compares a name with all that are declared.
const MAX_SEARCHES: usize = 200;

fn check(cx: &Ctx, scope: &Scope, reference: Reference) {
    // `dynamic-iterator` speaks for a label that is used after its iterator was renamed.
    if scope
        .dynamics()
        .any(|block| block.value("iterator").is_some() && block.label(0) == Some(reference.root))
    {
        return;
    }
    let (message, remedy) = match reference.target {
        Target::Undeclared(address) => return report_undeclared(cx, scope, reference, address),
        Target::Builtin(root, name)
            if scope.defines(root) && !Builtin::attributes_of(root).contains(&name) =>
        {
            let known = Builtin::attributes_of(root).iter().map(|it| format!("{root}.{it}"));
            (
                format!("`{root}` has no attribute `{name}`"),
                Some(Remedy::advice(format!(
                    "there is only {}",
                    crate::diag::wording::names(known)
                ))),
            )
        }
        Target::Incomplete
            if scope.role == Role::Value
                || cx.module.meant_by(reference.root).is_some()
                || scope.step_after(reference.expr).is_none() =>
        {
            (
                format!("`{}` on its own is not a reference", cx.code(reference.expr.root())),
                cx.copy(reference.expr.span).map(|_| completion(cx, scope, reference)),
            )
        }
        _ => return,
    };
    let mut finding = cx.report(reference.expr.span, message);
    if matches!(reference.target, Target::Builtin(..)) {
        finding.explains(reference.expr.span);
    }
    finding.doubt(cx.doubt_of_reference(scope)).remedy(remedy);
}

/// In terragrunt's files, only evaluation tells.
fn check_in_unit(cx: &Reporter, fault: &Fault) {
    let remedy = match (&fault.kind, &*fault.operands) {
        (FaultKind::Attribute(name), [base]) => {
            let meant = cx.respelling(fault.expr.span, name, base.value.keys().unwrap_or_default());
            meant.or(match base.expr.as_name() {
                Some("local") => Some(Remedy::advice("a file sees only its own locals; read another's as `include.NAME.locals`, with `expose = true`")),
                Some("include") => Some(Remedy::advice("an `include` can be read only if it has `expose = true`")),
                _ => None,
            })
        }
        _ => nearest(
            fault.expr.as_name().unwrap_or_default(),
            ["local", "dependency", "include", "feature"],
        )
        .map(|meant| Remedy::advice(did_you_mean(meant)))
        .or(Some(Remedy::advice(
            "terragrunt has only `local`, `dependency`, `include`, `feature` and `values`",
        ))),
    };
    cx.report(fault.expr.span, format!("`{}` is not declared", cx.code(fault.expr))).remedy(remedy);
}

fn report_undeclared(cx: &Ctx, scope: &Scope, reference: Reference, address: Address) {
    let span = reference.expr.span;
    if cx.completeness() == Completeness::Lacks(Gap::Snippets) && !cx.has_reported() {
        return report_snippets(cx, span, address);
    }
    let place = if cx.is_shared(span.file) {
        format!(" in {}", cx.module_name(cx.id))
    } else {
        String::new()
    };
    let mut finding = cx.report(span, format!("`{address}` is not declared{place}"));
    finding.doubt(cx.doubts_of_absence(cx.id, address)).doubt(cx.doubt_of_reference(scope));
    // A directory that nothing calls or runs, and that lacks several names, is unfinished as a whole.
    let is_abandoned = cx.module.undeclared > 2
        && cx.project.callers(cx.id).is_empty()
        && (!cx.is_root() || cx.doubt_of_root().is_some());
    let start = cx.project.start_of(&cx.module.dir);
    finding.rooted_in(start, if is_abandoned { String::new() } else { address.to_string() });
    if cx.is_shared(span.file) {
        finding.about(cx.module_path(cx.id));
    }
    if cx.reported() < MAX_SEARCHES && finding.verdict().severity().is_some() {
        finding.remedy(declared_instead(cx, scope, reference, address));
    }
}

/// One finding stands for all, as the declarations are probably added when the files are used.
fn report_snippets(cx: &Ctx, span: Span, address: Address) {
    let others = match cx.module.undeclared.saturating_sub(1) {
        0 => String::new(),
        more => format!(", like {} in this directory", count(more, "other name")),
    };
    cx.report(span, format!("`{address}` is not declared{others}"))
        .doubt([Doubt::MayBeSnippets])
        .help("the files seem to be parts of other modules; as a module of their own, they fail");
}

fn rewrite(reference: Reference, meant: &(impl ToString + ?Sized)) -> Fix {
    let meant = meant.to_string();
    Fix::risky(format!("change it to `{meant}`"), [Edit::replace(reference.expr.span, meant)])
}

fn declared_instead(
    cx: &Ctx,
    scope: &Scope,
    reference: Reference,
    address: Address,
) -> Option<Remedy> {
    let declared = || {
        cx.module
            .decls
            .iter()
            .filter(|it| !matches!(it.form, Form::Generated(_)) && it.id != scope.decl.id)
            .filter(|it| is_identifier(it.name()))
    };
    let is_value = |kind| matches!(kind, DeclKind::Variable | DeclKind::Local);
    let is_namesake = |it: &&Decl| {
        it.name() == address.name
            && it.address.type_name == address.type_name
            && (is_value(it.kind()) || it.kind().is_resource() || it.kind() == DeclKind::Module)
    };
    if let Some(namesake) = declared().find(is_namesake) {
        let help = format!("it is a {}: write `{}`", namesake.kind().noun(), namesake.address);
        let is_same_kind = is_value(namesake.kind()) == is_value(address.kind);
        return Some(Remedy::new(
            help,
            is_same_kind.then(|| rewrite(reference, &namesake.address)),
        ));
    }
    // The first word is a name that lacks its prefix, or a slip for a prefix or a symbol.
    if address.kind == DeclKind::Resource {
        let (first, second) = (address.type_name, address.name);
        if let Some(decl) = cx
            .module
            .meant_by(first)
            .or_else(|| cx.module.find(Address::new(DeclKind::Module, first)))
        {
            let meant = format!("{}.{second}", decl.address);
            return Some(Remedy::new(format!("write `{meant}`"), rewrite(reference, &meant)));
        }
        let roots = scope
            .symbols
            .iter()
            .map(|it| it.name())
            .chain(["var", "local", "module", "each", "data"]);
        if let Some(root) = nearest(first, roots).or((first == "variable").then_some("var")) {
            let meant = format!("{root}.{second}");
            return Some(Remedy::new(did_you_mean(&meant), rewrite(reference, &meant)));
        }
    }
    let siblings = declared()
        .filter(|it| it.kind() == address.kind && it.address.type_name == address.type_name);
    let names: Vec<_> = siblings.map(Decl::name).collect();
    let namesakes = declared().filter(|it| it.kind() == address.kind && it.name() == address.name);
    let types: Vec<_> = namesakes.map(|it| it.address.type_name).collect();
    let by_name = related(address.name, names.clone()).map(|name| Address { name, ..address });
    let by_type = || {
        related(address.type_name, types.clone()).map(|type_name| Address { type_name, ..address })
    };
    let meant = by_name.or_else(by_type)?;
    let is_slip = slip_for(address.name, names) == Some(meant.name)
        || slip_for(address.type_name, types) == Some(meant.type_name);
    Some(Remedy::new(did_you_mean(meant), is_slip.then(|| rewrite(reference, &meant))))
}

fn completion(cx: &Ctx, scope: &Scope, reference: Reference) -> Remedy {
    let name = reference.root;
    let is_interpolated =
        scope.ancestors.last().is_some_and(|it| matches!(it.kind, ExprKind::Template(_)));
    let meant = cx.module.meant_by(name).map(|it| it.address.to_string());
    let meant = meant.or_else(|| {
        nearest(name, scope.symbols.iter().map(|it| it.name()).chain(["true", "false", "null"]))
            .map(str::to_owned)
    });
    match meant {
        Some(meant) => Remedy::new(format!("write `{meant}`"), rewrite(reference, &meant)),
        None if matches!(name, "var" | "local" | "module" | "each" | "count" | "path" | "data") => {
            Remedy::advice(format!("name what to read after a dot, as in `{name}.NAME`"))
        }
        None if is_interpolated => Remedy::new(
            format!("if it is for a shell, write `$${{{name}}}` or `${name}`"),
            cx.escape(reference.expr.span).filter(|_| !name.contains(char::is_lowercase)),
        ),
        None => Remedy::advice(format!("if it is text, write `\"{name}\"`")),
    }
}
