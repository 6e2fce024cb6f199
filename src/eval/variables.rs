//! Input variables: what they declare, and how they take a value.

use rustc_hash::FxHashMap;

use super::types::BadDefault;
use super::{Evaluator, FaultKind, Guard, Operand, Program, Reach, Usage};
use crate::model::{Decl, DeclId};
use crate::syntax::{Block, Expr, ExprId};
use crate::value::{Constraint, Marks, Mismatch, Nullable, Order, OriginKind, Type, Value};

/// Values for some of a module's variables, already converted. The others stay open.
#[derive(Clone, Default)]
pub struct Bindings {
    pub variables: FxHashMap<DeclId, Value>,
    pub workspace: Option<Value>,
    /// What some expressions are taken to give, each with its declaration.
    pub assumed: Vec<(DeclId, ExprId, Value)>,
    /// The declarations for which a baseline does not stand, whatever they read.
    pub stale: Vec<DeclId>,
    /// Whether an attribute of a resource is taken to be what its argument says, which a provider may change.
    pub reads_arguments: bool,
}

pub struct Variable<'a> {
    pub constraint: Constraint,
    /// Converted and marked.
    pub default: Option<Value>,
    /// Covers every value that the variable can have.
    pub open: Value,
    /// The part of `type` that is no type.
    pub bad_type: Option<&'a Expr>,
    pub bad_defaults: Vec<BadDefault<'a>>,
    is_nullable: bool,
    marks: Marks,
}

impl<'a> Variable<'a> {
    pub(super) fn read(program: &Program<'a>, decl: &Decl<'a>) -> Self {
        let mut evaluator = Evaluator::new(program);
        let mut bad_defaults = Vec::new();
        let read = decl.declared_type().map(|ty| match ty.as_name() {
            Some("list") => Ok(Constraint::list(Constraint::Any)),
            Some("map") => Ok(Constraint::map(Constraint::Any)),
            _ => evaluator.constraint(ty, &mut bad_defaults),
        });
        let (constraint, bad_type) = match read.transpose() {
            Ok(constraint) => (constraint.unwrap_or(Constraint::Any), None),
            Err(part) => (Constraint::Any, Some(part)),
        };
        let mut marks = Marks::empty();
        marks.set(Marks::SENSITIVE, decl.flag("sensitive") == Some(true));
        marks.set(Marks::EPHEMERAL, decl.flag("ephemeral") == Some(true));
        marks.set(Marks::HIDDEN, decl.is_secret());
        let default = decl
            .value("default")
            .map(|it| evaluator.default_value(it, &constraint, &mut bad_defaults).marked(marks));
        let is_nullable = decl.flag("nullable") != Some(false);
        let null = match &default {
            _ if !is_nullable => Nullable::Never,
            Some(default) if default.is_null() => Nullable::Expected,
            _ => Nullable::Possible,
        };
        let open = constraint.open_value(Order::Written).refined(|facts| facts.null = null);
        let open = open.marked(marks).made_at(decl.span, OriginKind::Input);
        // What an unreadable declaration would make of a value is not known.
        let default = default.filter(|_| bad_type.is_none());
        Self { constraint, default, open, bad_type, bad_defaults, is_nullable, marks }
    }

    /// The variable's value when it is given `value`. `Err(None)` if it must not be null.
    pub fn take(&self, value: &Value) -> Result<Value, Option<Mismatch>> {
        if self.bad_type.is_some() {
            return Ok(self.open.clone());
        }
        let converted = value.clone().marked(self.marks).convert(&self.constraint).map_err(Some)?;
        let taken = match &self.default {
            _ if self.is_nullable => converted,
            Some(default) => converted.or_default(default),
            None if converted.is_null() => return Err(None),
            None => converted.not_null(),
        };
        Ok(taken.marked(self.marks))
    }
}

impl<'a> Evaluator<'a, '_> {
    /// Checks the `validation` blocks of a variable, and says whether they may all pass.
    pub(super) fn validate(&mut self, decl: &Decl<'a>) -> bool {
        let mut passes = true;
        for validation in decl.block().into_iter().flat_map(|block| block.nested("validation")) {
            if let Some(test) = self.failing_condition(validation) {
                let value =
                    self.frame.values[decl.id.index()].clone().unwrap_or_else(Value::anything);
                self.fail(
                    test,
                    FaultKind::Validation(validation),
                    vec![Operand { expr: test, value }],
                );
                passes = false;
            }
        }
        passes
    }

    /// Evaluates a block with a `condition`, and returns that if it is false.
    pub(super) fn failing_condition(&mut self, block: &'a Block) -> Option<&'a Expr> {
        let test = block.value("condition")?;
        let operand = Operand { expr: test, value: self.evaluate(test) };
        let holds = self.require(test, &operand, &Constraint::Bool, Usage::Condition);
        if let Some(message) = block.value("error_message") {
            self.guarded(Reach::Maybe, Guard::Condition(test), |this| this.evaluate(message));
        }
        (holds.as_bool() == Some(false) && *holds.ty() == Type::Bool).then_some(test)
    }
}
