//! The one wrapper around all functions: arity, conversion, nulls, unknowns and marks.

use super::{Evaluator, FaultKind, Guard, Operand, Reach, SightingKind, Usage};
use crate::language::functions::{Args, Body, Class, Function, MarkPolicy, Rejection};
use crate::language::terragrunt;
use crate::limits::Limit;
use crate::syntax::{Call, Expr};
use crate::value::{Kind, Marks, Type, Value};

impl<'a> Evaluator<'a, '_> {
    pub(super) fn call(&mut self, expr: &'a Expr, call: &'a Call) -> Value {
        match (call.name(), &*call.args) {
            ("try", [_, ..]) if !call.expands => return self.try_arms(expr, &call.args),
            ("can", [arm]) if !call.expands => return self.can(expr, arm),
            ("convert", [value, ty]) => return self.convert_call(expr, value, ty),
            _ => {}
        }
        let function = Function::find(call.name());
        let is_foreign = call.name().contains("::")
            || (self.host.is_some() && terragrunt::FUNCTIONS.contains(&call.name()));
        if function.is_none() && !is_foreign {
            return self.fail(expr, FaultKind::UnknownFunction, Vec::new());
        }
        let mut operands: Vec<_> =
            call.args.iter().map(|expr| Operand { expr, value: self.eval(expr) }).collect();
        let mut open_end = None;
        if let Some(last) = operands.pop_if(|_| call.expands) {
            match self.expand(expr, &last) {
                Ok(Some(values)) => operands
                    .extend(values.into_iter().map(|value| Operand { expr: last.expr, value })),
                Ok(None) => open_end = Some(last),
                Err(failure) => return failure,
            }
        }
        if operands.iter().any(|it| it.value.is_failed()) {
            return Value::failed(Type::Dynamic);
        }
        let values = || operands.iter().map(|it| it.value.clone()).collect::<Vec<_>>();
        if let Some(result) = self.host.and_then(|host| host.call(call.name(), &values())) {
            self.doubt();
            return result.unwrap_or_else(|path| {
                let missing = self.missing(path, &Value::anything());
                self.fail(expr, FaultKind::MissingFile(missing), operands)
            });
        }
        if self.program.watched.contains(&call.name()) {
            self.sight(expr, SightingKind::Call(values()));
        }
        let marks: Marks =
            operands.iter().chain(&open_end).map(|it| it.value.deep_marks()).collect();
        match (function, open_end) {
            (None, _) => self.give_up(Type::Top).marked(marks.possible()),
            (Some(function), Some(rest)) => {
                self.call_open_ended(expr, function, operands, &rest).marked(marks.possible())
            }
            (Some(function), None) if function.accepts(operands.len()) => {
                self.apply_function(expr, function, &operands)
            }
            (Some(_), None) => {
                let expanded = operands.len() != call.args.len() || call.expands;
                let shown = call
                    .args
                    .last()
                    .filter(|_| expanded)
                    .map(|last| Operand { expr: last, value: Value::anything() });
                self.fail(
                    expr,
                    FaultKind::ArgumentCount(operands.len()),
                    shown.into_iter().collect(),
                )
            }
        }
    }

    /// The arguments that `last...` stands for, or `None` if their number is not known.
    fn expand(&mut self, expr: &'a Expr, last: &Operand<'a>) -> Result<Option<Vec<Value>>, Value> {
        let value = &last.value;
        let kind = match value.ty().kind() {
            _ if value.is_failed() => return Err(Value::failed(Type::Dynamic)),
            _ if value.is_null() => FaultKind::Null(Usage::Expansion),
            Some(Kind::Primitive | Kind::Keyed) => FaultKind::Operand(Usage::Expansion),
            _ => {
                return Ok(value.items().map(|items| {
                    items.iter().map(|it| it.clone().marked(value.marks())).collect()
                }));
            }
        };
        Err(self.fail(expr, kind, vec![last.clone()]))
    }

    /// Tries the call with two stand-ins for any number of further arguments.
    fn call_open_ended(
        &mut self,
        expr: &'a Expr,
        function: &Function,
        mut operands: Vec<Operand<'a>>,
        rest: &Operand<'a>,
    ) -> Value {
        self.doubt();
        let element = rest.value.element().filter(|_| function.name == "merge");
        let Some(element) = element else {
            return Value::opaque(function.result_type()).awaiting(rest.value.awaits_apply());
        };
        let sure = operands.len();
        operands.push(Operand { expr: rest.expr, value: element });
        let reach = if rest.value.length().min > 0 { Reach::Always } else { Reach::Maybe };
        let with = self.guarded(reach, Guard::Repetition(rest.expr), |this| {
            this.apply_function(expr, function, &operands)
        });
        let without =
            self.trial(|this| this.apply_function(expr, function, &operands[..sure])).value;
        if with.is_failed() {
            return Value::some(Type::Mapping);
        }
        let unbounded = |facts: &mut crate::value::Facts| facts.length.max = usize::MAX;
        with.forgotten()
            .join(&without.forgotten())
            .blurred(&Type::Mapping)
            .refined(unbounded)
            .awaiting(rest.value.awaits_apply())
    }

    fn apply_function(
        &mut self,
        expr: &'a Expr,
        function: &Function,
        operands: &[Operand<'a>],
    ) -> Value {
        let marks: Marks = (operands.iter())
            .map(|it| match function.marks {
                MarkPolicy::Deep => it.value.deep_marks(),
                MarkPolicy::Shallow => it.value.marks(),
                MarkPolicy::Own => Marks::empty(),
            })
            .collect();
        let result = match self.run_function(expr, function, operands) {
            Ok(result) => result,
            Err(rejection @ (Rejection::Unmodelled | Rejection::TooLarge(_))) => {
                if let Rejection::TooLarge(limit) = rejection {
                    self.exceed(limit, expr.span);
                }
                let cause = operands.iter().find_map(|it| it.value.partly_awaits_apply());
                let hidden: Marks =
                    operands.iter().map(|it| it.value.deep_marks().possible()).collect();
                let result = self.give_up(function.result_type()).marked(hidden);
                let result = if function.result_type().kind().is_some() {
                    result.not_null()
                } else {
                    result
                };
                result.awaiting(
                    cause.filter(|_| matches!(function.body, Body::Fold(_) | Body::File(_))),
                )
            }
            Err(Rejection::Refused { argument, class, reason, is_certain }) => {
                let mut operands = operands.to_vec();
                let has_culprit = argument.is_some_and(|at| at < operands.len());
                if let Some(at) = argument.filter(|_| has_culprit) {
                    operands[..=at].rotate_right(1);
                }
                let reach = if is_certain { Reach::Always } else { Reach::Maybe };
                self.fail_with(
                    reach,
                    expr,
                    FaultKind::Call { class, reason, has_culprit },
                    operands,
                )
            }
        };
        // An argument that is unknown until apply leaves the result so, unless that is known anyway.
        let deciding = if function.is_lazy { &operands[..operands.len().min(1)] } else { operands };
        let cause = deciding
            .iter()
            .find_map(|it| it.value.awaits_apply())
            .filter(|_| result.facts().is_some());
        result.awaiting(cause).marked(marks)
    }

    fn run_function(
        &mut self,
        expr: &'a Expr,
        function: &Function,
        operands: &[Operand<'a>],
    ) -> Result<Value, Rejection> {
        let values = operands
            .iter()
            .enumerate()
            .map(|(at, it)| function.parameter(at).admit(&it.value, at, expr.span));
        let args = Args { values: values.collect::<Result<_, _>>()?, span: expr.span };
        let is_known = args.values.iter().all(Value::is_known);
        let work = |it: &Value| it.size() / 4 + it.as_str().map_or(0, |text| text.len() / 64);
        if !self.spend(args.values.iter().map(work).sum()) {
            return Err(Rejection::Unmodelled);
        }
        if !is_known {
            self.doubt();
        }
        let result = match function.body {
            Body::Fold(fold) if is_known => match args[0].as_name().filter(|_| function.is_decoder)
            {
                Some(text) => self.program.decode_once(expr, text, || fold(&args))?,
                None => fold(&args)?,
            },
            Body::Fold(_) | Body::Opaque => return Err(Rejection::Unmodelled),
            Body::Infer(infer) => infer(&args)?,
            Body::Impure => {
                self.doubt();
                Value::some(Type::String).awaiting(Some(expr.span)).marked(Marks::VOLATILE)
            }
            Body::File(operation) => self.file_function(expr, operation, &args, operands)?,
        };
        if result.facts().is_some() {
            self.doubt();
        }
        Limit::StringBytes.admit(result.as_str().map_or(0, str::len))?;
        Ok(result)
    }

    fn convert_call(&mut self, expr: &'a Expr, value: &'a Expr, ty: &'a Expr) -> Value {
        let operand = Operand { expr: value, value: self.eval(value) };
        let Ok(constraint) = self.constraint(ty, &mut Vec::new()) else {
            return self.give_up(Type::Top).marked(operand.value.deep_marks().possible());
        };
        if !operand.value.is_known() {
            self.doubt();
        }
        operand.value.convert(&constraint).unwrap_or_else(|mismatch| {
            let reach = if mismatch.certain { Reach::Always } else { Reach::Maybe };
            let kind = FaultKind::Call {
                class: Class::Type,
                reason: mismatch.to_string(),
                has_culprit: true,
            };
            self.fail_with(reach, expr, kind, vec![operand])
        })
    }
}
