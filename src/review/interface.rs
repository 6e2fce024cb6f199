//! What a library's callers rely on.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::outline::Outline;
use crate::eval::Program;
use crate::language::DeclKind;
use crate::model::{Decl, ModuleId, Site};
use crate::source::{Name, Span};
use crate::value::{Constraint, Type};

pub(super) struct Interface {
    variables: BTreeMap<Name, Member<Variable>>,
    outputs: BTreeMap<Name, Member<Type>>,
}

struct Member<T> {
    header: Span,
    file: PathBuf,
    shape: T,
}

struct Variable {
    constraint: Constraint,
    is_required: bool,
    refuses_null: bool,
}

pub struct Break {
    pub module: ModuleId,
    pub name: Name,
    pub kind: BreakKind,
    /// The declaration, if it is still there.
    pub header: Option<Span>,
    /// The file that holds it, or did.
    pub file: PathBuf,
}

/// Each text says what has changed, as in "it took a string, and now takes a number".
pub enum BreakKind {
    VariableRemoved,
    VariableRequired { is_new: bool },
    VariableNarrowed(String),
    OutputRemoved,
    OutputRetyped(String),
}

impl Interface {
    pub fn of(program: &Program, id: ModuleId) -> Self {
        fn member<T>(program: &Program, decl: &Decl, shape: T) -> (Name, Member<T>) {
            let file = program.project.sources().file(decl.span.file).path.clone();
            (decl.name().into(), Member { header: decl.span, file, shape })
        }
        let module = program.project.module(id);
        let variable = |decl: &Decl| {
            let read = program.variable(Site { module: id, decl: decl.id })?;
            let shape = Variable {
                constraint: read.constraint.clone(),
                is_required: decl.is_required(),
                refuses_null: decl.is_required() && decl.flag("nullable") == Some(false),
            };
            decl.is_readable().then(|| member(program, decl, shape))
        };
        let output = |decl: &Decl| {
            Some(member(program, decl, program.output_types(id).get(decl.name())?.ty().clone()))
        };
        Self {
            variables: module.all(DeclKind::Variable).filter_map(variable).collect(),
            outputs: module.all(DeclKind::Output).filter_map(output).collect(),
        }
    }
}

pub(super) fn breaks(before: &Outline, now: &Outline) -> Vec<Break> {
    let Some((old, new)) = before.interface.as_ref().zip(now.interface.as_ref()) else {
        return Vec::new();
    };
    let mut all = Vec::new();
    let mut add = |name: &Name, kind, header, file: &PathBuf| {
        all.push(Break { module: now.id, name: name.clone(), kind, header, file: file.clone() });
    };
    for (name, gone) in old.variables.iter().filter(|it| !new.variables.contains_key(it.0)) {
        add(name, BreakKind::VariableRemoved, None, &gone.file);
    }
    for (name, Member { header, file, shape }) in &new.variables {
        if let Some(kind) = shape.break_from(old.variables.get(name).map(|it| &it.shape)) {
            add(name, kind, Some(*header), file);
        }
    }
    for (name, was) in &old.outputs {
        let Some(Member { header, file, shape }) = new.outputs.get(name) else {
            add(name, BreakKind::OutputRemoved, None, &was.file);
            continue;
        };
        if let Some(change) = retyping(&was.shape, shape, "") {
            add(name, BreakKind::OutputRetyped(change), Some(*header), file);
        }
    }
    all
}

impl Variable {
    fn break_from(&self, old: Option<&Self>) -> Option<BreakKind> {
        match old {
            _ if self.is_required && !old.is_some_and(|old| old.is_required) => {
                Some(BreakKind::VariableRequired { is_new: old.is_none() })
            }
            Some(old) if self.refuses_null && !old.refuses_null => {
                Some(BreakKind::VariableNarrowed("it no longer takes null".into()))
            }
            _ => narrowing(&old?.constraint, &self.constraint, "").map(BreakKind::VariableNarrowed),
        }
    }
}

/// How to speak of the part at `path`.
fn subject(path: &str) -> String {
    if path.is_empty() { "it".into() } else { format!("`{}`", path.trim_start_matches('.')) }
}

/// What `new` refuses that `old` took.
fn narrowing(old: &Constraint, new: &Constraint, path: &str) -> Option<String> {
    use Constraint::{Any, Bool, List, Map, Number, Object, Set, String, Tuple};
    let noun =
        |it: &Constraint| if let Any = it { "anything".into() } else { it.ty(&Type::Top).noun() };
    match (old, new) {
        (_, Any) | (String | Number | Bool, String) | (Number, Number) | (Bool, Bool) => None,
        (List(old) | Set(old, _), List(new) | Set(new, _)) | (Map(old), Map(new)) => {
            narrowing(old, new, &format!("{path}[*]"))
        }
        (Object(old), Object(new)) => new.iter().find_map(|(name, field)| {
            let (path, was) = (format!("{path}.{name}"), old.get(name));
            if !field.optional && was.is_none_or(|was| was.optional) {
                return Some(format!("{} is now required", subject(&path)));
            }
            narrowing(&was?.constraint, &field.constraint, &path)
        }),
        (Object(old), Map(new)) => old
            .iter()
            .find_map(|(name, field)| narrowing(&field.constraint, new, &format!("{path}.{name}"))),
        (Tuple(old), List(new) | Set(new, _)) => {
            old.iter().find_map(|old| narrowing(old, new, path))
        }
        (Tuple(old), Tuple(new)) if old.len() == new.len() => {
            old.iter().zip(new).find_map(|(old, new)| narrowing(old, new, path))
        }
        _ => Some(format!("{} took {}, and now takes {}", subject(path), noun(old), noun(new))),
    }
}

/// What a reader of `old` can no longer do with `new`.
fn retyping(old: &Type, new: &Type, path: &str) -> Option<String> {
    let is_other = old.kind()? != new.kind()?
        || (old.is_primitive() && old != new)
        || (old.is_set() != new.is_set());
    match (old, new) {
        _ if is_other => {
            Some(format!("{} was {}, and is now {}", subject(path), old.noun(), new.noun()))
        }
        (Type::Object(old), Type::Object(new)) => old.iter().find_map(|(name, ty)| {
            let path = format!("{path}.{name}");
            new.get(name)
                .map_or(Some(format!("{} is gone", subject(&path))), |new| retyping(ty, new, &path))
        }),
        _ => retyping(old.element()?, new.element()?, &format!("{path}[*]")),
    }
}
