use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::stage::Stage;
use super::{Bindings, Budget, Run, Variable};
use crate::language::DeclKind;
use crate::language::functions::Folded;
use crate::model::{Decl, DeclId, ModuleId, Project, Site};
use crate::source::{Masked, Name, Redactions, Span};
use crate::syntax::Expr;
use crate::value::{Facts, Fields, Marks, OriginKind, Value};

/// A project, with what all evaluations of it share.
pub struct Program<'a> {
    pub project: &'a Project<'a>,
    /// What is written there gives values that are never printed.
    pub redactions: Redactions,
    pub budget: Budget,
    /// The functions whose calls are kept as sightings.
    pub(super) watched: Vec<&'static str>,
    /// Once another thread sets it, no further work is allowed.
    pub is_cancelled: Arc<AtomicBool>,
    modules: Vec<Shared<'a>>,
    /// What each function has made of each text: data files are decoded in many places and worlds.
    decoded: Mutex<FxHashMap<(Name, Name), Value>>,
}

#[derive(Default)]
struct Shared<'a> {
    variables: OnceLock<FxHashMap<DeclId, Variable<'a>>>,
    stages: OnceLock<Vec<Stage>>,
    output_types: OnceLock<Fields<Value>>,
}

impl<'a> Program<'a> {
    pub fn new(
        project: &'a Project<'a>,
        redactions: Redactions,
        budget: Budget,
        watched: Vec<&'static str>,
    ) -> Self {
        Self {
            project,
            redactions,
            budget,
            watched,
            is_cancelled: Arc::default(),
            decoded: Mutex::default(),
            modules: project.module_ids().map(|_| Shared::default()).collect(),
        }
    }

    /// The text at `span`, as it may be shown.
    pub fn quote(&self, span: Span) -> Masked {
        self.redactions.mask(self.project.sources(), span)
    }

    /// Whether `value` must not be shown, for what it derives from or for where it is written.
    pub fn is_secret(&self, value: &Value) -> bool {
        value.marks().contains(Marks::HIDDEN)
            || value.origin().is_some_and(|origin| self.redactions.hide(origin.span))
    }

    pub fn variable(&self, site: Site) -> Option<&Variable<'a>> {
        let variables = self.modules[site.module.0].variables.get_or_init(|| {
            let declared = self.project.module(site.module).all(DeclKind::Variable);
            declared.map(|decl| (decl.id, Variable::read(self, decl))).collect()
        });
        variables.get(&site.decl)
    }

    pub(super) fn decode_once(
        &self,
        call: &Expr,
        text: &Name,
        decode: impl FnOnce() -> Folded,
    ) -> Folded {
        let lock = || self.decoded.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (
            call.as_call().map(|call| call.function.name.clone()).unwrap_or_default(),
            text.clone(),
        );
        let known = lock().get(&key).cloned();
        let value = known
            .map_or_else(|| decode().inspect(|value| _ = lock().insert(key, value.clone())), Ok)?;
        Ok(value.made_at(call.span, OriginKind::Expression))
    }

    /// What other stacks can count on of a root's outputs: their types, and none of their values.
    pub fn output_types(&self, id: ModuleId) -> &Fields<Value> {
        self.modules[id.0].output_types.get_or_init(|| {
            let module = self.project.module(id);
            let needed = module.upstream(module.all(DeclKind::Output).map(|output| output.id));
            let run = self
                .run(&Run { only: Some(&needed), ..Run::whole(id, &Bindings::default(), None) });
            let typed = |output: &Decl| {
                let value = run.declarations.values[output.id.index()]
                    .as_ref()
                    .filter(|value| !value.is_failed() && !value.is_null());
                let value = value.map_or_else(Value::anything, |value| {
                    Value::unknown(value.ty().clone(), Facts::default())
                });
                (output.name().into(), value.made_at(output.span, OriginKind::Input))
            };
            module.all(DeclKind::Output).map(typed).collect()
        })
    }

    pub(super) fn stages(&self, id: ModuleId) -> &[Stage] {
        self.modules[id.0].stages.get_or_init(|| Stage::of_module(self.project.module(id)))
    }
}
