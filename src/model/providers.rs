//! Which providers a module requires, configures and uses.

use rustc_hash::FxHashSet;

use super::requirements::entries;
use super::{Configuration, Decl, Module, ModuleId, Project, Site};
use crate::language::DeclKind;
use crate::source::Span;
use crate::syntax::{Attribute, Expr, ExprKind};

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
            needs.extend(decl.configurations().map(|it| (it.local_name, decl.span)));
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
    ) -> Option<Configuration<'a>> {
        let is_keyed = |reference: &Expr| matches!(reference.kind, ExprKind::Index(..));
        let resource =
            Some(self.decl(site)).filter(|decl| !decl.value("provider").is_some_and(is_keyed))?;
        let (mut named, mut module) = (resource.configuration()?, site.module);
        for call in calls.rev() {
            if self.module(module).find(named.address()).is_some() {
                return None;
            }
            if let Some(passed) = self.decl(call).passed_as(named) {
                named = Configuration::of(passed).filter(|_| !is_keyed(passed))?;
            }
            module = call.module;
        }
        Some(named)
    }

    /// Whether anything uses the configuration, here or in a module that inherits it. Terraform drops
    /// one that nothing uses without a look.
    pub fn uses_provider(&self, id: ModuleId, provider: &Decl) -> bool {
        let wanted = provider.configuration();
        let (mut pending, mut seen) = (vec![id], FxHashSet::default());
        while let Some(next) = pending.pop() {
            let module = self.module(next);
            if next != id && module.find(provider.address).is_some() {
                continue;
            }
            let users = module.decls.iter().filter(|decl| decl.kind() != DeclKind::Provider);
            if users.flat_map(Decl::configurations).any(|used| Some(used) == wanted) {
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
        self.provided_type().and(self.configuration()).map(|it| it.local_name)
    }

    /// Each that it makes, uses or hands on.
    fn configurations(&self) -> impl Iterator<Item = Configuration<'a>> {
        let passed =
            self.passed_providers().iter().filter_map(|item| Configuration::of(&item.value));
        self.configuration().into_iter().chain(passed)
    }
}
