//! Arguments that Terraform reads before it evaluates anything.

use crate::diag::wording::choices;
use crate::diag::{Edit, Fix, Remedy};
use crate::inputs::Refusal;
use crate::language::{Argument, DeclKind, Place, Takes, ValueType, features};
use crate::model::{BlockScope, Decl, Enclosing};
use crate::rules::Ctx;
use crate::syntax::Expr;

pub(super) fn check<'a>(cx: &Ctx<'_, 'a>, Enclosing { block, block_type }: Enclosing<'a>) {
    for argument in block_type.variant(block.label(0)).unwrap_or(block_type).arguments {
        match (argument.takes, block.value(argument.name)) {
            // What a backend may read is the concern of `invalid-backend`.
            (_, Some(value))
                if block.kind() == "backend" && Refusal::of_constant(value).is_some() => {}
            (Takes::Constant(ty), Some(value)) => check_constant(cx, argument, ty, value),
            (Takes::Word(words), Some(value)) => {
                check_word(cx, argument, words, value, block_type.place == Place::Provisioner);
            }
            _ => {}
        }
    }
}

fn check_constant<'a>(cx: &Ctx<'_, 'a>, argument: &Argument, ty: ValueType, expr: &'a Expr) {
    let name = argument.name;
    if let Some(Refusal::Reference(span) | Refusal::Call(span)) = Refusal::of_constant(expr) {
        if !argument.computed.is_some_and(|feature| cx.may_use(feature)) {
            let mut finding = cx.report(span, format!("`{name}` must be a constant"));
            finding.help("it is read before variables and functions are, so write the value out");
            argument
                .computed
                .into_iter()
                .for_each(|feature| cx.explain_lack(&mut finding, feature));
        }
        return;
    }
    match cx.constant(expr).convert(&ty.constraint()) {
        Err(mismatch) => {
            drop(cx.report(expr.span, format!("`{name}` cannot take this value: {mismatch}")));
        }
        Ok(value) if value.is_null() && !argument.takes_null => {
            cx.report(expr.span, format!("`{name}` must not be null"))
                .help("give it a value, or remove it");
        }
        Ok(_) => {}
    }
}

fn check_word(cx: &Ctx, argument: &Argument, words: &[&str], value: &Expr, takes_quotes: bool) {
    let word = value.as_keyword();
    if word.is_none_or(|word| !words.contains(&word)) {
        cx.report(value.span, format!("`{}` must be {}", argument.name, choices(words)))
            .remedy(word.and_then(|word| cx.respelling(value.span, word, words.iter().copied())));
    } else if let Some(word) = value.as_text().filter(|_| !takes_quotes && !cx.is_json(value.span))
    {
        let fix = Fix::risky("remove the quotes", [Edit::replace(value.span, word)]);
        cx.report(value.span, format!("`{}` takes a bare word", argument.name))
            .remedy(Remedy::new(format!("write `{} = {word}`", argument.name), fix));
    }
}

/// What a module's `source` and `version` may read, where they may be computed.
pub(super) fn check_computed(cx: &Ctx, scope: BlockScope) {
    if scope.place() != Place::ModuleCall || !cx.may_use(features::COMPUTED_SOURCE) {
        return;
    }
    for attribute in ["source", "version"].iter().filter_map(|name| scope.block.attribute(name)) {
        let (name, span) = (attribute.name(), attribute.value.span);
        let late = |is_late: fn(&Decl) -> bool| cx.module.late_read(scope.decl.id, span, is_late);
        if let Some(read) = late(|decl| decl.kind() != DeclKind::Variable) {
            cx.report(
                span,
                format!("`{name}` is needed at `init`, so it cannot read `{}`", read.address),
            )
            .help("write the value out");
        } else if let Some(read) =
            late(|decl| decl.is_readable() && decl.flag("const") != Some(true))
            && !cx.may_use(features::VARIABLES_AT_INIT)
        {
            let mut finding = cx.report(span, format!("`{name}` cannot read `{}`", read.address));
            finding
                .label(read.span, "this is not `const`")
                .help("write the value out, or add `const = true` to the variable");
            cx.explain_lack(&mut finding, features::VARIABLES_AT_INIT);
        }
    }
}
