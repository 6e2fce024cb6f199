//! Which providers a module requires, configures and uses.

use super::{Decl, DeclKind, Module};
use crate::source::Span;
use crate::syntax::{Attribute, Expr};

/// The provider's name in `aws`, `aws.west` or `aws.west[key]`, with or without quotes.
fn local_name(reference: &Expr) -> Option<&str> {
    reference.root().as_keyword()?.split('.').next()
}

impl<'a> Module<'a> {
    /// The entries of `required_providers`.
    pub fn provider_requirements(&self) -> impl Iterator<Item = &'a Attribute> {
        let settings = self.all(DeclKind::Settings).filter_map(Decl::block);
        settings.flat_map(|it| it.nested("required_providers")).flat_map(|it| &it.body.attributes)
    }

    /// Each place that needs a provider, with the provider's local name.
    pub fn provider_needs(&self) -> Vec<(&'a str, Span)> {
        let mut needs = Vec::new();
        for decl in &self.decls {
            let implied = decl.address.type_name.split('_').next();
            let names: Vec<_> = match decl.kind() {
                _ if !decl.is_readable() => continue,
                DeclKind::Provider => vec![decl.address.type_name],
                DeclKind::Module => decl.passed_providers().filter_map(local_name).collect(),
                kind if kind.is_resource() => {
                    decl.value("provider").map_or(implied, local_name).into_iter().collect()
                }
                _ => decl.value("provider").and_then(local_name).into_iter().collect(),
            };
            needs.extend(names.into_iter().map(|name| (name, decl.span)));
        }
        let attributes = self.files.iter().flat_map(|it| it.document.body.all_attributes());
        for call in attributes.flat_map(|it| it.value.descendants()).filter_map(Expr::as_call) {
            let name = call.name().strip_prefix("provider::").and_then(|it| it.split("::").next());
            needs.extend(name.map(|name| (name, call.function.span)));
        }
        needs
    }

    /// Whether a resource of this module, or a module call by name, uses the configuration. Terraform
    /// drops one that nothing uses without a look.
    pub fn uses_provider(&self, provider: &Decl) -> bool {
        let (local_name, alias) = (provider.address.type_name, provider.name());
        let is_named = |expr: &Expr| {
            let expr =
                if let crate::syntax::ExprKind::Index(base, _) = &expr.kind { base } else { expr };
            let written = expr.as_keyword().map(|it| it.split_once('.').unwrap_or((it, "")));
            let read = || expr.as_attr().and_then(|(base, it)| Some((base.as_name()?, &*it.name)));
            written.or_else(read) == Some((local_name, alias))
        };
        self.decls.iter().any(|decl| match decl.value("provider") {
            Some(chosen) if decl.kind().is_resource() || decl.kind() == DeclKind::Import => {
                is_named(chosen)
            }
            None if decl.kind().is_resource() => {
                alias.is_empty() && decl.address.type_name.split('_').next() == Some(local_name)
            }
            _ if decl.kind() == DeclKind::Module => decl.passed_providers().any(is_named),
            _ => false,
        })
    }
}

impl<'a> Decl<'a> {
    /// The configurations that a module call hands on.
    fn passed_providers(&self) -> impl Iterator<Item = &'a Expr> {
        self.value("providers").and_then(Expr::as_object).into_iter().flatten().map(|it| &it.value)
    }
}
