//! Evaluates a whole module, and the modules that it calls.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::evaluator::Frame;
use super::{
    Bindings, Evaluation, Evaluator, Fault, FaultKind, Operand, Program, Reach, Record, resources,
};
use crate::limits::Limit;
use crate::model::{Decl, DeclId, DeclKind, Form, ModuleId, Place, Site};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Facts, Fields, Marks, OriginKind, Type, Value};

/// One evaluation of a module.
pub struct Run<'r> {
    pub module: ModuleId,
    pub bindings: &'r Bindings,
    pub working_dir: Option<&'r Path>,
    /// The values with open inputs, which stand wherever the bindings make no difference.
    /// Without them the run evaluates everything, and records each expression's value.
    pub baseline: Option<&'r [Option<Value>]>,
    /// Limits the run to these declarations.
    pub only: Option<&'r [DeclId]>,
    /// Whether called modules are evaluated too.
    pub enters_calls: bool,
}

impl<'r> Run<'r> {
    /// Evaluates everything, called modules included.
    pub fn whole(module: ModuleId, bindings: &'r Bindings, working_dir: Option<&'r Path>) -> Self {
        Self { module, bindings, working_dir, baseline: None, only: None, enters_calls: true }
    }
}

impl<'a> Program<'a> {
    pub fn run(&self, run: &Run) -> Evaluation<'a> {
        let Evaluator { frame: Frame { values, record, .. }, found, .. } = self.start(run);
        Evaluation { values, record: record.unwrap_or_default(), ..found }
    }

    /// Evaluates `expr`, which is no part of a module, as if it stood in that of `run`.
    pub fn evaluate_in(&self, run: Option<&Run>, expr: &'a Expr) -> (Value, Vec<Fault<'a>>) {
        let mut evaluator = run.map_or_else(|| Evaluator::new(self), |run| self.start(run));
        evaluator.frame.decl = None;
        (evaluator.evaluate(expr), evaluator.take_faults())
    }

    fn start<'r>(&'r self, run: &Run<'r>) -> Evaluator<'a, 'r> {
        let mut evaluator = Evaluator::new(self);
        evaluator.working_dir = run.working_dir;
        evaluator.enters_calls = run.enters_calls;
        evaluator.workspace.clone_from(&run.bindings.workspace);
        evaluator.frame.record = run.baseline.is_none().then(Record::default);
        evaluator.evaluate_module(run);
        let callers = self.project.callers(run.module);
        if run.baseline.is_none()
            && !callers.is_empty()
            && callers.iter().all(|it| self.project.decl(*it).repetition().is_some())
        {
            let mut faults = evaluator.take_faults();
            faults
                .iter_mut()
                .for_each(|fault| fault.needs_instance = !evaluator.shows_in_validate(fault));
            evaluator.found.faults = faults;
        }
        evaluator
    }
}

