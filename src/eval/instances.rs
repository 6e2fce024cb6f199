//! `count` and `for_each`: which instances a block has, and the value that they make together.

use super::comprehension::Pass;
use super::trial::Trial;
use super::{Evaluator, FaultKind, Guard, Operand, Reach, Usage};
use crate::limits::Limit;
use crate::model::Decl;
use crate::syntax::Expr;
use crate::value::{
    Bounds, Constraint, Facts, Marks, Number, OriginKind, Repetition, Shape, Type, Value,
};

/// The instances of a block.
struct Instances {
    /// Each instance, or one pass that stands for all of them.
    passes: Vec<Pass>,
    /// Every key, even where there are too many to evaluate one by one.
    keys: Option<Vec<Value>>,
    length: Bounds,
}

impl Instances {
    fn unknown(key: Type, value: Value) -> Self {
        Self {
            passes: vec![Pass { key: Value::some(key), value, times: Bounds::ANY }],
            keys: None,
            length: Bounds::ANY,
        }
    }
}

impl<'a> Evaluator<'a, '_> {
    /// Runs `body` for the instances of `decl`, and returns what a reference to it gives.
    pub(super) fn expand_instances(
        &mut self,
        decl: &Decl<'a>,
        body: &mut dyn FnMut(&mut Self) -> Value,
    ) -> Value {
        let Some((by, expr)) = decl.repetition() else {
            return match decl.enabled() {
                Some(enabled) => self.switched(decl, enabled, body),
                None => body(self),
            };
        };
        let instances = match by {
            Repetition::Count => self.count(expr),
            Repetition::ForEach => self.for_each(expr),
        };
        let mut run = |this: &mut Self, pass: &Pass, presence| {
            let (object, member) =
                if by == Repetition::Count { ("count", "index") } else { ("each", "key") };
            let fields = [(member.into(), pass.key.clone()), ("value".into(), pass.value.clone())];
            let length = if by == Repetition::Count { 1 } else { 2 };
            let symbol = Value::object(fields.into_iter().take(length).collect());
            let iteration = (format!("{object}.{member}").into(), pass.key.clone());
            this.with_symbols([(object, symbol)], Some(iteration), |this| {
                this.instance(Some(pass.key.clone()), presence, body)
            })
        };
        let mut values = Vec::new();
        for pass in &instances.passes {
            let trial = run(self, pass, Some(pass.reach()));
            values.push(match pass.reach() {
                Reach::Always => self.commit(trial, Reach::Always, Some(Guard::Repetition(expr))),
                Reach::Maybe => self.commit_unless_validated(trial, Guard::Repetition(expr)),
            });
        }
        if values.is_empty() && self.frame.record.is_some() {
            // Terraform validates the body even without instances.
            let pass =
                Pass { key: Value::anything(), value: Value::anything(), times: Bounds::ANY };
            let mut trial = run(self, &pass, None);
            let validated = self.take_validated(&mut trial);
            self.found.faults.extend(validated);
        }
        gather(by, &instances, values).made_at(decl.span, OriginKind::Instances(by))
    }

    /// The same for OpenTofu's `enabled`, which leaves null in the place of the one instance.
    fn switched(
        &mut self,
        decl: &Decl,
        enabled: &'a Expr,
        body: &mut dyn FnMut(&mut Self) -> Value,
    ) -> Value {
        let (switch, guard) = (self.evaluate(enabled).as_bool(), Guard::Condition(enabled));
        let presence = switch.map_or(Some(Reach::Maybe), |is_on| is_on.then_some(Reach::Always));
        let mut trial = self.instance(None, presence, body);
        let absent = Value::null(Type::Top).made_at(decl.span, OriginKind::Resource);
        match presence {
            Some(Reach::Always) => self.commit(trial, Reach::Always, Some(guard)),
            Some(Reach::Maybe) => self.commit_unless_validated(trial, guard).join(&absent),
            None => {
                let validated = self.take_validated(&mut trial);
                self.found.faults.extend(validated);
                absent
            }
        }
    }

    /// Runs `body` for the instance with `key`, which has this `presence` in its module.
    fn instance(
        &mut self,
        key: Option<Value>,
        presence: Option<Reach>,
        body: &mut dyn FnMut(&mut Self) -> Value,
    ) -> Trial<'a> {
        let outer = self.presence;
        (self.frame.key, self.presence) = (key, outer.min(presence));
        let trial = self.trial(body);
        (self.frame.key, self.presence) = (None, outer);
        trial
    }

    fn refuse(&mut self, expr: &'a Expr, kind: FaultKind<'a>, value: &Value, reach: Reach) {
        self.fail_with(reach, expr, kind, vec![Operand::new(expr, value)]);
    }

    fn count(&mut self, expr: &'a Expr) -> Instances {
        let usage = Usage::Repetition(Repetition::Count);
        let operand = Operand { expr, value: self.evaluate(expr) };
        let value = self.require(expr, &operand, &Constraint::Number, usage);
        if value.marks().contains(Marks::EPHEMERAL) {
            self.refuse(expr, FaultKind::Secret(Repetition::Count), &value, Reach::Always);
        } else if value.awaits_apply().is_some() {
            self.refuse(expr, FaultKind::Deferred(Repetition::Count), &value, Reach::Always);
        }
        let count = value.as_number().map(Number::as_usize);
        if matches!(count, Some(None)) {
            self.refuse(expr, FaultKind::Operand(usage), &value, Reach::Always);
        }
        let Some(count) = count.flatten() else {
            let length = value.range().unwrap_or_default();
            let pass =
                Pass { key: Value::some(Type::Number), value: Value::anything(), times: length };
            return Instances { passes: vec![pass], keys: None, length };
        };
        let pass =
            |key, times| Pass { key, value: Value::anything(), times: Bounds::exactly(times) };
        let index = |at: usize| Value::number(at).marked(value.marks().possible());
        let passes = if self.unrolls(Limit::Instances, count, expr.span) {
            (0..count).map(|at| pass(index(at), 1)).collect()
        } else if count == 0 {
            Vec::new()
        } else {
            // An index that runs off the end of something does so at the last instance.
            vec![pass(Value::some(Type::Number), count - 1), pass(index(count - 1), 1)]
        };
        Instances { passes, keys: None, length: Bounds::exactly(count) }
    }

    fn for_each(&mut self, expr: &'a Expr) -> Instances {
        // A name that lacks its prefix is reported as such, and what it meant is checked too.
        let meant = expr
            .as_name()
            .and_then(|name| self.frame.values[self.module()?.meant_by(name)?.id.index()].clone());
        let value = meant.unwrap_or_else(|| self.evaluate(expr));
        // An `import` block also takes lists.
        let takes_lists = self.site().is_some_and(|it| {
            self.program.project.decl(it).kind() == crate::language::DeclKind::Import
        });
        if let Some((kind, reach)) = unfit_for_each(&value, takes_lists) {
            self.refuse(expr, kind, &value, reach);
            return Instances::unknown(Type::String, Value::anything());
        }
        if value.is_failed() || value.is_null() {
            return Instances::unknown(Type::String, Value::anything());
        }
        let mut passes = self.passes(expr, &value, Limit::Instances);
        for pass in passes.iter_mut().filter(|pass| !takes_lists && *pass.key.ty() != Type::String)
        {
            pass.key = Value::some(Type::String).marked(pass.key.marks());
        }
        let keys = (value.keys().map(|keys| keys.into_iter().map(Value::string).collect()))
            .or_else(|| value.members())
            .or_else(|| (value.length().max == 0).then(Vec::new));
        Instances { passes, keys, length: value.length() }
    }
}

