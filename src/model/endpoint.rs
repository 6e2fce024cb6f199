//! The addresses in `moved`, `removed` and `import` blocks, which may lead into called modules.

use std::fmt;

use super::{Address, ModuleId, Project, Site};
use crate::language::DeclKind;
use crate::syntax::{Expr, ExprKind, Step};
use crate::value::quote;

/// Module calls, and perhaps a resource after them. It is never empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Endpoint<'a>(pub Vec<Leg<'a>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Leg<'a> {
    pub address: Address<'a>,
    pub key: Option<Key<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key<'a> {
    Index(usize),
    Name(&'a str),
    Computed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("it is in quotes")]
    Quoted,
    #[error("it is computed")]
    Computed,
    #[error("it lacks a name")]
    Short,
    #[error("it goes on past the resource")]
    Long,
    #[error("a key is a whole number or a string")]
    Key,
    #[error("it names a value")]
    Value,
}

/// How far an endpoint can be followed.
pub struct Trail {
    /// The declaration for each leg, up to the first that has none in view.
    pub sites: Vec<Site>,
    /// The module that lacks the next leg, if it is in view.
    pub lacking: Option<ModuleId>,
}

impl<'a> Key<'a> {
    fn of(key: &'a Expr) -> Result<Self, Malformed> {
        match &key.kind {
            ExprKind::String(text) => Ok(Self::Name(text)),
            ExprKind::Number(number) => {
                number.as_ref().and_then(|it| it.as_usize()).map(Self::Index).ok_or(Malformed::Key)
            }
            _ if key.is_scalar_literal() => Err(Malformed::Key),
            _ => Ok(Self::Computed),
        }
    }
}

impl<'a> Endpoint<'a> {
    pub fn of(expr: &'a Expr) -> Result<Self, Malformed> {
        use Step::Name;
        let unread = if expr.as_text().is_some() { Malformed::Quoted } else { Malformed::Computed };
        let (steps, mut legs) = (expr.steps().ok_or(unread)?, Vec::<Leg>::new());
        let mut rest = &*steps;
        while !rest.is_empty() {
            let resource = |kind, type_name, name| Address { kind, type_name, name };
            let (address, length) = match *rest {
                _ if legs.last().is_some_and(|leg| leg.address.kind != DeclKind::Module) => {
                    return Err(Malformed::Long);
                }
                [Name("module"), Name(name), ..] => (Address::new(DeclKind::Module, name), 2),
                [Name("data"), Name(ty), Name(name), ..] => (resource(DeclKind::Data, ty, name), 3),
                [Name("resource"), Name(ty), Name(name), ..] => {
                    (resource(DeclKind::Resource, ty, name), 3)
                }
                [Name("ephemeral"), Name(ty), Name(name), ..] => {
                    (resource(DeclKind::Ephemeral, ty, name), 3)
                }
                [Name("var" | "local" | "each" | "count" | "path"), ..] => {
                    return Err(Malformed::Value);
                }
                [Name(ty), Name(name), ..] if ty != "data" => {
                    (resource(DeclKind::Resource, ty, name), 2)
                }
                _ => return Err(Malformed::Short),
            };
            let key = rest.get(length).and_then(|step| step.key()).map(Key::of).transpose()?;
            rest = &rest[length + usize::from(key.is_some())..];
            legs.push(Leg { address, key });
        }
        Ok(Self(legs))
    }

    /// The same where no key may be computed.
    pub fn fixed(expr: &'a Expr) -> Result<Self, Malformed> {
        Some(Self::of(expr)?).filter(Self::is_fixed).ok_or(Malformed::Computed)
    }

    pub fn is_fixed(&self) -> bool {
        self.0.iter().all(|leg| leg.key != Some(Key::Computed))
    }

    /// Its legs without their keys.
    pub fn addresses(&self) -> Vec<Address<'a>> {
        self.0.iter().map(|leg| leg.address).collect()
    }

    pub fn last(&self) -> Leg<'a> {
        self.0[self.0.len() - 1]
    }

    pub fn kind(&self) -> DeclKind {
        self.last().address.kind
    }
}

impl fmt::Display for Endpoint<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, Leg { address, key }) in self.0.iter().enumerate() {
            write!(f, "{}{address}", if at == 0 { "" } else { "." })?;
            match key {
                Some(Key::Index(index)) => write!(f, "[{index}]")?,
                Some(Key::Name(name)) => write!(f, "[{}]", quote(name))?,
                Some(Key::Computed) => f.write_str("[...]")?,
                None => {}
            }
        }
        Ok(())
    }
}

impl Project<'_> {
    pub fn follow(&self, start: ModuleId, endpoint: &Endpoint) -> Trail {
        let (mut sites, mut next) = (Vec::new(), Some(start));
        for leg in &endpoint.0 {
            let Some(module) = next else { break };
            let Some(decl) = self.module(module).find(leg.address) else {
                return Trail { sites, lacking: next };
            };
            let site = Site { module, decl: decl.id };
            sites.push(site);
            next = self.exact_callee(site);
        }
        Trail { sites, lacking: None }
    }
}