impl<'a> Evaluator<'a, '_> {
    fn evaluate_module(&mut self, run: &Run) {
        let module = self.program.project.module(run.module);
        self.frame.module = Some(run.module);
        self.frame.values =
            run.baseline.map_or_else(|| vec![None; module.decls.len()], <[_]>::to_vec);
        let mut wanted = vec![run.only.is_none(); module.decls.len()];
        for id in run.only.unwrap_or_default() {
            wanted[id.index()] = true;
        }
        let is_all_new = run.baseline.is_none() || run.bindings.workspace.is_some();
        let mut changed = vec![false; module.decls.len()];
        for decl in module.evaluation_order() {
            let (at, bound) = (decl.id.index(), run.bindings.variables.get(&decl.id));
            let reads_change = || {
                module.uses(decl.id).iter().any(|it| it.is_dependency && changed[it.target.index()])
            };
            if bound.is_none() && !(wanted[at] && (is_all_new || reads_change())) {
                continue;
            }
            self.frame.decl = Some(decl.id);
            self.frame.values[at] = Some(bound.cloned().unwrap_or_else(|| self.declaration(decl)));
            if decl.kind() == DeclKind::Variable && !self.validate(decl) {
                self.frame.values[at] = Some(Value::failed(Type::Top));
            }
            // Most resources look the same to their readers whatever their arguments are.
            let before = run.baseline.filter(|_| !is_all_new).and_then(|it| it[at].as_ref());
            changed[at] =
                before.zip(self.frame.values[at].as_ref()).is_none_or(|(a, b)| !a.is_identical(b));
        }
    }

    fn declaration(&mut self, decl: &Decl<'a>) -> Value {
        let block = match decl.form {
            Form::Local(local) => return self.evaluate(&local.value),
            Form::Block(block) => block,
            Form::Broken | Form::Generated => return Value::anything(),
        };
        let place = Place::of(decl.kind());
        match place {
            Place::Variable => self
                .site()
                .and_then(|it| self.program.variable(it))
                .map_or_else(Value::anything, |it| it.open.clone()),
            Place::Foreign | Place::Removed => Value::anything(),
            Place::ModuleCall => {
                self.expand_instances(decl, &mut |this, is_live| this.call_module(decl, is_live))
            }
            Place::Output => {
                let value = self
                    .body(&mut vec![block], place)
                    .pop()
                    .map_or_else(Value::anything, |it| it.1);
                let constraint =
                    decl.value("type").and_then(|ty| self.constraint(ty, &mut Vec::new()).ok());
                constraint.map_or(value.clone(), |it| {
                    value.convert(&it).unwrap_or_else(|_| Value::failed(Type::Top))
                })
            }
            _ => self.expand_instances(decl, &mut |this, _| {
                resources::instance(decl, &this.body(&mut vec![block], place))
            }),
        }
    }

    /// The outputs of one instance of a call.
    fn call_module(&mut self, call: &Decl<'a>, is_live: bool) -> Value {
        let arguments: Vec<_> = call
            .arguments()
            .map(|it| (it.name(), Operand { expr: &it.value, value: self.evaluate(&it.value) }))
            .collect();
        let Some((site, callee)) =
            self.site().and_then(|site| Some((site, self.program.project.exact_callee(site)?)))
        else {
            let hidden: Marks =
                arguments.iter().map(|it| it.1.value.deep_marks() & Marks::HIDDEN).collect();
            return Value::some(Type::Mapping)
                .marked(hidden)
                .made_at(call.span, OriginKind::Outputs);
        };
        let bindings = self.bind_arguments(callee, &arguments);
        let used = self.specialisations.entry(callee).or_default();
        *used += usize::from(is_live);
        let used = *used;
        let is_entered = self.enters_calls
            && !self.is_spent()
            && self.admits(Limit::CallDepth, self.callers.len() + 1, call.span);
        let outputs = if !is_entered {
            Value::some(Type::Mapping).marked(Marks::HIDDEN)
        } else if is_live && self.admits(Limit::ModuleCalls, used, call.span) {
            self.outputs(site, callee, &bindings)
        } else if let Some(outputs) = self.open_outputs.get(&callee) {
            outputs.clone()
        } else {
            let outputs = self.trial(|this| this.outputs(site, callee, &Bindings::default())).value;
            self.open_outputs.entry(callee).or_insert(outputs).clone()
        };
        outputs.made_at(call.span, OriginKind::Outputs)
    }

    fn bind_arguments(&mut self, callee: ModuleId, arguments: &[(&str, Operand<'a>)]) -> Bindings {
        let mut bindings = Bindings::default();
        let program = self.program;
        let by_name: FxHashMap<_, _> = arguments.iter().rev().map(|it| (it.0, it)).collect();
        for decl in
            program.project.module(callee).all(DeclKind::Variable).filter(|it| it.is_readable())
        {
            let site = Site { module: callee, decl: decl.id };
            let Some(variable) = program.variable(site) else { continue };
            let argument = by_name.get(decl.name()).copied();
            if let Some((_, argument)) = argument {
                self.check_empty_arm(site, argument);
            }
            let value = match argument {
                None => variable.default.clone(),
                Some((_, argument)) => {
                    Some(variable.take(&argument.value).unwrap_or_else(|mismatch| {
                        let reach = if mismatch.as_ref().is_none_or(|it| it.certain) {
                            Reach::Always
                        } else {
                            Reach::Maybe
                        };
                        self.fail_with(
                            reach,
                            argument.expr,
                            FaultKind::ModuleArgument { variable: site, mismatch },
                            vec![argument.clone()],
                        )
                    }))
                }
            };
            bindings.variables.extend(value.map(|value| (decl.id, value)));
        }
        bindings
    }

    /// In `condition ? object : {}`, joining the arms would hide that one lacks what is required.
    fn check_empty_arm(&mut self, variable: Site, argument: &Operand<'a>) {
        let (ExprKind::Conditional(parts), Some(_)) = (&argument.expr.kind, argument.value.facts())
        else {
            return;
        };
        let Some(arm) = parts[1..].iter().find(|it| it.as_object().is_some_and(<[_]>::is_empty))
        else {
            return;
        };
        let empty = Value::object(Fields::default());
        if let Some(Err(mismatch)) = self.program.variable(variable).map(|it| it.take(&empty)) {
            let kind = FaultKind::ModuleArgument { variable, mismatch };
            self.guarded(Reach::Maybe, &parts[0], |this| {
                this.fail(arm, kind, vec![Operand::new(arm, &empty)])
            });
        }
    }

    fn outputs(&mut self, call: Site, callee: ModuleId, bindings: &Bindings) -> Value {
        let caller = std::mem::take(&mut self.frame);
        self.callers.push(call);
        self.evaluate_module(&Run::whole(callee, bindings, None));
        self.callers.pop();
        let values = std::mem::replace(&mut self.frame, caller).values;
        let module = self.program.project.module(callee);
        let outputs = module.all(DeclKind::Output).map(|output| {
            // A failure is the callee's, and leaves the other outputs of use.
            let value = values[output.id.index()]
                .clone()
                .filter(|it| !it.is_failed())
                .unwrap_or_else(Value::anything);
            let marks =
                if output.flag("sensitive") == Some(true) { Marks::SECRET } else { Marks::empty() };
            (output.name().into(), value.marked(marks))
        });
        let fields = outputs.collect();
        if module.is_partial {
            Value::unknown(Type::Mapping, Facts { fields, ..Facts::never_null() })
        } else {
            Value::object(fields)
        }
    }
}
