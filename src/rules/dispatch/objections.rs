//! Hands what a provider would refuse to its rule.

use super::Checker;
use super::claims::rule_for_objection;
use crate::eval::Objection;
use crate::rules::{Ctx, Finding, Hook, Reporter, Rule};

impl<'a> Checker<'_, 'a> {
    /// Those that take no evaluation: `to_reads`, and any to the shape of a block.
    pub(super) fn report_objections(&self, cx: &Ctx<'_, 'a>, to_reads: Vec<Objection>) {
        let to_shapes = cx
            .module
            .decls
            .iter()
            .flat_map(|decl| cx.analysis.objections_to_shape(cx.project, cx.site(decl)));
        for objection in to_shapes.chain(to_reads) {
            let Ok(rule) =
                self.rules.binary_search_by_key(&rule_for_objection(&objection), |rule| &rule.name)
            else {
                continue;
            };
            let doubt = |finding: &mut Finding| {
                _ = finding.doubt(objection.doubts()).caused_by(objection.span);
            };
            cx.ask(rule, || _ = cx.amend(|| ask(cx, self.rules[rule], &objection), doubt));
        }
    }
}

pub(super) fn ask(cx: &Reporter, rule: &Rule, objection: &Objection) {
    let checks = rule
        .hooks
        .iter()
        .filter_map(|hook| if let Hook::Objection(check) = hook { Some(check) } else { None });
    let identify = |finding: &mut Finding| {
        cx.add_versions(finding.about(objection.name.clone()), &objection.ruling);
    };
    cx.amend(|| checks.for_each(|check| check(cx, objection)), identify);
}
