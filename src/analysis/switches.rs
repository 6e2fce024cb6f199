//! The inputs that a witness may set, and the values that it may give them.

use super::Analysis;
use crate::eval::{Bindings, Program};
use crate::inputs::{Inputs, Tie};
use crate::language::DeclKind;
use crate::model::{Decl, DeclId, Form, Module, ModuleId, Named, Site};
use crate::source::Name;
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::{Nullable, Type, Value, quote};

const MAX_NAMES: usize = 6;

#[derive(Clone)]
pub(super) struct Position {
    pub value: Value,
    /// As in "`var.create` is false".
    pub description: String,
    pub is_default: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Input<'a> {
    Workspace,
    /// A variable or one attribute of it, or a local that names the workspace's environment.
    Decl(DeclId, Option<&'a str>),
}

/// Something to set, with its usual position first.
#[derive(Clone)]
pub(super) struct Switch<'a> {
    pub input: Input<'a>,
    pub positions: Vec<Position>,
}

pub(super) struct Switchboard<'s, 'a> {
    pub program: &'s Program<'a>,
    pub inputs: &'s Inputs<'a>,
    pub analysis: &'s Analysis<'a>,
    pub id: ModuleId,
    pub module: &'a Module<'a>,
    /// Each string that the module compares an input with.
    pub names: Vec<(Input<'a>, Name)>,
}

/// What `expr` compares with which strings, by `==`, `!=` or `contains`.
pub(super) fn comparisons<'a>(module: &Module<'a>, expr: &'a Expr) -> Vec<(Input<'a>, Name)> {
    let (read, literals) = match (&expr.kind, expr.args_of("contains")) {
        (ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides), _) => {
            (&sides[0], &sides[1..])
        }
        (_, Some([Expr { kind: ExprKind::Tuple(items), .. }, read])) => (read, &**items),
        _ => return Vec::new(),
    };
    let input = if is_workspace(read) {
        Some(Input::Workspace)
    } else {
        module.named_by(read).map(|decl| Input::Decl(decl.id, None))
    };
    literals
        .iter()
        .filter_map(Expr::as_text)
        .filter(|it| !it.is_empty())
        .filter_map(|it| Some((input?, it.into())))
        .collect()
}

pub(super) fn is_workspace(expr: &Expr) -> bool {
    matches!(Named::of(expr), Some(Named::Builtin("terraform" | "tofu", "workspace")))
}

pub(super) fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_str() == Some("") || value.length().max == 0
}