fn unfit_for_each<'a>(value: &Value, takes_lists: bool) -> Option<(FaultKind<'a>, Reach)> {
    let usage = Usage::Repetition(Repetition::ForEach);
    let element = value.ty().is_set().then(|| value.element()).flatten().filter(|_| !takes_lists);
    let with_elements = if value.length().min > 0 { Reach::Always } else { Reach::Maybe };
    let kind = match value.ty() {
        _ if value.is_failed() => return None,
        _ if value.marks().intersects(Marks::SENSITIVE | Marks::EPHEMERAL) => {
            FaultKind::Secret(Repetition::ForEach)
        }
        _ if value.is_null() => FaultKind::Null(usage),
        ty if ty.is_primitive() || (ty.is_sequence() && !takes_lists) => FaultKind::Operand(usage),
        _ if element
            .as_ref()
            .is_some_and(|it| it.ty().kind().is_some() && *it.ty() != Type::String) =>
        {
            return Some((FaultKind::Operand(usage), with_elements));
        }
        _ if element.is_some() && value.items().is_some_and(|it| it.iter().any(Value::is_null)) => {
            FaultKind::Operand(usage)
        }
        _ if value.awaits_apply().is_some()
            || element.is_some_and(|it| it.awaits_apply().is_some()) =>
        {
            FaultKind::Deferred(Repetition::ForEach)
        }
        _ => return None,
    };
    Some((kind, Reach::Always))
}

fn gather(by: Repetition, instances: &Instances, values: Vec<Value>) -> Value {
    let is_unrolled = instances.passes.iter().all(|pass| pass.times == Bounds::exactly(1));
    let names: Option<Vec<_>> = instances
        .keys
        .as_ref()
        .and_then(|keys| keys.iter().map(|it| it.as_name().cloned()).collect());
    let hidden: Marks = instances.passes.iter().map(|pass| pass.key.marks().possible()).collect();
    let gathered = match (by, names) {
        (Repetition::Count, _) if is_unrolled => {
            Value::new(Type::Sequence, Shape::Seq(values.into()))
        }
        (Repetition::Count, _) => Value::unknown(
            Type::Sequence,
            Facts::collection(instances.length, Value::join_all(values)),
        ),
        (Repetition::ForEach, Some(names)) => Value::new(
            Type::Mapping,
            Shape::Map(names.into_iter().zip(values.into_iter().cycle()).collect()),
        ),
        (Repetition::ForEach, None) => Value::unknown(
            Type::Mapping,
            Facts::collection(instances.length, Value::join_all(values)),
        ),
    };
    gathered.marked(hidden)
}
