//! The releases that a module's `required_version` admits.

use rustc_hash::FxHashSet;

use super::{Module, ModuleId, Project};
use crate::diag::Doubt;
use crate::language::{Dialect, Since, Versions};
use crate::source::kind::LOCK_FILE;
use crate::source::{FileKind, FileSystem};
use crate::syntax::Expr;

impl Project<'_> {
    /// Whether a release with `feature` may run the module, by itself or from one of its callers.
    pub fn may_have(&self, id: ModuleId, feature: Since) -> bool {
        self.may_have_unless_seen(id, feature, &mut FxHashSet::default())
    }

    /// Why code that fails only with `feature` may not fail in the module.
    pub fn doubt_of_having(&self, id: ModuleId, feature: Since) -> Option<Doubt> {
        if !self.may_have(id, feature) {
            return Some(Doubt::OtherRelease);
        }
        let may_lack =
            self.module(id).admits_lack_of(feature).is_some() && self.pinned(id).is_none();
        may_lack.then_some(Doubt::SomeReleases)
    }

    /// The same for code that fails only without it. A module that has no constraint is taken to run
    /// on the releases that tfsift is tested against.
    pub fn doubt_of_lacking(&self, id: ModuleId, feature: Since) -> Option<Doubt> {
        let module = self.module(id);
        module.version_constraints().next()?;
        match module.admits_lack_of(feature) {
            None => Some(Doubt::OtherRelease),
            Some(_) => self.may_have(id, feature).then_some(Doubt::SomeReleases),
        }
    }

    /// Whether its files, or those that pin its tools, are OpenTofu's.
    pub fn shows_opentofu(&self, id: ModuleId) -> bool {
        let (folder, files) = (self.folder(id), self.resolver.files(&self.folder(id).dir));
        let mut above = folder.dir.ancestors().take_while(|above| above.starts_with(&self.root));
        folder
            .files
            .iter()
            .any(|file| matches!(file.source.kind, FileKind::Configuration { is_tofu: true, .. }))
            || files
                .open(&folder.dir.join(LOCK_FILE))
                .is_ok_and(|lock| lock.text.contains("opentofu"))
            || above.any(|dir| files.is_file(&dir.join(".opentofu-version")))
    }

    /// The release that tfenv and its like would run.
    fn pinned(&self, id: ModuleId) -> Option<Versions> {
        let dir = &self.folder(id).dir;
        let (files, above) = (
            self.resolver.files(dir),
            dir.ancestors().take_while(|above| above.starts_with(&self.root)),
        );
        let mut pins = above.filter_map(|above| files.read(&above.join(".terraform-version")).ok());
        Versions::parse(str::from_utf8(&pins.next()?).ok()?.trim())
    }

    /// No module is among its own callers, so one that was seen has already said no.
    fn may_have_unless_seen(
        &self,
        id: ModuleId,
        feature: Since,
        seen: &mut FxHashSet<ModuleId>,
    ) -> bool {
        let module = self.module(id);
        let is_pinned_before =
            || self.pinned(id).is_some_and(|pinned| !feature.is_in_any(&pinned, module.dialect));
        if !seen.insert(id) || !module.may_have(feature) || is_pinned_before() {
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

    /// The same among the releases of one tool.
    pub fn may_have_in(&self, feature: Since, dialect: Dialect) -> bool {
        feature.is_in_any(self.versions(), Some(dialect))
    }

    /// The `required_version` that admits a release without `feature`. A module that has none is
    /// taken to run on current releases.
    pub fn admits_lack_of(&self, feature: Since) -> Option<&'a Expr> {
        let may_lack = feature.is_missing_in_any(self.versions(), self.dialect);
        self.version_constraints().next().filter(|_| may_lack)
    }

    /// A constraint that cannot be read, or met, rules nothing out.
    fn versions(&self) -> &Versions {
        self.versions.get_or_init(|| {
            let each = self
                .version_constraints()
                .filter_map(|written| Versions::parse(written.as_text()?));
            let admitted = each.fold(Versions::all(), |all, next| all.and(&next));
            if admitted.is_empty() { Versions::all() } else { admitted }
        })
    }

    pub(super) fn version_constraints(&self) -> impl Iterator<Item = &'a Expr> {
        let settings = self.settings_with(|block| block.value("required_version").is_some());
        let written = settings.into_iter().filter_map(|block| block.value("required_version"));
        written.filter(|constraint| constraint.as_text().is_some())
    }
}
