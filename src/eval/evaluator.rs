//! The state of one run, and the bookkeeping of failures.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::context::Step;
use super::sharing::Calls;
use super::{
    Baseline, Context, Fault, FaultKind, Guard, Lender, Observer, Operand, Program, Reach,
    Sighting, SightingKind,
};
use crate::diag::{Reason, Unchecked};
use crate::limits::Limit;
use crate::model::{DeclId, Module, ModuleId, Site};
use crate::source::{Name, Span, Tracked};
use crate::syntax::{Expr, ExprId};
use crate::value::{Truth, Type, Value};

/// Joining larger values at every iteration would cost more than the evaluation.
const MAX_RECORDED_JOIN: usize = 200;

/// Functions that another tool adds to the language.
pub trait Host {
    /// The file that is being evaluated for, and that so depends on whatever is read.
    fn reader(&self) -> &Path;

    /// `None` for a function that is not the tool's. It may fail for want of a file.
    fn call(&self, name: &str, args: &[Value]) -> Option<Result<Value, PathBuf>>;
}

/// For each expression of a module, what covers all the values that it had without failing.
#[derive(Default)]
pub struct Record(FxHashMap<ExprId, Value>);

impl Record {
    pub fn get(&self, expr: &Expr) -> Option<&Value> {
        self.0.get(&expr.id())
    }

    pub(super) fn add(&mut self, expr: &Expr, value: &Value) {
        let widen = |seen: &mut Value| {
            if seen.is_same_node(value) || seen.size().max(value.size()) <= MAX_RECORDED_JOIN {
                *seen = seen.join(value);
            } else {
                let marks = (seen.deep_marks() | value.deep_marks()).possible();
                *seen =
                    Value::opaque(seen.ty().outline().join(&value.ty().outline())).marked(marks);
            }
        };
        self.0.entry(expr.id()).and_modify(widen).or_insert_with(|| value.clone());
    }
}

/// All that a run found out.
#[derive(Default)]
pub struct Evaluation<'a> {
    pub declarations: Baseline,
    pub faults: Vec<Fault<'a>>,
    pub sightings: Vec<Sighting<'a>>,
    pub record: Record,
    pub unchecked: Vec<Unchecked>,
    pub steps: usize,
    /// Whether it has gone by code that may not be what is deployed.
    pub has_borrowed: bool,
}

/// What names mean in the module that is being evaluated.
#[derive(Default)]
pub(super) struct Frame<'a> {
    pub module: Option<ModuleId>,
    pub decl: Option<DeclId>,
    /// The key of the instance of `decl`.
    pub key: Option<Value>,
    pub values: Vec<Option<Value>>,
    /// Loop symbols, iterators and built-in objects, outermost first.
    pub symbols: Vec<(&'a str, Value)>,
    pub iteration: Option<(Name, Value)>,
    pub record: Option<Record>,
}

pub struct Evaluator<'a, 'r> {
    pub(super) program: &'r Program<'a>,
    pub(super) host: Option<&'r dyn Host>,
    pub(super) lender: Option<&'r dyn Lender>,
    pub(super) frame: Frame<'a>,
    /// The module of the run, whose roots decide the versions of providers.
    pub(super) top: Option<ModuleId>,
    pub(super) callers: Vec<Step>,
    pub(super) observer: Option<Observer<'r, 'a>>,
    /// How many instances the observer has made something of.
    pub(super) observed: usize,
    /// Whether the current instance exists. `None` if it is evaluated only as validation does that.
    pub(super) presence: Option<Reach>,
    /// The last evaluation of each module that is called.
    pub(super) last_calls: FxHashMap<(ModuleId, Option<Span>), Arc<Baseline>>,
    /// What the run's baseline, and then the run itself, has made of each call.
    pub(super) earlier_calls: Option<&'r Calls>,
    pub(super) own_calls: Calls,
    /// The `depends_on` of a call that puts off the data sources in it until apply.
    pub(super) deferral: Option<Span>,
    pub(super) enters_calls: bool,
    pub(super) reads_arguments: bool,
    pub(super) template_calls: Vec<&'a Expr>,
    /// Where Terraform runs, if that is known.
    pub(super) working_dir: Option<&'r Path>,
    pub(super) workspace: Option<Value>,
    pub(super) assumed: &'r [(DeclId, ExprId, Value)],
    pub(super) specialisations: FxHashMap<ModuleId, usize>,
    pub(super) open_outputs: FxHashMap<ModuleId, Value>,
    /// The last collection that a provider had no objection to, for each argument.
    pub(super) accepted: FxHashMap<ExprId, Value>,
    pub(super) found: Evaluation<'a>,
    /// Whether the expression so far fails, as `try` would see it.
    fails: Truth,
    pub(super) steps: usize,
    step_limit: usize,
    /// Whether it is on record that the run has used up its steps.
    has_run_out: bool,
}

