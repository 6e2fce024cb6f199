//! Which providers and remote modules the modules at some paths need, and in which versions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::selection::{Selection, with_callees};
use super::{Error, Workspace};
use crate::config::Settings;
use crate::language::{DeclKind, Dialect, Version};
use crate::model::{Callee, Decl, Request, Site};
use crate::providers::ProviderAddress;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    pub address: ProviderAddress,
    /// The address as the project writes it.
    pub source: String,
    /// As Terraform reads it. Empty if any version will do.
    pub constraint: String,
    /// Set if only one will.
    pub exact: Option<Version>,
    pub dialect: Option<Dialect>,
}

impl Workspace {
    /// Those of fetched modules too. Each comes with the tool that it is for.
    pub fn requests(
        &mut self,
        settings: &Settings,
        paths: &[PathBuf],
    ) -> Result<BTreeMap<Request, Option<Dialect>>, Error> {
        let mut requests = BTreeMap::new();
        self.for_each_project(settings, paths, |loaded, targets| {
            let (project, selection) = (loaded.project, Selection::new(loaded, targets));
            let of_units = loaded
                .inputs
                .units
                .requests
                .iter()
                .filter(|(unit, _)| selection.targets.covers(unit));
            requests.extend(
                of_units.map(|(unit, request)| (request.clone(), loaded.policies.dialect(unit))),
            );
            let dialect = targets.first().and_then(|path| loaded.policies.dialect(path));
            for id in with_callees(project, selection.modules) {
                let module = project.module(id);
                let is_foreign = |call: &&Decl| {
                    project
                        .callee(Site { module: id, decl: call.id })
                        .is_none_or(Callee::is_whole_copy)
                };
                let wanted = module
                    .all(DeclKind::Module)
                    .filter(is_foreign)
                    .filter_map(|call| Request::of_call(module, call));
                requests.extend(wanted.map(|request| (request, module.dialect.or(dialect))));
            }
            Ok(())
        })?;
        Ok(requests)
    }

    pub fn needs(
        &mut self,
        settings: &Settings,
        paths: &[PathBuf],
    ) -> Result<BTreeSet<Need>, Error> {
        let mut needs = BTreeSet::new();
        self.for_each_project(settings, paths, |loaded, targets| {
            let project = loaded.project;
            for top in Selection::new(loaded, targets).modules {
                let modules: Vec<_> = with_callees(project, [top].into())
                    .into_iter()
                    .map(|id| project.module(id))
                    .collect();
                let addresses: BTreeSet<_> = modules
                    .iter()
                    .flat_map(|module| {
                        module.decls.iter().filter_map(|decl| module.provider_of(decl.id))
                    })
                    .filter(|address| !address.is_built_in())
                    .collect();
                for address in addresses {
                    let source = modules
                        .iter()
                        .find_map(|module| module.full_source(address))
                        .map_or_else(|| address.to_string(), str::to_owned);
                    needs.extend(project.demands(top, address).into_iter().map(|demand| Need {
                        address: address.clone(),
                        source: source.clone(),
                        exact: demand.locked.or_else(|| {
                            Version::parse(demand.constraint.trim_start_matches(['=', ' ']))
                        }),
                        constraint: demand.constraint,
                        dialect: project.module(top).dialect,
                    }));
                }
            }
            Ok(())
        })?;
        Ok(needs)
    }
}
