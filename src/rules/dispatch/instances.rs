//! Asks the rules about each instance that the analysis of a module comes across.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{Checker, Hooks, occasion};
use crate::analysis::{Analysis, Basis, Setup};
use crate::diag::Doubt;
use crate::eval::{Focus, Instance};
use crate::model::{ModuleId, Site};
use crate::rules::context::{Providers, Steps, World};
use crate::rules::{Finding, Group, Hook, Reporter};

/// A declaration, after the calls that lead to it.
type Path = Vec<Site>;

#[derive(Default)]
struct Observed {
    /// Each with the number and the basis of its world.
    findings: Vec<(usize, Basis, Path, Finding)>,
    /// The most particular basis with which each declaration has been evaluated again.
    revisited: FxHashMap<Path, Basis>,
}

impl<'a> Checker<'_, 'a> {
    /// The analysis, and what the rules find in the instances.
    pub(super) fn analyse(
        &self,
        id: ModuleId,
        focus: Option<&Focus>,
    ) -> (Analysis<'a>, Vec<Finding>) {
        let hooks = self.hooks(|hook| matches!(hook, Hook::Instance(_)));
        let may_be_undecided = self.rules.iter().any(|rule| rule.group == Group::Custom);
        let observed = Mutex::new(Observed::default());
        let (providers, steps) = (&Providers::default(), &Steps::default());
        let observe = |setup: &Setup, instance: &Instance<'a>| {
            let mut cx = Reporter::new(self, Some(id), None);
            cx.world = Some(World { setup, providers, steps });
            let findings = check_instance(&cx, &hooks, setup, instance);
            let is_eventful = cx.needs_other_worlds.get()
                || findings.iter().any(|finding| !finding.is_undecided());
            let is_revisit = may_be_undecided && setup.basis > Basis::Open;
            if is_revisit || !findings.is_empty() {
                let path: Path =
                    instance.context.call_sites().chain(instance.context.site).collect();
                let mut observed = observed.lock().unwrap_or_else(PoisonError::into_inner);
                observed.findings.extend(
                    findings
                        .into_iter()
                        .map(|finding| (setup.number, setup.basis, path.clone(), finding)),
                );
                let most = observed.revisited.entry(path).or_default();
                *most = setup.basis.max(*most);
            }
            is_eventful
        };
        let analysis = Analysis::of(self.program, self.inputs, id, focus, &observe);

        let Observed { mut findings, revisited } =
            observed.into_inner().unwrap_or_else(PoisonError::into_inner);
        // What is open here may be decided with more particular inputs, or through the callers.
        let is_left_open = |basis: &Basis, path: &Path| {
            *basis >= revisited[path] && self.program.project.callers(id).is_empty()
        };
        findings.retain(|(number, basis, path, finding)| {
            analysis.worlds.iter().any(|world| world.setup.number == *number)
                && (!finding.is_undecided() || is_left_open(basis, path))
        });
        findings.sort_by_key(|(number, ..)| *number);
        (analysis, findings.into_iter().map(|(.., finding)| finding).collect())
    }
}

fn check_instance<'a>(
    cx: &Reporter<'_, 'a>,
    hooks: &Hooks,
    setup: &Setup,
    instance: &Instance<'a>,
) -> Vec<Finding> {
    let place = |finding: &mut Finding| {
        finding.doubt(occasion::doubts(setup, instance.block.reach));
        let blame = occasion::add(cx, finding, setup, &instance.context, finding.primary.span);
        finding.doubt_if(
            setup.basis == Basis::Defaults && blame.has_placeholder,
            Doubt::BlankForRequired,
        );
    };
    for (rule, hook) in hooks {
        if let Hook::Instance(check) = hook {
            cx.ask(*rule, || _ = cx.amend(|| check(cx, instance), place));
        }
    }
    cx.take_findings()
}
