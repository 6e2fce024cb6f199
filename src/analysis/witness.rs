//! Looks for a few settings under which a suspect expression fails, and has the evaluator confirm it.

use super::conditions::Conditions;
use super::switches::{Input, Position, Switch, Switchboard, comparisons, is_empty};
use super::worlds::Flip;
use super::{Analysis, Basis, Setup, World};
use crate::diag::{Doubt, Reason, Unchecked, Verdict};
use crate::eval::{Bindings, Fault, Program, Reach, Run};
use crate::inputs::Inputs;
use crate::language::{DeclKind, Role};
use crate::limits::Limit;
use crate::model::{Decl, DeclId, Scope, Visitor};
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::{Fields, Kind, Type, Value};

/// Switches that a witness may move from their usual position.
const MAX_FLIPS: usize = 2;

struct Suspect<'a> {
    decl: DeclId,
    expr: &'a Expr,
    /// The expressions that decide whether it fails, each with its declaration.
    deciding: Vec<(DeclId, &'a Expr)>,
    /// Whether it is meant to cope with inputs that are left empty.
    takes_empty: bool,
}

struct Search<'s, 'a> {
    board: Switchboard<'s, 'a>,
    run: &'s Run<'s>,
    suspects: Vec<Suspect<'a>>,
    /// Variables that the module tests for null, which shows that they may stay unset.
    optional: Vec<DeclId>,
    runs: usize,
    unchecked: Vec<Unchecked>,
}

pub(super) fn search<'a>(
    program: &Program<'a>,
    inputs: &Inputs<'a>,
    analysis: &Analysis<'a>,
    run: &Run,
) -> (Vec<World<'a>>, Vec<Unchecked>) {
    let module = program.project.module(run.module);
    let board =
        Switchboard { program, inputs, analysis, id: run.module, module, names: Vec::new() };
    let mut search = Search {
        board,
        run,
        suspects: Vec::new(),
        optional: Vec::new(),
        runs: 0,
        unchecked: Vec::new(),
    };
    for decl in &module.decls {
        module.walk(decl, &mut search);
    }
    let is_reported = |expr: &Expr| {
        analysis.worlds.iter().any(|world| {
            world
                .faults
                .iter()
                .any(|it| it.expr.is(expr) && Verdict::reports(&analysis.doubts(world, it)))
        })
    };
    let suspects = std::mem::take(&mut search.suspects);
    let mut worlds: Vec<_> = suspects
        .iter()
        .filter(|it| !is_reported(it.expr))
        .filter_map(|it| search.witness(it))
        .collect();
    if program.project.is_library(run.module) {
        worlds.extend(search.optional.iter().filter_map(|id| search.left_null(module.decl(*id))));
    }
    (worlds, search.unchecked)
}

impl<'a> Visitor<'a> for Search<'_, 'a> {
    fn expression(&mut self, scope: &Scope<'_, 'a>, expr: &'a Expr) {
        let module = self.board.module;
        let declared = |expr| module.named_by(expr);
        let (target, takes_empty) = match &expr.kind {
            _ if scope.role != Role::Value => return,
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => {
                let tested = declared(&sides[0]).filter(|it| {
                    matches!(sides[1].kind, ExprKind::Null)
                        && scope.decl.kind() != DeclKind::Variable
                        && !self.optional.contains(&it.id)
                });
                self.optional.extend(
                    tested
                        .filter(|it| self.board.default_of(it).is_some_and(Value::is_null))
                        .map(|it| it.id),
                );
                return self.board.names.extend(comparisons(module, expr));
            }
            ExprKind::Index(base, _) => (
                declared(
                    base.base()
                        .filter(|_| matches!(base.kind, ExprKind::Splat { .. }))
                        .unwrap_or(base),
                ),
                false,
            ),
            ExprKind::Attr(base, _) => (declared(base).filter(|it| it.enabled().is_some()), false),
            ExprKind::Call(call) => match (call.name(), &*call.args) {
                ("contains", _) => return self.board.names.extend(comparisons(module, expr)),
                ("element", [Expr { kind: ExprKind::Splat { source, .. }, .. }, _]) => {
                    (declared(source), false)
                }
                ("coalesce", [_, .., last])
                    if last.as_text() == Some("") || matches!(last.kind, ExprKind::Null) =>
                {
                    (None, true)
                }
                ("concat" | "setunion", [_]) if call.expands => (None, true),
                _ => return,
            },
            _ => return,
        };
        let target = target.filter(|it| {
            it.enabled().is_some()
                || (it.repetition().is_some()
                    && self.board.analysis.value_of(it.id).length().min == 0)
        });
        if (target.is_none() && !takes_empty) || scope.is_caught() {
            return;
        }
        let reader = Conditions::of_expr(module, scope, expr);
        if target.is_some_and(|it| reader.implies(&Conditions::of_decl(module, it))) {
            return;
        }
        let cause = target
            .and_then(|it| Some((it.id, it.repetition().map(|(_, expr)| expr).or(it.enabled())?)))
            .unwrap_or((scope.decl.id, expr));
        let deciding = std::iter::once(cause)
            .chain(reader.exprs.into_iter().map(|it| (scope.decl.id, it)))
            .collect();
        self.suspects.push(Suspect { decl: scope.decl.id, expr, deciding, takes_empty });
    }
}

impl<'a> Search<'_, 'a> {
    fn witness(&mut self, suspect: &Suspect<'a>) -> Option<World<'a>> {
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
        for choice in choices(&switches).into_iter().filter(|_| !switches.is_empty()) {
            self.runs += 1;
            if let Err(limit) = Limit::WitnessRuns.admit(self.runs) {
                self.unchecked.push(Reason::from(limit).at(suspect.expr.span));
                return None;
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
                return self.evaluate(&kept, None, is_hit);
            }
        }
        if is_cut_short {
            self.unchecked.push(Reason::from(Limit::WitnessSwitches).at(suspect.expr.span));
        }
        None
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
