//! Which providers the modules at some paths need, and in which versions.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::selection::{Selection, with_callees};
use super::{Error, Workspace};
use crate::config::Settings;
use crate::language::{Dialect, Version};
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
