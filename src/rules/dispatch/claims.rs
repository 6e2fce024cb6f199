//! Which rule speaks for which failure.

use crate::eval::{Fault, FaultKind, Ground, Objection, Usage};
use crate::language::Class;
use crate::providers::Test;
use crate::rules::Reporter;
use crate::rules::files::is_shell_variable;
use crate::value::{OriginKind, Repetition, Type};

pub(super) fn rule_for(cx: &Reporter, fault: &Fault) -> &'static str {
    let first = fault.operands.first();
    match &fault.kind {
        FaultKind::UnknownName
            if matches!(fault.expr.as_name(), Some("dependency" | "local" | "include")) =>
        {
            "out-of-scope-symbol"
        }
        FaultKind::UnknownName => "undefined-reference",
        // In terragrunt's files, `local` and its like are objects.
        FaultKind::Attribute(_)
            if fault.context.site.is_none()
                && first.is_some_and(|base| {
                    matches!(
                        base.expr.as_name(),
                        Some("dependency" | "local" | "include" | "feature")
                    )
                }) =>
        {
            "undefined-reference"
        }
        FaultKind::Attribute(_) => match first.and_then(|base| base.value.origin_kind()) {
            Some(OriginKind::Stack) => "unknown-stack-output",
            Some(OriginKind::Instances(_)) => "missing-instance-key",
            Some(OriginKind::Outputs) => "unknown-module-output",
            _ => "unsupported-attribute",
        },
        FaultKind::Index => rule_for_index(fault),
        FaultKind::Null(Usage::Access)
            if first.is_some_and(|base| base.value.origin_kind() == Some(OriginKind::Resource)) =>
        {
            "disabled-instance-reference"
        }
        FaultKind::Misfit(..) => "argument-type",
        FaultKind::Ephemeral(_) => "misplaced-ephemeral-value",
        FaultKind::ModuleArgument { .. } if fault.context.site.is_none() => {
            "invalid-variable-value"
        }
        FaultKind::Null(_) | FaultKind::Call { class: Class::Null, .. } => "null-value",
        FaultKind::Operand(Usage::Repetition(Repetition::ForEach)) => "for-each-type",
        FaultKind::Operand(_) | FaultKind::Arithmetic => "operand-type",
        FaultKind::Arms => "conditional-types",
        FaultKind::DuplicateKey => "duplicate-key",
        FaultKind::AmbiguousKey => "syntax-error",
        FaultKind::UnknownFunction | FaultKind::ArgumentCount(_) => "unknown-function",
        FaultKind::Call { class: Class::Parameter | Class::Type, has_culprit, .. } => {
            let list = fault.expr.args_of("element").and_then(<[_]>::first);
            let is_set = first.zip(list).is_some_and(|(culprit, list)| {
                culprit.expr.is(list) && culprit.value.ty().is_set()
            });
            if *has_culprit && is_set { "index-into-set" } else { "function-argument-type" }
        }
        FaultKind::Call { class: Class::Value, .. } | FaultKind::Exhausted => "function-call-fails",
        FaultKind::Secret(_) => "for-each-sensitive",
        FaultKind::Deferred(_) => "unknown-until-apply",
        FaultKind::ModuleArgument { .. } => "module-argument-mismatch",
        FaultKind::Validation(_) | FaultKind::Precondition(_) => "failing-validation",
        FaultKind::Objection(objection) => rule_for_objection(objection),
        FaultKind::MissingFile(_) | FaultKind::MisplacedFiles => "missing-file",
        FaultKind::TemplateVariable(read) if !is_shell_variable(cx, read) => {
            "template-variable-missing"
        }
        FaultKind::TemplateVariable(_) | FaultKind::TemplateSyntax(_) => {
            "unescaped-shell-in-template"
        }
    }
}

pub(super) fn rule_for_objection(objection: &Objection) -> &'static str {
    match objection.ground {
        Ground::UnknownArgument(_) | Ground::UnknownBlock(_) => "unknown-argument",
        Ground::Refused(_, ref breach) => match *breach.tests {
            [Test::Retired { .. }] => "retired-runtime",
            _ if breach.is_published => "value-refused-by-cloud",
            _ => "invalid-argument-value",
        },
        Ground::Conflict(..) => "conflicting-arguments",
        Ground::Misread(..) => "wrong-reference",
        Ground::MissingArgument | Ground::Null(_) | Ground::Needs { .. } => "missing-argument",
        Ground::TooFewBlocks { .. } | Ground::TooManyBlocks { .. } => "block-count",
        Ground::ReadOnly => "read-only-argument",
        Ground::ArgumentForBlock
        | Ground::BlockForArgument
        | Ground::SetTwice(_)
        | Ground::Labelled => "block-or-argument",
        Ground::Mismatch(..) => "argument-type",
        Ground::UnknownAttribute => "unknown-attribute",
        Ground::IndexedSet => "index-into-set",
        Ground::UnindexedList(_) => "unsupported-attribute",
        Ground::Deprecated => "deprecated-by-provider",
    }
}

fn rule_for_index(fault: &Fault) -> &'static str {
    let [base, key] = &*fault.operands else { return "invalid-index" };
    match (base.value.origin_kind(), key.value.ty()) {
        _ if base.value.ty().is_set() => "index-into-set",
        (Some(OriginKind::Resource | OriginKind::Outputs), Type::Number) => {
            "unexpected-instance-key"
        }
        (Some(OriginKind::Stack), Type::String) => "unknown-stack-output",
        (Some(OriginKind::Outputs), Type::String) if !key.value.is_hidden() => {
            "unknown-module-output"
        }
        (Some(OriginKind::Instances(_)), _) if base.value.length().max == 0 => {
            "disabled-instance-reference"
        }
        _ => "invalid-index",
    }
}
