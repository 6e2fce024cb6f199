//! Evaluates a module in each workspace that its code names.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::switches::is_workspace;
use super::workspace_cases::{Case, cases};
use super::workspace_names::derived_names;
use super::{Analysis, Basis, Settings, Setup, World};
use crate::diag::{Doubt, Reason, Unchecked};
use crate::eval::{Evaluation, Event, Fault, FaultKind, Program, Reach, Run};
use crate::limits::Limit;

/// With more different failures than this, nobody can be running the workspace.
const MAX_FAILURES: usize = 3;

pub(super) fn worlds<'a>(
    program: &Program<'a>,
    analysis: &Analysis<'a>,
    open: &Run,
) -> (Vec<World<'a>>, Vec<Unchecked>) {
    let derived = derived_names(program.project.module(open.module));
    let Some(place) = derived.first().and_then(|first| first.places.first()) else {
        return Default::default();
    };
    let settings = shared_settings(analysis);
    let base = Run {
        bindings: &settings.bindings(),
        baseline: Some(&analysis.baseline),
        heeds: Event::Decisive,
        focus: None,
        ..*open
    };
    let mut session = program.session(&base);
    let mut cases = cases(program, &base, &derived, &mut |expr| session.evaluate(expr));
    let (baseline, known) = (session.finish().declarations.settled(), analysis.reported());

    let (mut worlds, mut unchecked) = (Vec::new(), Vec::new());
    if let Err(limit) = Limit::Workspaces.admit(cases.len()) {
        unchecked.push(Reason::from(limit).at(place.1.span));
        cases.truncate(limit.value());
    }
    let evaluate = |case: &Case| {
        let Evaluation { faults, unchecked, .. } =
            program.run(&Run { bindings: &case.bindings, baseline: Some(&baseline), ..base });
        (faults, unchecked)
    };
    let found: Vec<_> = cases.par_iter().map(evaluate).collect();
    for (case, (mut faults, left)) in cases.into_iter().zip(found) {
        unchecked.extend(left);
        if faults.iter().any(Fault::turns_inputs_down) {
            continue;
        }
        faults.retain(|fault| {
            fault.reach == Reach::Always
                && fault.caught_by.is_none()
                && !known.contains(&fault.expr.id())
                && (!case.is_made_up || is_about_absence(fault))
        });
        let mut doubt = case.doubt;
        if seems_unused(&case, &faults) {
            doubt = Doubt::UnusedWorkspace;
            faults.truncate(1);
        }
        let setup = Setup {
            basis: Basis::Workspace,
            doubt: Some(doubt),
            environment: Some(case.name),
            settings: settings.clone(),
            ..Setup::default()
        };
        worlds.push(World { setup, faults, sightings: Vec::new() });
    }
    (worlds, unchecked)
}

fn is_about_absence(fault: &Fault) -> bool {
    fault.is_about_null()
        || (matches!(fault.kind, FaultKind::Index) && fault.operands[0].value.length().max == 0)
}

fn seems_unused(case: &Case, faults: &[Fault]) -> bool {
    let different: FxHashSet<_> = faults.iter().map(|fault| fault.expr.form()).collect();
    let lookups = faults
        .iter()
        .filter(|fault| matches!(fault.kind, FaultKind::Index) && !is_about_absence(fault));
    let has_other_form = |fault: &Fault| {
        fault.expr.args_of("regex").is_some_and(|args| args.iter().any(is_workspace))
    };
    let lacking: FxHashSet<_> = lookups.clone().map(|fault| fault.expr.form()).collect();
    let is_outvoted = if case.listings == 0 {
        lookups.count() > 1 || (!case.is_attested && !lacking.is_empty())
    } else {
        lacking.len() > case.listings
    };
    case.is_placeholder
        || is_outvoted
        || different.len() > MAX_FAILURES
        || faults.iter().any(has_other_form)
}

/// Where a root has several environments, each goes with a workspace of its own, so none counts.
fn shared_settings(analysis: &Analysis) -> Settings {
    let of = |basis| analysis.worlds.iter().filter(move |world| world.setup.basis == basis);
    let only = of(Basis::Defaults)
        .chain(of(Basis::Inputs))
        .next()
        .filter(|_| of(Basis::Inputs).count() <= 1 && of(Basis::Defaults).count() <= 1);
    only.map(|world| world.setup.settings.clone()).unwrap_or_default()
}
