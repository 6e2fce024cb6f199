use std::fmt;

use crate::language::{Builtin, DeclKind};
use crate::syntax::Expr;

/// The name of a declaration within its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address<'a> {
    pub kind: DeclKind,
    /// A resource's type or a provider's name; otherwise empty.
    pub type_name: &'a str,
    pub name: &'a str,
}

impl<'a> Address<'a> {
    pub fn new(kind: DeclKind, name: &'a str) -> Self {
        Self { kind, type_name: "", name }
    }
}

impl fmt::Display for Address<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.kind {
            DeclKind::Variable => "var",
            DeclKind::Local => "local",
            DeclKind::Data => "data",
            DeclKind::Ephemeral => "ephemeral",
            DeclKind::Module => "module",
            DeclKind::Resource => "",
            other => other.noun(),
        };
        let parts = [prefix, self.type_name, self.name];
        f.write_str(
            &parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("."),
        )
    }
}

/// What a dotted name such as `var.x` stands for, unless a symbol shadows its first word.
#[derive(Clone, Copy, Debug)]
pub enum Named<'a> {
    Decl(Address<'a>),
    /// `each.key`, `path.module` and the like, as their two words.
    Builtin(&'a str, &'a str),
}

impl<'a> Named<'a> {
    /// Reads exactly `expr`: `var.x` is named, `var.x.y` is an attribute of something named.
    pub fn of(expr: &'a Expr) -> Option<Self> {
        let (base, last) = expr.as_attr()?;
        match base.as_attr() {
            Some((root, type_name)) => Self::of_three(root.as_name()?, &type_name.name, &last.name),
            None => Self::of_two(base.as_name()?, &last.name),
        }
    }

    /// Reads the name that `words` start with, and says how many of them it took.
    pub fn of_words(words: &[&'a str]) -> Option<(Self, usize)> {
        let two = Self::of_two(words.first()?, words.get(1)?).map(|named| (named, 2));
        two.or_else(|| Some((Self::of_three(words[0], words[1], words.get(2)?)?, 3)))
    }

    /// Whether a reference that starts with `root` is to anything but a resource of that type.
    pub fn is_reserved(root: &'a str) -> bool {
        let is_resource =
            matches!(Self::of_two(root, ""), Some(Self::Decl(it)) if it.kind == DeclKind::Resource);
        !is_resource || matches!(root, "null" | "true" | "false")
    }

    fn of_two(root: &'a str, name: &'a str) -> Option<Self> {
        Some(Self::Decl(match root {
            "var" => Address::new(DeclKind::Variable, name),
            "local" => Address::new(DeclKind::Local, name),
            "module" => Address::new(DeclKind::Module, name),
            _ if Builtin::find(root).is_some() => {
                return Some(Self::Builtin(root, name));
            }
            "self" | "caller" | "data" | "ephemeral" | "resource" | "action" => return None,
            _ => Address { kind: DeclKind::Resource, type_name: root, name },
        }))
    }

    fn of_three(root: &str, type_name: &'a str, name: &'a str) -> Option<Self> {
        let kind = match root {
            "data" => DeclKind::Data,
            "resource" => DeclKind::Resource,
            "ephemeral" => DeclKind::Ephemeral,
            "action" => DeclKind::Action,
            _ => return None,
        };
        Some(Self::Decl(Address { kind, type_name, name }))
    }
}
