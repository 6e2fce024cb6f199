//! The part of a tree of modules that bears on what is found in some of them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::resources::is_uniform;
use crate::language::DeclKind;
use crate::model::{Decl, DeclId, ModuleId, Project, Site};

pub struct Focus {
    /// The declarations that are needed of each module.
    needed: FxHashMap<ModuleId, Vec<DeclId>>,
    /// Those that are needed for more than their value.
    examined: FxHashSet<Site>,
}

/// Why a declaration is needed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    /// For what may be found in it, or in a module further down.
    Itself,
    /// For its value.
    Value,
    /// With all that it calls.
    Whole,
}

impl Focus {
    /// Holds the `named` modules with all that they call, the calls that lead there, and all that those
    /// read. `tree` has the callees of each of its modules.
    pub fn on(project: &Project, named: &BTreeSet<ModuleId>, tree: &[ModuleId]) -> Self {
        let sites = |module| {
            project.module(module).decls.iter().map(move |it| Site { module, decl: it.id })
        };
        let claims_name = |site: &Site| {
            let schema = project.schema_in_any_version(*site);
            schema.is_some_and(|it| it.constraints().is_some_and(|it| it.unique_name().is_some()))
        };
        let type_of = |site| project.decl(site).address.type_name;
        let own = || named.iter().copied().flat_map(sites);
        let claiming: FxHashSet<_> = own().filter(claims_name).map(type_of).collect();
        // From anywhere, a resource may take the same name, and a precondition turn the inputs down.
        let has_say = |site: &Site| {
            claiming.contains(type_of(*site)) || has_precondition(project.decl(*site))
        };
        let others = tree.iter().copied().flat_map(sites).filter(has_say);

        let mut pending: Vec<_> = others.chain(own()).map(|site| (site, Need::Itself)).collect();
        pending.extend(own().map(|site| (site, Need::Whole)));
        let (mut seen, mut entered) = (FxHashSet::default(), FxHashSet::default());
        while let Some((site, need)) = pending.pop() {
            if !seen.insert((site, need)) {
                continue;
            }
            let read = read_for(project, site, need);
            pending.extend(read.map(|decl| (Site { decl, ..site }, Need::Value)));
            let inside = project.evaluated_callee(site).into_iter().flat_map(sites);
            let kind = |site: &Site| project.decl(*site).kind();
            match need {
                // Variables are validated whenever their module is entered.
                Need::Itself if entered.insert(site.module) => {
                    pending.extend(project.callers(site.module).iter().map(|call| (*call, need)));
                    let variables = sites(site.module).filter(|it| kind(it) == DeclKind::Variable);
                    pending.extend(variables.map(|it| (it, Need::Value)));
                }
                Need::Itself => {}
                Need::Value => {
                    let is_outer =
                        |it: &Site| matches!(kind(it), DeclKind::Variable | DeclKind::Output);
                    pending.extend(inside.filter(is_outer).map(|it| (it, need)));
                }
                Need::Whole => pending.extend(inside.map(|it| (it, need))),
            }
        }
        let mut needed = FxHashMap::<_, Vec<_>>::default();
        seen.iter().for_each(|(site, _)| needed.entry(site.module).or_default().push(site.decl));
        let examined = seen.into_iter().filter(|(_, need)| *need != Need::Value);
        Self { needed, examined: examined.map(|(site, _)| site).collect() }
    }

    pub(super) fn within(&self, module: ModuleId) -> &[DeclId] {
        self.needed.get(&module).map_or(&[], Vec::as_slice)
    }

    /// Whether what may be found at `site` is of interest.
    pub fn examines(&self, site: Site) -> bool {
        self.examined.contains(&site)
    }
}

fn read_for(project: &Project, site: Site, need: Need) -> impl Iterator<Item = DeclId> {
    let decl = project.decl(site);
    let takes_all = need != Need::Value || !decl.kind().is_resource() || !is_uniform(decl);
    let switch = decl.repetition().map(|(_, expr)| expr).or(decl.enabled());
    let uses = project.module(site.module).uses(site.decl).iter();
    uses.filter(move |it| takes_all || switch.is_some_and(|expr| expr.is(&it.attribute.value)))
        .map(|it| it.target)
}

fn has_precondition(decl: &Decl) -> bool {
    let holders =
        decl.block().into_iter().flat_map(|block| block.nested("lifecycle").chain([block]));
    holders.flat_map(|block| block.nested("precondition")).next().is_some()
}
