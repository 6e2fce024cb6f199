//! The releases that a module's `required_version` admits.

use rustc_hash::FxHashSet;

use super::{Module, ModuleId, Project};
use crate::language::{DeclKind, Since, Versions};
use crate::syntax::Expr;

impl Project<'_> {
    /// Whether a release with `feature` may run the module, by itself or from one of its callers.
    pub fn may_have(&self, id: ModuleId, feature: Since) -> bool {
        self.may_have_unless_seen(id, feature, &mut FxHashSet::default())
    }

    /// No module is among its own callers, so one that was seen has already said no.
    fn may_have_unless_seen(
        &self,
        id: ModuleId,
        feature: Since,
        seen: &mut FxHashSet<ModuleId>,
    ) -> bool {
        if !seen.insert(id) || !self.module(id).may_have(feature) {
            return false;
        }
        let mut callers = self.calling_modules(id).peekable();
        callers.peek().is_none()
            || callers.any(|caller| self.may_have_unless_seen(caller, feature, seen))
    }
}

impl<'a> Module<'a> {
    /// Whether a release with `feature` may run the module.
    pub fn may_have(&self, feature: Since) -> bool {
        feature.is_in_any(self.versions(), self.dialect)
    }

    /// The `required_version` that admits a release without `feature`. A module that has none is
    /// taken to run on current releases.
    pub fn admits_lack_of(&self, feature: Since) -> Option<&'a Expr> {
        let may_lack = feature.is_missing_in_any(self.versions(), self.dialect);
        self.version_constraints().next().filter(|_| may_lack)
    }

    /// A constraint that cannot be read rules nothing out.
    fn versions(&self) -> &Versions {
        self.versions.get_or_init(|| {
            let each = self
                .version_constraints()
                .filter_map(|written| Versions::parse(written.as_text()?));
            each.fold(Versions::all(), |all, next| all.and(&next))
        })
    }

    fn version_constraints(&self) -> impl Iterator<Item = &'a Expr> {
        let written =
            self.all(DeclKind::Settings).filter_map(|settings| settings.value("required_version"));
        written.filter(|constraint| constraint.as_text().is_some())
    }
}
