//! Evaluates a module as each run of its tests does.

use super::{Analysis, Basis, Settings, Setup, World};
use crate::diag::{Doubt, Reason, Unchecked};
use crate::eval::{Evaluation, Event, Fault, FaultKind, Ground, Program, Run};
use crate::inputs::{Inputs, TestRun};
use crate::language::DeclKind;
use crate::limits::Limit;

pub(super) fn worlds<'a>(
    program: &Program<'a>,
    inputs: &Inputs<'a>,
    analysis: &Analysis<'a>,
    open: &Run,
) -> (Vec<World<'a>>, Vec<Unchecked>) {
    let (mut worlds, mut unchecked, mut steps) = (Vec::new(), Vec::new(), 0);
    for test in inputs.tests.runs_of(open.module) {
        if let Err(limit) = Limit::RootSteps.admit(steps) {
            unchecked.push(Reason::from(limit).at(test.block.header()));
            continue;
        }
        let (settings, mut faults) = Settings::of_test(program, inputs, open.module, test);
        if test.block.value("expect_failures").is_none() {
            let run = Run {
                bindings: &settings.bindings(),
                baseline: Some(&analysis.baseline),
                working_dir: (test.file.owner == open.module)
                    .then_some(&*program.project.module(open.module).dir),
                enters_calls: test.blocks("override_module").next().is_none(),
                heeds: Event::Doubtful,
                ..*open
            };
            let Evaluation { faults: found, unchecked: left, steps: spent, .. } =
                program.run_test(&run, test.assertions());
            faults.extend(found.into_iter().filter(|fault| fails_a_test(program, fault)));
            unchecked.extend(left);
            steps += spent;
        }
        worlds.push(World { setup: setup(program, test, settings), faults, sightings: Vec::new() });
    }
    (worlds, unchecked)
}

fn setup(program: &Program, test: TestRun, settings: Settings) -> Setup {
    let path = program.project.sources().file(test.file.document.file).name();
    let is_partial = test.block.nested("plan_options").next().is_some();
    Setup {
        basis: Basis::Test,
        doubt: test.file.doubt.or(is_partial.then_some(Doubt::InputsNotSure)),
        environment: Some(format!("run `{}` of {path}", test.block.label(0).unwrap_or_default())),
        settings,
        ..Setup::default()
    }
}

/// A test brings its own providers, which often are mocks that reach no cloud and wait for no apply.
fn fails_a_test(program: &Program, fault: &Fault) -> bool {
    let is_in_provider = fault
        .context
        .site
        .is_some_and(|site| program.project.decl(site).kind() == DeclKind::Provider);
    match &fault.kind {
        FaultKind::Objection(objection) => {
            !is_in_provider
                && !matches!(&objection.ground, Ground::Misread(..))
                && !matches!(&objection.ground, Ground::Refused(_, breach) if breach.is_published)
        }
        FaultKind::Deferred(_) => false,
        _ => !is_in_provider,
    }
}
