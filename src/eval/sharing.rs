//! How an evaluation of a module spares the work that an earlier one has done.
//!
//! It starts from the earlier values, and evaluates a declaration again only if what that reads has
//! changed, or if something was found in it. Each finding so has labels of its own.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::language::DeclKind;
use crate::model::{Decl, Module, Site};
use crate::source::Span;
use crate::value::{Change, Fields, Marks, Value};

/// What one evaluation made of each declaration of a module, by its index.
#[derive(Default)]
pub struct Baseline {
    pub values: Vec<Option<Value>>,
    /// Whether a failure, a sighting or a limit came up in it, or the observer took note of it.
    pub(super) is_eventful: Vec<bool>,
    /// Whether any variable had a value, and was not left open.
    pub(super) is_particular: bool,
    /// The same for the modules that a run has entered, unless this is one of those.
    pub(super) calls: Calls,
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
        self.is_eventful.fill(false);
        self
    }
}

/// How far each declaration of a module has moved from a baseline.
pub(super) struct Changes(Vec<Change>);

impl Changes {
    pub fn none(module: &Module) -> Self {
        Self(vec![Change::None; module.decls.len()])
    }

    pub fn note(&mut self, decl: &Decl, before: Option<&Value>, now: &Value) {
        self.0[decl.id.index()] = before.map_or(Change::Content, |before| now.change_from(before));
    }

    /// Whether `decl`, or anything that it reads, has changed enough to matter to it.
    pub fn reach(&self, module: &Module, decl: &Decl) -> bool {
        // Only a value that is passed on takes its places along.
        let passes_on = match decl.kind() {
            DeclKind::Local | DeclKind::Output | DeclKind::Module => true,
            _ => decl.passes_arguments_on(),
        };
        let least = if passes_on { Change::Places } else { Change::Content };
        let read = module.uses(decl.id).iter().filter(|read| read.is_dependency);
        read.map(|read| read.target).chain([decl.id]).any(|id| self.0[id.index()] >= least)
    }
}
