//! How an evaluation of a module spares the work that an earlier one has done.
//!
//! It starts from the earlier values, and evaluates a declaration again only if what that reads has
//! changed, or if something was found in it. Each finding so has labels of its own.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Fault, Reach};
use crate::language::DeclKind;
use crate::model::{Decl, Module, Site};
use crate::source::Span;
use crate::value::{Change, Fields, Marks, Value};

/// What one evaluation made of each declaration of a module, by its index.
#[derive(Default)]
pub struct Baseline {
    pub values: Vec<Option<Value>>,
    pub(super) events: Vec<Event>,
    /// Whether any variable had a value, and was not left open.
    pub(super) is_particular: bool,
    /// The same for the modules that a run has entered, unless this is one of those.
    pub(super) calls: Calls,
}

/// The most that has come up in the evaluation of a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    None,
    /// A sighting, or the observer has taken note.
    Noted,
    /// A failure that may not be reached.
    Doubtful,
    /// A sure failure, or a limit.
    Decisive,
}

impl Event {
    pub(super) fn of(fault: &Fault) -> Self {
        match fault.reach {
            _ if fault.caught_by.is_some() => Self::None,
            Reach::Maybe => Self::Doubtful,
            Reach::Always => Self::Decisive,
        }
    }
}

/// By the calls that lead to each, and the `depends_on` that puts off its data sources.
pub(super) type Calls = FxHashMap<(Vec<Site>, Option<Span>), Arc<Baseline>>;

impl Baseline {
    pub(super) fn outputs(&self, module: &Module) -> Fields<Value> {
        let output = |output: &Decl| {
            // A failure is the module's own, and leaves the other outputs of use.
            let value = self.values[output.id.index()].clone().filter(|value| !value.is_failed());
            let mut marks = Marks::empty();
            marks.set(Marks::SECRET, output.flag("sensitive") == Some(true));
            marks |= if output.flag("ephemeral") == Some(true) {
                Marks::EPHEMERAL | Marks::HIDDEN
            } else {
                Marks::empty()
            };
            (output.name().into(), value.unwrap_or_else(Value::anything).marked(marks))
        };
        module.all(DeclKind::Output).map(output).collect()
    }

    /// Lets what was found count for all evaluations that start from this one, as it holds for any
    /// inputs.
    #[must_use]
    pub fn settled(mut self) -> Self {
        self.events.fill(Event::None);
        self
    }
}

/// For each declaration of a module, how far it or anything that it reads has moved from a baseline.
pub(super) struct Changes<'m, 'a> {
    module: &'m Module<'a>,
    reaching: Vec<Change>,
}

impl<'m, 'a> Changes<'m, 'a> {
    pub fn none(module: &'m Module<'a>) -> Self {
        Self { module, reaching: vec![Change::None; module.decls.len()] }
    }

    pub fn note(&mut self, decl: &Decl, before: Option<&Value>, now: &Value) {
        let change = before.map_or(Change::Content, |before| now.change_from(before));
        for id in self.module.dependents(decl.id).iter().chain([&decl.id]) {
            let reaching = &mut self.reaching[id.index()];
            *reaching = change.max(*reaching);
        }
    }

    /// Whether that is far enough to matter to `decl`.
    pub fn reach(&self, decl: &Decl) -> bool {
        match self.reaching[decl.id.index()] {
            Change::None => false,
            // Only a value that is passed on takes its places along.
            Change::Places => {
                matches!(decl.kind(), DeclKind::Local | DeclKind::Output | DeclKind::Module)
                    || decl.passes_arguments_on()
            }
            Change::Content => true,
        }
    }
}
