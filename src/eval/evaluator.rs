//! The state of one run, and the work that it may still do.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::context::Step;
use super::sharing::Calls;
use super::{Baseline, Event, Fault, Focus, Lender, Observer, Program, Reach, Record, Sighting};
use crate::diag::{Reason, Unchecked};
use crate::limits::Limit;
use crate::model::{DeclId, Module, ModuleId, Site};
use crate::source::{Name, Span, Tracked};
use crate::syntax::{Expr, ExprId};
use crate::value::{Truth, Value};

/// Functions that another tool adds to the language.
pub trait Host {
    /// The file that is being evaluated for, and that so depends on whatever is read.
    fn reader(&self) -> &Path;

    /// `None` for a function that is not the tool's. It may fail for want of a file.
    fn call(&self, name: &str, args: &[Value]) -> Option<Result<Value, PathBuf>>;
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
    pub(super) heeds: Event,
    pub(super) focus: Option<&'r Focus>,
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
    pub(super) fails: Truth,
    pub(super) steps: usize,
    step_limit: usize,
    /// Whether it is on record that the run has used up its steps.
    has_run_out: bool,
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
            heeds: Event::Noted,
            focus: None,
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
}
