//! Evaluates a whole module.

use rustc_hash::FxHashSet;

use super::built_in::is_ephemeral;
use super::evaluator::Frame;
use super::sharing::Changes;
use super::{Baseline, Evaluation, Evaluator, Event, Keeper, Operand, Run};
use crate::language::{DeclKind, Place};
use crate::model::{Decl, DeclId, Form};
use crate::syntax::Block;
use crate::value::{Facts, Type, Value};

impl<'a> Evaluator<'a, '_> {
    /// Lets `output.NAME` stand for an output of the module that has been run.
    pub fn bind_outputs(&mut self) {
        let fields =
            self.module().map(|module| self.found.declarations.outputs(module)).unwrap_or_default();
        self.bind("output", Value::unknown(Type::Mapping, Facts { fields, ..Facts::never_null() }));
    }

    pub fn finish(self) -> Evaluation<'a> {
        let Self { frame: Frame { record, .. }, found, steps, .. } = self;
        let mut seen = FxHashSet::default();
        let unchecked =
            found.unchecked.iter().filter(|record| seen.insert(*record)).cloned().collect();
        Evaluation { record: record.unwrap_or_default(), steps, unchecked, ..found }
    }

    pub(super) fn evaluate_module(&mut self, run: &Run) -> Baseline {
        let module = self.program.project.module(run.module);
        let (values, mut events) = match run.baseline {
            Some(earlier) => (earlier.values.clone(), earlier.events.clone()),
            None => (vec![None; module.decls.len()], vec![Event::Decisive; module.decls.len()]),
        };
        let is_particular = run.baseline.is_some_and(|earlier| earlier.is_particular);
        (self.frame.module, self.frame.values) = (Some(run.module), values);
        let mut is_wanted = vec![false; module.decls.len()];
        match (run.only, self.focus) {
            (Some(only), _) => only.iter().for_each(|id| is_wanted[id.index()] = true),
            (None, Some(focus)) => {
                focus.within(run.module).for_each(|id| is_wanted[id.index()] = true);
            }
            (None, None) => is_wanted.fill(true),
        }
        let readers = run
            .bindings
            .workspace
            .iter()
            .flat_map(|_| &module.workspace_readers)
            .chain(&run.bindings.stale);
        for id in readers.chain(run.bindings.assumed.iter().map(|(decl, ..)| decl)) {
            events[id.index()] = Event::Decisive;
        }
        let (mut changes, heeds) = (Changes::none(module), self.heeds);
        // Going over the declarations is work too, if less than evaluating them.
        self.steps += module.decls.len() / 4;

        for group in module.components() {
            let is_due =
                |id: &DeclId| events[id.index()] >= heeds || changes.reach(module.decl(*id));
            // Members of a cycle read each other early, and must not find what the baseline left there.
            if group.len() > 1 && group.iter().any(is_due) {
                for id in group.iter().filter(|id| module.decl(**id).kind() != DeclKind::Variable) {
                    (self.frame.values[id.index()], events[id.index()]) = (None, Event::Decisive);
                }
            }
            for decl in group.iter().map(|id| module.decl(*id)) {
                let at = decl.id.index();
                self.frame.decl = Some(decl.id);
                let mut given = run.bindings.variables.get(&decl.id).cloned();
                if given.is_none() && is_particular && decl.kind() == DeclKind::Variable {
                    given = Some(self.declaration(decl));
                }
                let is_given = given.is_some();
                if let Some(value) = given {
                    self.assign(decl, value, &mut changes);
                }
                if (is_wanted[at] || is_given) && (events[at] >= heeds || changes.reach(decl)) {
                    events[at] = self.update(decl, is_given, &mut changes);
                }
            }
        }
        Baseline {
            values: std::mem::take(&mut self.frame.values),
            events,
            is_particular: !run.bindings.variables.is_empty(),
            ..Baseline::default()
        }
    }

    fn assign(&mut self, decl: &Decl, value: Value, changes: &mut Changes) {
        let slot = &mut self.frame.values[decl.id.index()];
        changes.note(decl, slot.as_ref(), &value);
        *slot = Some(value);
    }

    /// Evaluates `decl`, or only checks it if its value `is_given`.
    fn update(&mut self, decl: &Decl<'a>, is_given: bool, changes: &mut Changes) -> Event {
        let notes = |this: &Self| this.found.sightings.len() + this.observed;
        let (noted, faults) = (notes(self), self.found.faults.len());
        let unchecked = self.found.unchecked.len();
        if !is_given {
            let value = self.declaration(decl);
            self.assign(decl, value, changes);
        }
        if decl.kind() == DeclKind::Variable && !self.validate(decl) {
            changes.note(
                decl,
                None,
                self.frame.values[decl.id.index()].insert(Value::failed(Type::Top)),
            );
        }
        let least = match () {
            () if self.found.unchecked.len() != unchecked || self.is_spent() => Event::Decisive,
            () if notes(self) != noted => Event::Noted,
            () => Event::None,
        };
        self.found.faults[faults..].iter().map(Event::of).fold(least, Event::max)
    }

    fn declaration(&mut self, decl: &Decl<'a>) -> Value {
        let block = match decl.form {
            Form::Local(local) => return self.evaluate(&local.value),
            Form::Block(block) => block,
            Form::Generated(Some(block)) if decl.kind() == DeclKind::Variable => block,
            Form::Broken | Form::Generated(_) => return Value::anything(),
        };
        let block_type = decl.kind().block_type();
        match block_type.place {
            Place::Variable => {
                let variable = self.site().and_then(|site| self.program.variable(site));
                variable.map_or_else(Value::anything, |variable| variable.open.clone())
            }
            Place::Foreign | Place::Removed => Value::anything(),
            Place::ModuleCall => {
                self.expand_instances(decl, &mut |this| this.call_module(decl, block))
            }
            Place::Output => self.output(decl, block),
            _ => self.provided_block(decl, block),
        }
    }

    fn output(&mut self, decl: &Decl, block: &'a Block) -> Value {
        let evaluated = self.body(block, DeclKind::Output.block_type(), None);
        let operand = evaluated
            .argument("value")
            .map(|it| Operand { expr: &it.attribute.value, value: it.value(self.program) });
        self.observe(evaluated);
        let Some(operand) = operand else { return Value::anything() };
        if is_ephemeral(&operand.value) && decl.lacks_flag("ephemeral") {
            return self.refuse_ephemeral(Keeper::Output, operand);
        }
        match block.value("type").and_then(|ty| self.constraint(ty, &mut Vec::new()).ok()) {
            Some(constraint) => self.fit("value", operand, &constraint),
            None => operand.value,
        }
    }
}
