use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::stage::Stage;
use super::{Budget, Variable};
use crate::model::{DeclId, DeclKind, ModuleId, Project, Site};

/// The first Terraform release in which `&&` and `||` hide a failure on their other side.
const SHORT_CIRCUIT_SINCE: [u64; 3] = [1, 12, 0];

/// A project, with what all evaluations of it share.
pub struct Program<'a> {
    pub project: &'a Project<'a>,
    pub budget: Budget,
    /// The functions whose calls are kept as sightings.
    pub(super) watched: Vec<&'static str>,
    modules: Vec<Shared<'a>>,
}

#[derive(Default)]
struct Shared<'a> {
    variables: OnceLock<FxHashMap<DeclId, Variable<'a>>>,
    stages: OnceLock<Vec<Stage>>,
    short_circuits: OnceLock<bool>,
}

impl<'a> Program<'a> {
    pub fn new(project: &'a Project<'a>, budget: Budget, watched: Vec<&'static str>) -> Self {
        Self {
            project,
            budget,
            watched,
            modules: project.module_ids().map(|_| Shared::default()).collect(),
        }
    }

    pub fn variable(&self, site: Site) -> Option<&Variable<'a>> {
        let variables = self.modules[site.module.0].variables.get_or_init(|| {
            let declared = self.project.module(site.module).all(DeclKind::Variable);
            declared.map(|decl| (decl.id, Variable::read(self, decl))).collect()
        });
        variables.get(&site.decl)
    }

    pub(super) fn stages(&self, id: ModuleId) -> &[Stage] {
        self.modules[id.0].stages.get_or_init(|| Stage::of_module(self.project.module(id)))
    }

    /// Assumed, unless `required_version` rules it out.
    pub(super) fn short_circuits(&self, id: ModuleId) -> bool {
        *self.modules[id.0].short_circuits.get_or_init(|| {
            let module = self.project.module(id);
            // OpenTofu has done so since its 1.10, and a constraint does not name the tool.
            module.admits_since(SHORT_CIRCUIT_SINCE) || module.admits_since([1, 10, 0])
        })
    }
}
