//! The part of a tree of modules that bears on what is found in some of them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::resources::is_uniform;
use crate::language::DeclKind;
use crate::model::{Decl, DeclId, ModuleId, Project, Site, Use};

/// For each module, why its declarations are needed.
pub struct Focus(FxHashMap<ModuleId, FxHashMap<DeclId, Needs>>);

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Needs: u8 {
        const VALUE = 1;
        /// For what may be found in it.
        const FINDINGS = 1 << 1;
        /// Each call that leads to it has to be made.
        const WAY = 1 << 2;
        /// With everything in the module that it calls.
        const CALLEE = 1 << 3;
    }
}

fn sites(project: &Project, module: ModuleId) -> impl Iterator<Item = Site> {
    project.module(module).decls.iter().map(move |decl| Site { module, decl: decl.id })
}

impl Focus {
    /// Holds the `named` modules with all that they call, the calls that lead there, and all that those
    /// read. `tree` has the callees of each of its modules.
    pub fn on(project: &Project, named: &BTreeSet<ModuleId>, tree: &[ModuleId]) -> Self {
        let own = || named.iter().flat_map(|id| sites(project, *id));
        let claims_name = |site: &Site| {
            let schema = project.schema_in_any_version(*site);
            schema.is_some_and(|it| it.constraints().is_some_and(|it| it.unique_name().is_some()))
        };
        let type_of = |site| project.decl(site).address.type_name;
        let claiming: FxHashSet<_> = own().filter(claims_name).map(type_of).collect();
        // From anywhere, a resource may take the same name, and a precondition turn the inputs down.
        let has_say = |site: &Site| {
            claiming.contains(type_of(*site)) || has_block(project.decl(*site), "precondition")
        };
        let others = tree.iter().flat_map(|id| sites(project, *id)).filter(has_say);
        let calls = named.iter().flat_map(|id| project.callers(*id)).copied();

        let mut pending: Vec<_> =
            others.chain(calls).map(|site| (site, Needs::FINDINGS | Needs::WAY)).collect();
        pending.extend(own().map(|site| (site, Needs::FINDINGS | Needs::CALLEE)));
        let mut focus = Self(FxHashMap::default());
        while !pending.is_empty() {
            while let Some((site, needs)) = pending.pop() {
                focus.add(project, site, needs, &mut pending);
            }
            // A call has to pass more, now that more variables are needed.
            let all = focus
                .0
                .iter()
                .flat_map(|(&module, decls)| decls.keys().map(move |&decl| Site { module, decl }));
            let read = all
                .filter(|site| project.decl(*site).kind() == DeclKind::Module)
                .flat_map(|call| focus.read_by(project, call));
            let missing = read.filter(|site| !focus.needs(*site).contains(Needs::VALUE));
            pending.extend(missing.map(|site| (site, Needs::VALUE)));
        }
        focus
    }

    fn add(
        &mut self,
        project: &Project,
        site: Site,
        needs: Needs,
        pending: &mut Vec<(Site, Needs)>,
    ) {
        let added = needs - self.needs(site);
        if added.is_empty() {
            return;
        }
        *self.0.entry(site.module).or_default().entry(site.decl).or_default() |= added;
        pending.extend(self.read_by(project, site).map(|read| (read, Needs::VALUE)));
        if added.contains(Needs::WAY) {
            pending.extend(project.callers(site.module).iter().map(|call| (*call, Needs::WAY)));
        }
        let of_inner = |inner: &Decl| match inner.kind() {
            _ if added.contains(Needs::CALLEE) => Needs::FINDINGS | Needs::CALLEE,
            DeclKind::Output => added & Needs::VALUE,
            // A value that is turned down fails for all its readers.
            DeclKind::Variable if has_block(inner, "validation") => Needs::VALUE,
            _ => Needs::empty(),
        };
        let inside = project.evaluated_callee(site).into_iter().flat_map(|id| sites(project, id));
        pending.extend(inside.map(|inner| (inner, of_inner(project.decl(inner)))));
    }

    /// What has to be evaluated for the sake of `site`.
    fn read_by(&self, project: &Project, site: Site) -> impl Iterator<Item = Site> {
        let (switch, skips_body) = (project.decl(site).switch(), self.skips_body(project, site));
        let matters = move |read: &&Use| {
            switch.is_some_and(|expr| expr.is(&read.attribute.value))
                || (!skips_body && !self.skips_argument(project, site, read.attribute.name()))
        };
        let read = project.module(site.module).uses(site.decl).iter().filter(matters);
        read.map(move |read| Site { decl: read.target, ..site })
    }

    fn needs(&self, site: Site) -> Needs {
        self.0
            .get(&site.module)
            .and_then(|decls| decls.get(&site.decl))
            .copied()
            .unwrap_or_default()
    }

    pub(super) fn within(&self, module: ModuleId) -> impl Iterator<Item = DeclId> {
        self.0.get(&module).into_iter().flat_map(FxHashMap::keys).copied()
    }

    /// Whether what may be found at `site` is of interest.
    pub fn examines(&self, site: Site) -> bool {
        self.needs(site).contains(Needs::FINDINGS)
    }

    /// Whether it is enough to know which instances the resource at `site` has.
    pub(super) fn skips_body(&self, project: &Project, site: Site) -> bool {
        let decl = project.decl(site);
        decl.kind().is_resource() && is_uniform(decl) && !self.examines(site)
    }

    /// Whether `call` can do without giving its module the variable `name`.
    pub(super) fn skips_argument(&self, project: &Project, call: Site, name: &str) -> bool {
        let callee = project.exact_callee(call).filter(|_| !self.examines(call));
        let variable = callee.and_then(|module| {
            Some(Site { module, decl: project.module(module).variable(name)?.id })
        });
        variable.is_some_and(|variable| self.needs(variable).is_empty())
    }
}

/// Whether `decl` has a block of that `kind`, itself or in its `lifecycle`.
fn has_block(decl: &Decl, kind: &str) -> bool {
    let holders = decl.block().into_iter().flat_map(|it| it.nested("lifecycle").chain([it]));
    holders.flat_map(|holder| &holder.body.blocks).any(|block| block.kind() == kind)
}
