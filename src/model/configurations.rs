//! The configurations of providers that a module has, needs and passes on.

use std::fmt;

use rustc_hash::FxHashSet;

use super::{Address, Decl, Module, ModuleId, Project, Site};
use crate::language::DeclKind;
use crate::syntax::{Expr, Item, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Configuration<'a> {
    pub local_name: &'a str,
    /// Empty for the default one.
    pub alias: &'a str,
}

impl<'a> Configuration<'a> {
    /// Reads `aws`, `aws.west` or `aws.west[key]`, with or without quotes.
    pub fn of(reference: &'a Expr) -> Option<Self> {
        let (local_name, alias) = match (reference.as_text(), reference.steps().as_deref()) {
            (Some(text), _) => text.split_once('.').unwrap_or((text, "")),
            (_, Some([Step::Name(name)])) => (*name, ""),
            (
                _,
                Some(
                    [Step::Name(name), Step::Name(alias)]
                    | [Step::Name(name), Step::Name(alias), Step::Key(_)],
                ),
            ) => (*name, *alias),
            _ => return None,
        };
        Some(Self { local_name, alias })
    }

    pub fn address(self) -> Address<'a> {
        Address { kind: DeclKind::Provider, type_name: self.local_name, name: self.alias }
    }
}

impl fmt::Display for Configuration<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.alias.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}", self.local_name, self.alias)
    }
}

impl<'a> Decl<'a> {
    /// The one that a `provider` block makes, or that a resource uses.
    pub fn configuration(&self) -> Option<Configuration<'a>> {
        let Address { kind, type_name, name } = self.address;
        match (kind, self.value("provider")) {
            (DeclKind::Provider, _) => Some(Configuration { local_name: type_name, alias: name }),
            (_, Some(written)) if kind.is_resource() || kind == DeclKind::Import => {
                Configuration::of(written)
            }
            _ => kind
                .is_resource()
                .then_some(Configuration { local_name: type_name.split('_').next()?, alias: "" }),
        }
    }

    /// The entries of a module call's `providers`.
    pub fn passed_providers(&self) -> &'a [Item] {
        self.value("providers")
            .filter(|_| self.kind() == DeclKind::Module)
            .and_then(Expr::as_object)
            .unwrap_or_default()
    }

    /// What a module call gives for `inner`.
    pub fn passed_as(&self, inner: Configuration) -> Option<&'a Expr> {
        Some(
            &self
                .passed_providers()
                .iter()
                .find(|item| Configuration::of(&item.key) == Some(inner))?
                .value,
        )
    }

    /// Whether this is a `provider` block that does more than hold a place for a caller's.
    pub fn configures_provider(&self) -> bool {
        let mut body = self
            .block()
            .filter(|_| self.kind() == DeclKind::Provider)
            .into_iter()
            .map(|block| &block.body);
        body.any(|body| {
            !body.blocks.is_empty() || body.attributes.iter().any(|it| it.name() != "alias")
        })
    }
}

impl<'a> Module<'a> {
    /// The entries of `configuration_aliases`, each with how it is written.
    pub fn configuration_aliases(&self) -> impl Iterator<Item = (Configuration<'a>, &'a Expr)> {
        let lists = self
            .provider_requirements()
            .filter_map(|entry| entry.value.item("configuration_aliases")?.as_tuple());
        lists.flatten().filter_map(|written| Some((Configuration::of(written)?, written)))
    }

    /// Whether it can use `wanted` without a caller passing that.
    pub fn has_configuration(&self, wanted: Configuration) -> bool {
        self.find(wanted.address()).is_some()
            || (wanted.alias.is_empty()
                && self.provider_requirements().any(|entry| entry.name() == wanted.local_name))
    }
}

impl<'a> Project<'a> {
    /// A `provider` block that configures anything, in this module or one below it.
    pub fn configured_provider(&self, id: ModuleId) -> Option<&Decl<'a>> {
        let (mut pending, mut seen) = (vec![id], FxHashSet::default());
        while let Some(next) = pending.pop() {
            let module = self.module(next);
            if let Some(provider) =
                module.all(DeclKind::Provider).find(|it| it.configures_provider())
            {
                return Some(provider);
            }
            let callees = module
                .all(DeclKind::Module)
                .filter_map(|call| self.exact_callee(Site { module: next, decl: call.id }));
            pending.extend(callees.filter(|callee| seen.insert(*callee)));
        }
        None
    }
}