/// An evaluation whose failures have not yet been judged to count.
pub(super) struct Trial<'a, T = Value> {
    pub value: T,
    pub fails: Truth,
    pub faults: Vec<Fault<'a>>,
    sightings: Vec<Sighting<'a>>,
    unchecked: Vec<Unchecked>,
}

impl<'a, 'r> Evaluator<'a, 'r> {
    /// An evaluator outside any module.
    pub fn new(program: &'r Program<'a>) -> Self {
        Self {
            program,
            host: None,
            lender: None,
            frame: Frame::default(),
            top: None,
            callers: Vec::new(),
            observer: None,
            observed: 0,
            presence: Some(Reach::Always),
            last_calls: FxHashMap::default(),
            earlier_calls: None,
            own_calls: Calls::default(),
            enters_calls: false,
            reads_arguments: false,
            template_calls: Vec::new(),
            working_dir: None,
            workspace: None,
            assumed: &[],
            deferral: None,
            specialisations: FxHashMap::default(),
            open_outputs: FxHashMap::default(),
            accepted: FxHashMap::default(),
            found: Evaluation::default(),
            fails: Truth::No,
            steps: 0,
            step_limit: 0,
            has_run_out: false,
        }
    }

    /// An evaluator for another tool's files, with relative paths starting at `dir`.
    pub fn hosted(program: &'r Program<'a>, host: &'r dyn Host, dir: &'r Path) -> Self {
        Self { host: Some(host), working_dir: Some(dir), ..Self::new(program) }
    }

    /// Goes on from one that has taken `steps`, within the same budget.
    pub fn after(program: &'r Program<'a>, steps: usize) -> Self {
        Self { steps, ..Self::new(program) }
    }

    pub fn bind(&mut self, name: &'a str, value: Value) {
        self.frame.symbols.push((name, value));
    }

