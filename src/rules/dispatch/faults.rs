//! Hands each failure to its rule, and sees to it that none goes unreported.

use super::claims::rule_for;
use super::{Checker, objections, occasion};
use crate::analysis::Setup;
use crate::diag::{Doubt, Verdict};
use crate::eval::{Fault, FaultKind, Reach};
use crate::eval::{Ground, Guard};
use crate::rules::context::flattening;
use crate::rules::{Ctx, Finding, Hook, Reporter};
use crate::value::OriginKind;

impl<'a> Checker<'_, 'a> {
    pub(super) fn report_faults(&self, cx: &Ctx<'_, 'a>) {
        let explainers = self.hooks(|hook| matches!(hook, Hook::Cause(_)));
        for world in &cx.analysis.worlds {
            for fault in &world.faults {
                let doubts = cx.analysis.doubts(world, fault);
                self.report_fault(cx, &world.setup, fault, &doubts);
                for (rule, hook) in &explainers {
                    if let Hook::Cause(check) = hook
                        && Verdict::reports(&doubts)
                    {
                        let place = |finding: &mut Finding| {
                            place(cx, finding, &world.setup, fault, &doubts);
                        };
                        cx.ask(*rule, || _ = cx.amend(|| check(cx, fault), place));
                    }
                }
            }
        }
    }

    pub(super) fn report_fault(
        &self,
        cx: &Reporter<'_, 'a>,
        setup: &Setup,
        fault: &Fault<'a>,
        doubts: &[Doubt],
    ) {
        let (is_caught, is_reported) = (fault.caught_by.is_some(), Verdict::reports(doubts));
        // What `try` or `fileexists` keeps off only now and then is what they are there for.
        if (is_caught || is_tested_first(fault)) && !is_reported {
            return;
        }
        let name = rule_for(cx, fault);
        let Ok(rule) = self.rules.binary_search_by_key(&name, |rule| &rule.name) else { return };
        let in_short = || {
            cx.report(
                fault.expr.span,
                format!("`{}` fails: {}", cx.code(fault.expr), fault.summary()),
            )
        };
        let check = self.rules[rule].hooks.iter().find_map(|hook| match hook {
            Hook::Fault(check) if !is_caught => Some(check),
            Hook::Caught(check) if is_caught => Some(check),
            _ => None,
        });
        let ask = || match &fault.kind {
            FaultKind::Objection(objection) if !is_caught => {
                objections::ask(cx, self.rules[rule], objection);
            }
            _ => check.into_iter().for_each(|check| check(cx, fault)),
        };
        let place = |finding: &mut Finding| place(cx, finding, setup, fault, doubts);
        cx.ask(rule, || {
            if !is_reported {
                in_short().caused_by(fault.expr.span).doubt(doubts.iter().copied());
            } else if !cx.amend(ask, place) && !is_caught {
                cx.amend(|| drop(in_short()), place);
            }
        });
    }
}

fn place(cx: &Reporter, finding: &mut Finding, setup: &Setup, fault: &Fault, doubts: &[Doubt]) {
    finding.doubt(doubts.iter().copied());
    let reads = |name: &str| {
        fault.expr.free_names().iter().any(|read| read.as_name() == name.split('.').next())
    };
    if let Some((name, key)) = &fault.context.iteration
        && (reads(name) || !name.contains('.'))
        && key.is_known()
        && key.ty().is_primitive()
        && !cx.is_secret(key)
        && fault.operands.iter().any(|operand| operand.value.is_known())
    {
        finding.label(fault.expr.span, format!("where `{name}` is {}", key.brief()));
    }
    if let (Some(guard), Reach::Maybe, None) =
        (fault.context.guards.first(), fault.reach, fault.caught_by)
    {
        let is_loop = matches!(guard, Guard::Repetition(_));
        finding.label(
            guard.expr().span,
            if is_loop {
                "it passes only while this gives nothing to repeat"
            } else {
                "it fails whenever this lets it run"
            },
        );
    }
    finding.maybe_help(flattening::for_inner_read(cx, fault));
    occasion::identify_by(finding, fault.expr);
    let blame = occasion::add(cx, finding, setup, &fault.context, fault.expr.span);
    let is_refusal = matches!(&fault.kind, FaultKind::Objection(objection) if matches!(objection.ground, Ground::Refused(..)));
    finding.doubt_if(is_refusal && blame.has_placeholder, Doubt::BlankForRequired);
    let is_of_stack = fault
        .operands
        .first()
        .is_some_and(|base| base.value.origin_kind() == Some(OriginKind::Stack));
    if let Some(caveat) = blame.caveat.filter(|_| !is_of_stack) {
        finding.add_caveat(&caveat);
    }
    // The value is at fault, not the check that turns it down, nor code that is somebody else's.
    match (&fault.kind, blame.setting, blame.argument) {
        (FaultKind::Validation(_), Some(setting), None) => {
            finding.relocate(setting, "this is false");
        }
        (_, Some(setting), _)
            if cx.project.resolver.is_fetched(cx.path_of(finding.primary.span)) =>
        {
            finding.relocate(setting, "it happens here");
        }
        _ => {}
    }
}

fn is_tested_first(fault: &Fault) -> bool {
    let mut tests = fault.context.guards.iter().flat_map(|guard| guard.expr().descendants());
    matches!(fault.kind, FaultKind::MissingFile(_))
        && tests.any(|test| test.args_of("fileexists").is_some())
}
