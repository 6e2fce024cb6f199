//! Which `provider` blocks Terraform evaluates. It drops one that nothing uses without a look.

use super::{Decl, DeclKind, Module};
use crate::syntax::Expr;

impl Module<'_> {
    /// Whether a resource of this module, or a module call by name, uses the configuration.
    pub fn uses_provider(&self, provider: &Decl) -> bool {
        let (local_name, alias) = (provider.address.type_name, provider.name());
        let is_named = |expr: &Expr| {
            let written = expr.as_keyword().map(|it| it.split_once('.').unwrap_or((it, "")));
            let read = || expr.as_attr().and_then(|(base, it)| Some((base.as_name()?, &*it.name)));
            written.or_else(read) == Some((local_name, alias))
        };
        self.decls.iter().any(|decl| match decl.value("provider") {
            Some(chosen) if decl.kind().is_resource() => is_named(chosen),
            None if decl.kind().is_resource() => {
                alias.is_empty() && decl.address.type_name.split('_').next() == Some(local_name)
            }
            _ if decl.kind() == DeclKind::Module => {
                let passed = decl.value("providers").and_then(Expr::as_object).unwrap_or_default();
                passed.iter().any(|it| is_named(&it.value))
            }
            _ => false,
        })
    }
}