    pub fn take_faults(&mut self) -> Vec<Fault<'a>> {
        std::mem::take(&mut self.found.faults)
    }

    /// Evaluates a whole argument, with a budget of its own.
    pub fn evaluate(&mut self, expr: &'a Expr) -> Value {
        let budget = self.program.budget;
        self.step_limit = (self.steps + budget.steps_per_attribute).min(budget.steps_per_run);
        if self.program.is_cancelled.load(std::sync::atomic::Ordering::Relaxed) {
            self.step_limit = 0;
        }
        let value = self.eval(expr);
        if self.steps > self.step_limit && !self.has_run_out {
            if self.is_spent() {
                self.exceed_run(expr.span);
            } else {
                self.exceed(Limit::ArgumentSteps, expr.span);
            }
        }
        value
    }

    /// Records that the run has used up its steps, unless that is on record.
    pub(super) fn exceed_run(&mut self, span: Span) {
        if !std::mem::replace(&mut self.has_run_out, true) {
            self.exceed(Limit::RunSteps, span);
        }
    }

    /// Records that the code at `span` is not evaluated in full.
    pub(super) fn exceed(&mut self, limit: Limit, span: Span) {
        let record = Reason::from(limit).at(span);
        if self.found.unchecked.last() != Some(&record) {
            self.found.unchecked.push(record);
        }
    }

    /// Whether `amount` is within `limit`. If not, that is recorded.
    pub(super) fn admits(&mut self, limit: Limit, amount: usize, span: Span) -> bool {
        self.program.budget.admit(limit, amount).map_err(|limit| self.exceed(limit, span)).is_ok()
    }

    /// Whether `amount` passes may be made one by one. Even an empty one takes a step.
    pub(super) fn unrolls(&mut self, limit: Limit, amount: usize, span: Span) -> bool {
        let is_admitted = !self.is_spent() && self.admits(limit, amount, span);
        self.steps += if is_admitted { amount } else { 0 };
        is_admitted
    }

    /// Counts work, and says whether the budget allows it.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_add(steps);
        self.steps <= self.step_limit
    }

    /// Whether it starts from a baseline, whose run has held the plain literals against the providers.
    pub(super) fn is_repeat(&self) -> bool {
        self.earlier_calls.is_some()
    }

    pub(super) fn is_spent(&self) -> bool {
        self.steps >= self.program.budget.steps_per_run
    }

    pub(super) fn module(&self) -> Option<&'a Module<'a>> {
        self.frame.module.map(|id| self.program.project.module(id))
    }

    /// The files, as whoever is being evaluated sees them.
    pub(super) fn files(&self) -> Tracked<'r, 'a> {
        let project = self.program.project;
        let reader = self.host.map(Host::reader).or_else(|| Some(&*self.module()?.dir));
        project.resolver.files(reader.unwrap_or(&project.root))
    }

    pub(super) fn site(&self) -> Option<Site> {
        Some(Site { module: self.frame.module?, decl: self.frame.decl? })
    }

    pub(super) fn symbol(&self, name: &str) -> Option<&Value> {
        self.frame.symbols.iter().rev().find(|it| it.0 == name).map(|it| &it.1)
    }

    /// Runs `body` with more symbols in scope.
    pub(super) fn with_symbols<T>(
        &mut self,
        symbols: impl IntoIterator<Item = (&'a str, Value)>,
        iteration: Option<(Name, Value)>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.frame.symbols.len();
        let iteration = iteration.or_else(|| self.frame.iteration.clone());
        let outer_iteration = std::mem::replace(&mut self.frame.iteration, iteration);
        self.frame.symbols.extend(symbols);
        let result = body(self);
        self.frame.symbols.truncate(outer);
        self.frame.iteration = outer_iteration;
        result
    }

    pub(super) fn context(&self) -> Context<'a> {
        Context {
            site: self.site(),
            key: self.frame.key.clone(),
            callers: self.callers.clone(),
            template_call: self.template_calls.first().copied(),
            guards: Vec::new(),
            iteration: self.frame.iteration.clone(),
        }
    }

    /// Notes that the current operation may fail for some of the values that it could be given.
    pub(super) fn doubt(&mut self) {
        self.fails = self.fails.max(Truth::Maybe);
    }

    /// An unknown result of an operation that may also fail.
    pub(super) fn give_up(&mut self, ty: Type) -> Value {
        self.doubt();
        Value::opaque(ty)
    }

    /// Records a failure, and returns the value that stands for it.
    pub(super) fn fail(
        &mut self,
        expr: &'a Expr,
        kind: FaultKind<'a>,
        operands: Vec<Operand<'a>>,
    ) -> Value {
        self.fail_with(Reach::Always, expr, kind, operands)
    }

    pub(super) fn fail_with(
        &mut self,
        reach: Reach,
        expr: &'a Expr,
        kind: FaultKind<'a>,
        operands: Vec<Operand<'a>>,
    ) -> Value {
        self.note_fault(reach, expr, kind, operands);
        if reach == Reach::Maybe {
            return self.give_up(Type::Top);
        }
        self.fails = Truth::Yes;
        Value::failed(Type::Dynamic)
    }

    /// Records a failure that leaves evaluation as it is.
    pub(super) fn note_fault(
        &mut self,
        reach: Reach,
        expr: &'a Expr,
        kind: FaultKind<'a>,
        operands: Vec<Operand<'a>>,
    ) {
        self.found.faults.push(Fault {
            kind,
            expr,
            operands,
            reach,
            needs_instance: false,
            caught_by: None,
            context: self.context(),
        });
    }

    pub(super) fn sight(&mut self, expr: &'a Expr, kind: SightingKind<'a>) {
        self.found.sightings.push(Sighting {
            kind,
            expr,
            reach: Reach::Always,
            context: self.context(),
        });
    }

    /// Runs `body` and holds back what it found. Dropping the trial treats it as dead code.
    pub(super) fn trial<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> Trial<'a, T> {
        let (faults, sightings) = (self.found.faults.len(), self.found.sightings.len());
        let unchecked = self.found.unchecked.len();
        let outer = std::mem::take(&mut self.fails);
        let value = body(self);
        Trial {
            value,
            fails: std::mem::replace(&mut self.fails, outer),
            faults: self.found.faults.split_off(faults),
            sightings: self.found.sightings.split_off(sightings),
            unchecked: self.found.unchecked.split_off(unchecked),
        }
    }

    /// Lets a trial count, as code that `guard` runs always or maybe.
    pub(super) fn commit<T>(
        &mut self,
        mut trial: Trial<'a, T>,
        reach: Reach,
        guard: Option<Guard<'a>>,
    ) -> T {
        let depth = self.callers.len();
        for fault in &mut trial.faults {
            fault.reach = fault.reach.min(reach);
            if fault.context.callers.len() == depth {
                fault.context.guards.extend(guard);
            }
        }
        for sighting in &mut trial.sightings {
            sighting.reach = sighting.reach.min(reach);
        }
        let limit = if reach == Reach::Always { Truth::Yes } else { Truth::Maybe };
        self.fails = self.fails.max(trial.fails.min(limit));
        self.found.faults.append(&mut trial.faults);
        self.found.sightings.append(&mut trial.sightings);
        self.found.unchecked.append(&mut trial.unchecked);
        trial.value
    }

    /// Runs `body` as code that `guard` runs always or maybe.
    pub(super) fn guarded<T>(
        &mut self,
        reach: Reach,
        guard: Guard<'a>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let trial = self.trial(body);
        self.commit(trial, reach, Some(guard))
    }

    /// Lets a trial count as code that may not run, except for what validation reports anyway.
    pub(super) fn commit_unless_validated<T>(
        &mut self,
        mut trial: Trial<'a, T>,
        guard: Guard<'a>,
    ) -> T {
        let validated = self.take_validated(&mut trial);
        self.found.faults.extend(validated);
        self.commit(trial, Reach::Maybe, Some(guard))
    }

    pub(super) fn take_validated<T>(&self, trial: &mut Trial<'a, T>) -> Vec<Fault<'a>> {
        trial
            .faults
            .extract_if(.., |it| it.reach == Reach::Always && self.shows_in_validate(it))
            .collect()
    }
}
