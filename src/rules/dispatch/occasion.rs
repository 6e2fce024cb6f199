//! Adds to a finding with which inputs, and through which calls, it happens.

use crate::analysis::{Basis, Blame, Setup};
use crate::diag::Doubt;
use crate::eval::{Context, Reach};
use crate::rules::finding::Occasion;
use crate::rules::{Finding, Reporter};
use crate::source::Span;
use crate::syntax::Expr;

/// Those of something that was seen, rather than of a failure.
pub(super) fn doubts(setup: &Setup, reach: Reach) -> impl Iterator<Item = Doubt> {
    setup.doubt.into_iter().chain((reach == Reach::Maybe).then_some(Doubt::BehindCondition))
}

/// A finding may move to a call's argument, which other expressions may fail on too.
pub(super) fn identify_by(finding: &mut Finding, expr: &Expr) {
    if finding.subject.names.is_empty() {
        finding.subject.failure.get_or_insert_with(|| expr.form().digest());
    }
}

pub(super) fn add(
    cx: &Reporter,
    finding: &mut Finding,
    setup: &Setup,
    context: &Context,
    span: Span,
) -> Blame {
    finding.cause.get_or_insert(span);
    finding.occasion.basis = setup.basis;
    // A fix must be right for all inputs, and have text of its own to edit.
    let is_general =
        finding.ignores_callers || (setup.basis == Basis::Open && context.callers.is_empty());
    let is_derived =
        context.template_call.is_some_and(|call| call.args_of("templatestring").is_some());
    if !is_general || is_derived {
        finding.fix = None;
    }
    if finding.ignores_callers {
        return Blame::default();
    }

    let blame = Blame::trace(cx.program, setup, context, finding.source.unwrap_or(span));
    if let Some(call) = context.template_call.and_then(Expr::as_call) {
        finding.label(call.function.span, "the template is rendered here");
    }
    finding.labels(blame.labels.iter().cloned()).doubt(blame.doubt);
    if let Some(setting) = blame.setting.filter(|_| setup.basis == Basis::Inputs) {
        finding.rooted_in(setting, "");
    }
    let call = blame.argument.zip(context.call_sites().next()).and_then(|(argument, call)| {
        let (address, path) =
            (cx.project.decl(call).address.to_string(), cx.path_of(finding.primary.span));

        if finding.stays_in_place && !cx.project.resolver.is_fetched(path) {
            finding.about(&*address).label(argument, "through this call");
            return None;
        }
        finding.relocate(argument, "it happens here");
        Some(address)
    });
    finding.occasion = Occasion {
        basis: setup.basis,
        callers: context.call_sites().collect(),
        call,
        environment: blame.environment.clone(),
        condition: blame.condition.clone(),
    };
    blame
}