impl<'a> Switchboard<'_, 'a> {
    pub fn default_of(&self, decl: &Decl) -> Option<&Value> {
        self.program.variable(Site { module: self.id, decl: decl.id })?.default.as_ref()
    }

    /// The switches that decide `exprs`, which stand in the paired declarations.
    pub fn deciding(&self, exprs: &[(DeclId, &'a Expr)]) -> Vec<Switch<'a>> {
        let direct: Vec<_> = exprs
            .iter()
            .flat_map(|(decl, expr)| self.module.uses_within(*decl, expr.span))
            .collect();
        let upstream = self.module.upstream(direct.iter().map(|it| it.target));
        let locals = upstream.iter().filter(|id| self.module.decl(**id).kind() == DeclKind::Local);
        let mut inputs = vec![Input::Workspace];
        for read in direct.into_iter().chain(locals.flat_map(|id| self.module.uses(*id))) {
            let is_object = matches!(self.analysis.value_of(read.target).ty(), Type::Object(_));
            let input = Input::Decl(read.target, read.member.filter(|_| is_object));
            inputs.extend((!inputs.contains(&input)).then_some(input));
        }
        let mut switches: Vec<_> = inputs
            .into_iter()
            .map(|input| Switch { input, positions: self.positions(input) })
            .filter(|it| !it.positions.is_empty())
            .collect();
        // All that name the environment must agree, so only the last of them is set.
        let names_environment = |it: &Switch| !matches!(it.input, Input::Decl(id, _) if self.module.decl(id).kind() == DeclKind::Variable);
        let last = switches.iter().rfind(|it| names_environment(it)).map(|it| it.input);
        switches.retain(|it| !names_environment(it) || Some(it.input) == last);
        switches
    }

    fn compared_names(&self, input: Input) -> Vec<Value> {
        let mut names: Vec<_> =
            self.names.iter().filter(|it| it.0 == input).map(|it| it.1.clone()).collect();
        names.sort();
        names.dedup();
        names.into_iter().take(MAX_NAMES).map(Value::string).collect()
    }

    fn positions(&self, input: Input) -> Vec<Position> {
        let named = |subject: &str, values: Vec<Value>, default: Option<&Value>| {
            let text = |value: &Value| value.as_str().map_or_else(|| value.brief(), quote);
            let position = |value: Value| Position {
                description: format!("`{subject}` is {}", text(&value)),
                is_default: default.is_some_and(|it| text(it) == text(&value)),
                value,
            };
            let mut positions: Vec<_> = values.into_iter().map(position).collect();
            positions.sort_by_key(|it| !it.is_default);
            positions
        };
        let Input::Decl(id, member) = input else {
            return named("terraform.workspace", self.compared_names(input), None);
        };
        let decl = self.module.decl(id);
        let part = |value: &Value| {
            member
                .map_or(Some(value.clone()), |name| value.field(name).filter(|_| !value.is_null()))
        };
        let Some(open) =
            part(&self.analysis.value_of(id)).filter(|it| !it.is_known() && !it.is_hidden())
        else {
            return Vec::new();
        };
        let subject = member
            .map_or_else(|| decl.address.to_string(), |name| format!("{}.{name}", decl.address));
        let default = self.default_of(decl).and_then(part);
        let is_bool =
            *open.ty() == Type::Bool || default.as_ref().is_some_and(|it| it.as_bool().is_some());
        let mut names = self.compared_names(input);
        match decl.form {
            Form::Local(local) if local.value.descendants().into_iter().any(is_workspace) => {
                named(&subject, names, None)
            }
            _ if decl.kind() != DeclKind::Variable => Vec::new(),
            _ if is_bool => {
                named(&subject, vec![Value::bool(true), Value::bool(false)], default.as_ref())
            }
            _ if !names.is_empty() => {
                // The environments in the repository say best which names there are.
                let given = self.given_values(decl);
                names.retain(|name| given.is_empty() || given.iter().any(|it| it == name.prefix()));
                names.extend(default.clone().filter(|it| {
                    !is_empty(it)
                        && it.as_str().is_some()
                        && names.iter().all(|name| name.prefix() != it.prefix())
                }));
                named(&subject, names, default.as_ref())
            }
            // Leaving an optional input out may only show that it is required. Setting it is safe.
            _ if default.as_ref().is_some_and(is_empty)
                || open.nullable() == Nullable::Expected =>
            {
                let filled = open
                    .clone()
                    .not_null()
                    .refined(|facts| facts.length.min = usize::from(*open.ty() != Type::Number));
                let unchanged =
                    Position { value: open, description: String::new(), is_default: true };
                vec![
                    unchanged,
                    Position {
                        value: filled,
                        description: format!("`{subject}` is set"),
                        is_default: false,
                    },
                ]
            }
            _ => Vec::new(),
        }
    }

    fn given_values(&self, decl: &Decl) -> Vec<Name> {
        let site = Site { module: self.id, decl: decl.id };
        let assignments = self
            .inputs
            .of(self.id)
            .filter(|it| it.tie > Tie::Candidate)
            .filter_map(|it| it.effective(decl.name()));
        assignments
            .map(|it| it.received_by(self.program, site).ok()?.as_name().cloned())
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    pub fn set(&self, bindings: &mut Bindings, input: Input, value: &Value) {
        match input {
            Input::Workspace => bindings.workspace = Some(value.clone()),
            Input::Decl(id, None) => drop(bindings.variables.insert(id, value.clone())),
            Input::Decl(id, Some(member)) => {
                let object = bindings
                    .variables
                    .entry(id)
                    .or_insert_with(|| self.analysis.value_of(id).not_null());
                *object = object.clone().refined(|facts| {
                    facts.fields = facts
                        .fields
                        .iter()
                        .map(|(name, it)| {
                            (name.clone(), if name == member { value } else { it }.clone())
                        })
                        .collect();
                });
            }
        }
    }
}
