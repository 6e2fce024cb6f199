//! Looks for a few settings under which a suspect expression fails, and has the evaluator confirm it.

use std::cell::LazyCell;

use rayon::prelude::*;

use super::suspects::{Suspect, suspects};
use super::switches::{Input, Position, Switch, Switchboard, is_empty};
use super::worlds::Flip;
use super::{Analysis, Basis, Setup, World};
use crate::diag::{Doubt, Reason, Unchecked};
use crate::eval::{Bindings, Event, Fault, Program, Reach, Run};
use crate::inputs::Inputs;
use crate::language::DeclKind;
use crate::limits::Limit;
use crate::model::{Decl, DeclId, Site};
use crate::value::{Fields, Kind, Type, Value};

/// Switches that a witness may move from their usual position.
const MAX_FLIPS: usize = 2;
/// How many suspects are tried at once, before their trials are counted.
const BATCH: usize = 8;

struct Search<'s, 'a> {
    board: Switchboard<'s, 'a>,
    run: &'s Run<'s>,
}

/// What has come of trying switches for one suspect.
struct Outcome<'a> {
    trials: usize,
    /// Without a witness, the limit that may have kept one from being found.
    found: Result<World<'a>, Option<Limit>>,
}

pub(super) fn search<'a>(
    program: &Program<'a>,
    inputs: &Inputs<'a>,
    analysis: &Analysis<'a>,
    run: &Run,
) -> (Vec<World<'a>>, Vec<Unchecked>) {
    let module = program.project.module(run.module);
    let mut board =
        Switchboard { program, inputs, analysis, id: run.module, module, names: Vec::new() };
    let (mut suspects, optional) = suspects(&mut board);
    let search = Search { board, run };
    let reported = LazyCell::new(|| analysis.reported());
    suspects.retain(|it| {
        run.focus.is_none_or(|focus| focus.examines(Site { module: run.module, decl: it.decl }))
            && !reported.contains(&it.expr.id())
    });
    let (mut worlds, mut unchecked, mut trials) = (Vec::new(), Vec::new(), 0);
    for batch in suspects.chunks(BATCH) {
        let outcomes: Vec<_> = batch.par_iter().map(|it| search.witness(it, trials)).collect();
        for (suspect, outcome) in batch.iter().zip(outcomes) {
            trials += outcome.trials;
            let admitted = Limit::WitnessRuns.admit(if outcome.trials > 0 { trials } else { 0 });
            match admitted.map_err(Some).and(outcome.found) {
                Ok(world) => worlds.push(world),
                Err(limit) => {
                    unchecked.extend(limit.map(|it| Reason::from(it).at(suspect.expr.span)));
                }
            }
        }
    }
    if program.project.is_library(run.module) {
        worlds.par_extend(optional.par_iter().filter_map(|id| search.left_null(module.decl(*id))));
    }
    (worlds, unchecked)
}

