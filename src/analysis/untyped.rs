//! Finds what would go wrong if a root's variables without a type held strings, as they do
//! whenever `TF_VAR_` or `-var` sets them.

use crate::eval::{Bindings, Evaluation, FaultKind, Program, Reach, Run};
use crate::language::DeclKind;
use crate::model::{Decl, DeclId, Form, Module, Scope, Visitor};
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::{OriginKind, Repetition, Type, Value};

/// Functions whose use shows that the variable is meant to hold text.
const DECODERS: [&str; 5] = ["jsondecode", "yamldecode", "csvdecode", "split", "base64decode"];

pub struct CollectionUse<'a> {
    pub variable: DeclId,
    pub expr: &'a Expr,
    /// What happens there to a string.
    pub consequence: &'static str,
    /// The type that the use calls for, if it tells.
    pub wanted: Option<Type>,
    /// Whether Terraform surely fails there.
    pub is_fatal: bool,
    /// Whether the use makes sense for a string too, as `length` does.
    pub is_ambiguous: bool,
}

struct Search<'s, 'a> {
    untyped: Vec<&'s Decl<'a>>,
    probe: &'s Evaluation<'a>,
    found: Vec<CollectionUse<'a>>,
    decoded: Vec<DeclId>,
}

pub(super) fn collection_uses<'a>(
    program: &Program<'a>,
    run: &Run,
    open: &Evaluation<'a>,
) -> Vec<CollectionUse<'a>> {
    let module: &Module = program.project.module(run.module);
    let untyped: Vec<_> = module.all(DeclKind::Variable).filter(|it| it.is_untyped()).collect();
    if untyped.is_empty() {
        return Vec::new();
    }
    let text =
        |decl: &&Decl| (decl.id, Value::some(Type::String).made_at(decl.span, OriginKind::Input));
    let bindings =
        Bindings { variables: untyped.iter().map(text).collect(), ..Bindings::default() };
    let probe = program.run(&Run { bindings: &bindings, ..*run });
    let mut search = Search { untyped, probe: &probe, found: Vec::new(), decoded: Vec::new() };
    search.faults(program, open);
    for decl in module.decls.iter().filter(|it| matches!(it.form, Form::Block(_) | Form::Local(_)))
    {
        module.walk(decl, &mut search);
    }
    let Search { mut found, decoded, .. } = search;
    found.retain(|it| !decoded.contains(&it.variable));
    found.sort_by_key(|it| (it.is_ambiguous, !it.is_fatal));
    found
}

impl<'a> Search<'_, 'a> {
    fn variable(&self, value: &Value) -> Option<DeclId> {
        let origin = value.origin().filter(|_| *value.ty() == Type::String)?;
        self.untyped.iter().find(|it| it.span == origin.span).map(|it| it.id)
    }

    fn faults(&mut self, program: &Program<'a>, open: &Evaluation<'a>) {
        let is_new = |expr: &Expr| open.faults.iter().all(|it| !it.expr.is(expr));
        for fault in self.probe.faults.iter().filter(|it| is_new(it.expr)) {
            let culprits = fault.operands.iter().take(if matches!(fault.kind, FaultKind::Arms) {
                2
            } else {
                1
            });
            let Some((variable, operand)) =
                culprits.into_iter().find_map(|it| Some((self.variable(&it.value)?, it)))
            else {
                continue;
            };
            if fault.caught_by.is_some_and(|it| it.args_of("can").is_some()) {
                self.decoded.push(variable);
            }
            let (strings, keyed) = (Type::list(Type::String), Type::map(Type::String));
            let (consequence, wanted) = match &fault.kind {
                FaultKind::Operand(crate::eval::Usage::Repetition(Repetition::ForEach)) => {
                    ("`for_each` refuses a string", Some(Type::set(Type::String)))
                }
                FaultKind::Operand(_) => ("a string cannot be iterated over", None),
                FaultKind::Attribute(_) => ("a string has no attributes", Some(keyed)),
                FaultKind::Index => (
                    "a string cannot be indexed",
                    Some(if *fault.operands[1].value.ty() == Type::Number {
                        strings
                    } else {
                        keyed
                    }),
                ),
                FaultKind::Arms => ("a string does not go with the other arm", None),
                FaultKind::ModuleArgument { variable, .. } => (
                    "the module refuses a string",
                    program.variable(*variable).map(|it| it.constraint.ty(&Type::Dynamic)),
                ),
                FaultKind::Call { .. } => {
                    let takes_map = fault.expr.as_call().is_some_and(|it| {
                        matches!(it.name(), "merge" | "lookup" | "keys" | "values" | "tomap")
                    });
                    ("the function refuses a string", Some(if takes_map { keyed } else { strings }))
                }
                _ => continue,
            };
            let is_fatal = fault.reach == Reach::Always && fault.caught_by.is_none();
            self.found.push(CollectionUse {
                variable,
                expr: operand.expr,
                consequence,
                wanted,
                is_fatal,
                is_ambiguous: false,
            });
        }
    }
}

impl<'a> Visitor<'a> for Search<'_, 'a> {
    fn expression(&mut self, _: &Scope<'_, 'a>, expr: &'a Expr) {
        let variable = |expr: &Expr| self.variable(self.probe.record.get(expr)?);
        let silent = |variable, consequence, wanted, is_ambiguous| CollectionUse {
            variable,
            expr,
            consequence,
            wanted,
            is_fatal: false,
            is_ambiguous,
        };
        let found = match &expr.kind {
            ExprKind::Call(call) if DECODERS.contains(&call.name()) => {
                let decoded: Vec<_> = call.args.iter().filter_map(variable).collect();
                return self.decoded.extend(decoded);
            }
            ExprKind::Call(call) if call.name() == "length" => call
                .args
                .first()
                .and_then(variable)
                .map(|it| silent(it, "this counts the characters of the string", None, true)),
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides)
                if matches!(sides[1].as_text(), Some("true" | "false")) =>
            {
                return self.decoded.extend(variable(&sides[0]));
            }
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => {
                (0..2).find_map(|at| {
                    let (wanted, consequence) = match sides[1 - at].kind {
                        ExprKind::Bool(_) => (Type::Bool, "a string never equals a bool"),
                        ExprKind::Number(_) => (Type::Number, "a string never equals a number"),

                        _ => return None,
                    };
                    Some(silent(variable(&sides[at])?, consequence, Some(wanted), false))
                })
            }
            _ => None,
        };
        self.found.extend(found);
    }
}
