//! Which providers a module requires, configures and uses.

use super::requirements::entries;
use rustc_hash::FxHashSet;

use super::{Decl, Module, ModuleId, Project, Site};
use crate::language::DeclKind;
use crate::providers::TypeKind;
use crate::source::Span;
use crate::syntax::{Attribute, Expr, ExprKind};

/// The local name and the alias in `aws`, `aws.west` or `aws.west[key]`, with or without quotes.
fn configuration(reference: &Expr) -> Option<(&str, &str)> {
    let reference = if let ExprKind::Index(base, _) = &reference.kind { base } else { reference };
    let written = reference.as_keyword().map(|it| it.split_once('.').unwrap_or((it, "")));
    let read = || reference.as_attr().and_then(|(base, it)| Some((base.as_name()?, &*it.name)));
    written.or_else(read)
}

impl<'a> Module<'a> {
    /// The entries of `required_providers`.
    pub fn provider_requirements(&self) -> impl Iterator<Item = &'a Attribute> {
        let settings = self.all(DeclKind::Settings).filter_map(Decl::block);
        settings.flat_map(entries)
    }

    /// Each place that needs a provider, with the provider's local name.
    pub fn provider_needs(&self) -> &[(&'a str, Span)] {
        self.provider_needs.get_or_init(|| self.find_provider_needs())
    }

    fn find_provider_needs(&self) -> Vec<(&'a str, Span)> {
        let mut needs = Vec::new();
        for decl in self.decls.iter().filter(|it| it.is_readable()) {
            let own = (decl.kind() == DeclKind::Provider).then_some(decl.address.type_name);
            let names = decl.providers().into_iter().map(|it| it.0).chain(own);
            needs.extend(names.map(|name| (name, decl.span)));
        }
        let attributes = self.files.iter().flat_map(|it| it.document.body.all_attributes());
        for call in attributes.flat_map(|it| it.value.descendants()).filter_map(Expr::as_call) {
            let name = call.name().strip_prefix("provider::").and_then(|it| it.split("::").next());
            needs.extend(name.map(|name| (name, call.function.span)));
        }
        needs
    }
}

impl<'a> Project<'a> {
    /// The configuration of the resource at `site`, as the module that `calls` start from names it. `None`
    /// if that is not plain to see, or a module on the way has its own.
    pub fn outermost_configuration(
        &self,
        site: Site,
        calls: impl DoubleEndedIterator<Item = Site>,
    ) -> Option<(&'a str, &'a str)> {
        let is_keyed = |reference: &Expr| matches!(reference.kind, ExprKind::Index(..));
        let resource =
            Some(self.decl(site)).filter(|decl| !decl.value("provider").is_some_and(is_keyed))?;
        let (mut named, mut module) = (*resource.providers().first()?, site.module);
        for call in calls.rev() {
            if self
                .module(module)
                .all(DeclKind::Provider)
                .any(|own| (own.address.type_name, own.name()) == named)
            {
                return None;
            }
            let passed =
                self.decl(call).value("providers").and_then(Expr::as_object).into_iter().flatten();
            if let Some(item) =
                passed.into_iter().find(|item| configuration(&item.key) == Some(named))
            {
                named = configuration(Some(&item.value).filter(|value| !is_keyed(value))?)?;
            }
            module = call.module;
        }
        Some(named)
    }
    /// Whether anything uses the configuration, here or in a module that inherits it. Terraform drops
    /// one that nothing uses without a look.
    pub fn uses_provider(&self, id: ModuleId, provider: &Decl) -> bool {
        let wanted = (provider.address.type_name, provider.name());
        let (mut pending, mut seen) = (vec![id], FxHashSet::default());
        while let Some(next) = pending.pop() {
            let module = self.module(next);
            if next != id && module.find(provider.address).is_some() {
                continue;
            }
            if module.decls.iter().any(|decl| decl.providers().contains(&wanted)) {
                return true;
            }
            let heirs = module
                .all(DeclKind::Module)
                .filter(|call| provider.name().is_empty() && call.value("providers").is_none());
            let callees =
                heirs.filter_map(|call| self.exact_callee(Site { module: next, decl: call.id }));
            pending.extend(callees.filter(|callee| seen.insert(*callee)));
        }
        false
    }
}

impl<'a> Decl<'a> {
    /// The local name of the provider that has the schema of this block.
    pub(super) fn provider_name(&self) -> Option<&'a str> {
        match self.provided_type()? {
            (TypeKind::Provider, _) => Some(self.address.type_name),
            _ => Some(self.providers().first()?.0),
        }
    }
    /// The local name and the alias of each configuration that it uses or hands on.
    fn providers(&self) -> Vec<(&'a str, &'a str)> {
        if self.kind() == DeclKind::Module {
            let passed = self.value("providers").and_then(Expr::as_object).into_iter().flatten();
            return passed.filter_map(|it| configuration(&it.value)).collect();
        }
        let implied =
            self.address.type_name.split('_').next().filter(|_| self.kind().is_resource());
        let implied = implied.map(|name| (name, ""));
        self.value("provider").map_or(implied, configuration).into_iter().collect()
    }
}