impl<'a> Search<'_, 'a> {
    /// Looks for one, after the module has had some `earlier` trials.
    fn witness(&self, suspect: &Suspect<'a>, earlier: usize) -> Outcome<'a> {
        let module = self.board.module;
        let mut switches = self.board.deciding(&suspect.deciding);
        if suspect.takes_empty {
            let emptied = self.emptied(suspect);
            switches.retain(|it| emptied.iter().all(|empty| empty.input != it.input));
            switches.splice(..0, emptied);
        }
        let is_cut_short =
            switches.drain(switches.len().min(Limit::WitnessSwitches.value())..).len() > 0;
        let read = suspect
            .deciding
            .iter()
            .chain([&(suspect.decl, suspect.expr)])
            .flat_map(|(decl, expr)| module.uses_within(*decl, expr.span))
            .map(|it| it.target)
            .collect::<Vec<_>>();
        let mut needed = module.upstream(read);
        needed.push(suspect.decl);
        let is_hit = |fault: &Fault| {
            fault.expr.is(suspect.expr)
                && (suspect.takes_empty
                    || fault.operands.first().is_some_and(|it| is_empty(&it.value)))
        };
        let mut trials = 0;
        for choice in choices(&switches).into_iter().filter(|_| !switches.is_empty()) {
            trials += 1;
            if let Err(limit) = Limit::WitnessRuns.admit(earlier + trials) {
                return Outcome { trials, found: Err(Some(limit)) };
            }
            let settings: Vec<_> = switches
                .iter()
                .zip(choice)
                .map(|(switch, at)| (switch.input, &switch.positions[at]))
                .collect();
            let fails = |settings: &[_]| self.evaluate(settings, Some(&needed), is_hit).is_some();
            if fails(&settings) {
                // Only the switches that matter are named.
                let mut kept = settings.clone();
                for (input, _) in settings {
                    let fewer: Vec<_> = kept.iter().copied().filter(|it| it.0 != input).collect();
                    kept = if fails(&fewer) { fewer } else { kept };
                }
                return Outcome { trials, found: self.evaluate(&kept, None, is_hit).ok_or(None) };
            }
        }
        Outcome { trials, found: Err(is_cut_short.then_some(Limit::WitnessSwitches)) }
    }

    /// The variables behind a suspect, each left at an empty default or else made empty.
    fn emptied(&self, suspect: &Suspect<'a>) -> Vec<Switch<'a>> {
        let module = self.board.module;
        let read = module
            .upstream(module.uses_within(suspect.decl, suspect.expr.span).map(|it| it.target));
        let is_expansion = suspect.expr.as_call().is_some_and(|it| it.expands);
        let switch = |decl: &Decl| {
            let open = self.board.analysis.value_of(decl.id);
            let emptied = match open.ty().kind() {
                Some(Kind::Elements) => Some(Value::tuple([])),
                Some(Kind::Keyed) | None => Some(Value::object(Fields::default()))
                    .filter(|_| !matches!(open.ty(), Type::Object(_))),
                Some(Kind::Primitive) => None,
            };
            let value = if is_expansion {
                emptied
            } else {
                self.board.default_of(decl).filter(|it| is_empty(it)).cloned()
            }?;
            let description =
                format!("`{}` is {}", decl.address, if value.is_null() { "null" } else { "empty" });
            Some(Switch {
                input: Input::Decl(decl.id, None),
                positions: vec![Position { value, description, is_default: false }],
            })
        };
        read.into_iter()
            .map(|id| module.decl(id))
            .filter(|it| it.kind() == DeclKind::Variable)
            .filter_map(switch)
            .collect()
    }

    /// What fails, whatever else is set, if a variable that may stay null does.
    fn left_null(&self, decl: &Decl) -> Option<World<'a>> {
        let position = Position {
            value: self.board.default_of(decl)?.clone(),
            description: format!("`{}` is left null", decl.address),
            is_default: false,
        };

        self.evaluate(&[(Input::Decl(decl.id, None), &position)], None, |fault| {
            fault.is_about_null()
        })
    }

    /// The world with these settings, if it has a wanted fault and no check turns it down.
    fn evaluate(
        &self,
        settings: &[(Input, &Position)],
        only: Option<&[DeclId]>,
        is_wanted: impl Fn(&Fault) -> bool,
    ) -> Option<World<'a>> {
        let mut bindings = Bindings::default();
        for (input, position) in settings {
            self.board.set(&mut bindings, *input, &position.value);
        }
        let mut faults = self
            .board
            .program
            .run(&Run {
                bindings: &bindings,
                baseline: Some(&self.board.analysis.baseline),
                only,
                enters_calls: false,
                heeds: Event::Decisive,
                ..*self.run
            })
            .faults;
        if faults.iter().any(Fault::turns_inputs_down) {
            return None;
        }
        faults.retain(|it| {
            it.reach == Reach::Always
                && it.caught_by.is_none()
                && it.context.callers.is_empty()
                && is_wanted(it)
        });
        let flip = |(input, position): &(Input, &Position)| Flip {
            span: if let Input::Decl(id, _) = input {
                Some(self.board.module.decl(*id).span)
            } else {
                None
            },
            description: position.description.clone(),
            is_choice: !position.is_default && position.value.is_known(),
        };
        let flips: Vec<_> =
            settings.iter().map(flip).filter(|flip| !flip.description.is_empty()).collect();
        if faults.is_empty() || (only.is_none() && flips.is_empty()) {
            return None;
        }
        let setup = Setup {
            basis: Basis::Witness,
            doubt: Some(Doubt::OnlyWithSwitches),
            flips,
            ..Setup::default()
        };
        Some(World { setup, faults, sightings: Vec::new() })
    }
}

/// A position for each switch: the usual ones first, then those with ever more of them moved.
fn choices(switches: &[Switch]) -> Vec<Vec<usize>> {
    let mut all = vec![vec![0; switches.len()]];
    let mut level = 0..1;
    for _ in 0..MAX_FLIPS {
        for from in level.clone() {
            let first_free = all[from].iter().rposition(|at| *at > 0).map_or(0, |moved| moved + 1);
            for (moved, switch) in switches.iter().enumerate().skip(first_free) {
                for position in 1..switch.positions.len() {
                    let mut choice = all[from].clone();
                    choice[moved] = position;
                    all.push(choice);
                }
            }
        }
        level = level.end..all.len();
    }
    all
}
