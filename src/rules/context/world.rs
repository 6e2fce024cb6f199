//! What a rule that is made at run time can ask about the world in which an instance is evaluated.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{Draft, Reporter};
use crate::analysis::{Basis, Setup};
use crate::eval::{Context, EvaluatedBlock, Evaluator, Run};
use crate::model::Site;
use crate::source::{FileId, Name, Span};
use crate::value::{Fields, Value};

/// What each rule has made of each `provider` block, in the world of each number.
pub(in crate::rules) type Providers = Mutex<FxHashMap<(usize, Site, Name), Value>>;

/// The steps that each rule has taken, in the world of each number.
pub(in crate::rules) type Steps = Mutex<FxHashMap<(usize, Name), usize>>;

#[derive(Clone, Copy)]
pub(in crate::rules) struct World<'w> {
    pub setup: &'w Setup,
    pub providers: &'w Providers,
    pub steps: &'w Steps,
}

impl<'a> Reporter<'_, 'a> {
    /// Reports at `span`, if the configuration for `governed` has this rule from the file `origin`.
    pub fn report_for(
        &self,
        origin: FileId,
        governed: Span,
        span: Span,
        message: impl Into<String>,
    ) -> Option<Draft<'_>> {
        let chosen =
            (self.checker.options)(self.rule(), governed.file)?.downcast::<FileId>().ok()?;
        let mut finding = (*chosen == origin).then(|| self.report(span, message))?;
        finding.governed = governed.file;
        Some(finding)
    }

    /// Lends an evaluator. A rule has one budget for all the instances of a world.
    pub fn with_evaluator(&self, work: impl FnOnce(&mut Evaluator<'a, '_>)) {
        let Some(World { setup, steps, .. }) = self.world else {
            return work(&mut Evaluator::new(self.program));
        };
        let key = (setup.number, self.rule().name.clone());
        let lock = || steps.lock().unwrap_or_else(PoisonError::into_inner);
        let mut evaluator = Evaluator::after(self.program, lock().get(&key).copied().unwrap_or(0));
        work(&mut evaluator);
        lock().insert(key, evaluator.finish().steps);
    }

    /// What `view` makes of the `provider` block of an instance. It is null if there is none.
    pub fn provider_of(
        &self,
        context: &Context,
        rule: &Name,
        view: &dyn Fn(Site, &EvaluatedBlock<'a>) -> Value,
    ) -> Value {
        let outermost = |site| {
            let top = context.call_sites().next().unwrap_or(site).module;
            Some((top, self.project.outermost_configuration(site, context.call_sites())?))
        };
        let Some(((top, wanted), World { setup, providers, .. })) =
            context.site.and_then(outermost).zip(self.world)
        else {
            return Value::anything();
        };
        let module = self.project.module(top);
        let Some(decl) = module.find(wanted.address()) else {
            let is_bare = self.inputs.is_root(self.project, top)
                && self.project.callers(top).is_empty()
                && module.additions.iter().all(|added| !added.words.contains("provider"))
                && !self.inputs.is_run_by_terragrunt(top);
            return if is_bare { Value::object(Fields::default()) } else { Value::anything() };
        };
        let site = Site { module: top, decl: decl.id };
        let (key, lock) = ((setup.number, site, rule.clone()), || {
            providers.lock().unwrap_or_else(PoisonError::into_inner)
        });
        let known = lock().get(&key).cloned();
        let value = known.unwrap_or_else(|| {
            let (needed, bindings, mut value) =
                (module.upstream([decl.id]), setup.bindings(), Value::anything());
            let run = Run { only: Some(&needed), ..Run::whole(top, &bindings, Some(&module.dir)) };
            self.program.run_observed(&run, &mut |instance| {
                if instance.context.site == Some(site) {
                    value = view(site, &instance.block);
                }
                false
            });
            lock().insert(key, value.clone());
            value
        });
        // The instance does not depend on the block, so another world would not evaluate it again.
        self.needs_other_worlds
            .set(self.needs_other_worlds.get() || setup.basis != Basis::Open || !value.is_known());
        value
    }
}
