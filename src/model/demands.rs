//! Which versions of a provider a module runs with. Its roots decide that, each for its whole tree.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenMap;

use super::contradictions::Pin;
use super::{ModuleId, Project, Site};
use crate::diag::wording::nearest;
use crate::language::{Version, Versions};
use crate::providers::{BlockSchema, Demand, ProviderAddress, ProviderFacts, Provision};
use crate::source::Span;
use crate::source::kind::LOCK_FILE;
use crate::syntax::Block;

/// What is worked out about the providers of one module when it is first asked for.
#[derive(Default)]
pub(super) struct Provisions<'a> {
    /// Those of the module and of all that it calls.
    pub pins: OnceLock<Vec<Pin<'a>>>,
    /// Each module that it is run through, with the lock file's entries for that run.
    runs: OnceLock<Vec<(ModuleId, Arc<[Lock]>)>>,
    by_address: FrozenMap<ProviderAddress, Box<Option<Arc<Provision>>>>,
    schemas: FrozenMap<Site, Box<Option<BlockSchema>>>,
}

#[derive(PartialEq)]
pub(super) struct Lock {
    pub address: ProviderAddress,
    pub version: Version,
    pub span: Span,
}

impl Project<'_> {
    /// The facts for every version, whichever a module gets.
    pub fn provider_facts(&self, address: &ProviderAddress) -> &Arc<ProviderFacts> {
        self.resolver.catalog.facts(self.sources().fs(), address)
    }

    /// The provider behind `site`, when the module `top` is evaluated and has led there.
    pub fn provision(&self, top: ModuleId, site: Site) -> Option<&Arc<Provision>> {
        let (known, address) =
            (&self.provisions(top).by_address, self.module(site.module).provider_of(site.decl)?);
        let provision = known.get(address).unwrap_or_else(|| {
            let made = Provision::new(
                address.clone(),
                Arc::clone(self.provider_facts(address)),
                &self.demands(top, address),
            );
            known.insert(address.clone(), Box::new(made.map(Arc::new)))
        });
        provision.as_ref()
    }

    /// The same for the schema of its block.
    pub fn schema(&self, top: ModuleId, site: Site) -> Option<&BlockSchema> {
        let (known, (kind, name)) =
            (&self.provisions(top).schemas, self.decl(site).provided_type()?);
        let find = || self.provision(top, site)?.block(kind, name);
        known.get(&site).unwrap_or_else(|| known.insert(site, Box::new(find()))).as_ref()
    }

    /// The same for the last of `blocks`, which lie within each other and start with that at `site`.
    pub fn schema_within<'b>(
        &self,
        site: Site,
        blocks: impl IntoIterator<Item = &'b Block>,
    ) -> Option<BlockSchema> {
        let (mut schema, mut is_content) = (self.schema(site.module, site)?.clone(), false);
        for block in blocks.into_iter().skip(1) {
            if !std::mem::replace(&mut is_content, block.kind() == "dynamic") {
                schema = schema.of_block(block.generated_type())?;
            }
        }
        Some(schema)
    }

    /// What the block at `site` may hold in any version, or one of the type that it misspells.
    pub fn schema_in_any_version(&self, site: Site) -> Option<BlockSchema> {
        let (address, (kind, name)) =
            (self.module(site.module).provider_of(site.decl)?, self.decl(site).provided_type()?);
        let any = self.resolver.catalog.any_version(self.sources().fs(), address)?;
        any.block(kind, name)
            .or_else(|| any.block(kind, nearest(name, any.facts.types_like(kind, name))?))
    }

    /// One for each way in which the module is run.
    pub fn demands(&self, id: ModuleId, address: &ProviderAddress) -> Vec<Demand> {
        let demand = |(root, locks): &(ModuleId, Arc<[Lock]>)| {
            let (versions, written) = Pin::together(self.tree_pins(*root), address);
            let texts: Vec<_> =
                written.iter().filter_map(|constraint| constraint.as_text()).collect();
            let span = written.first().map(|constraint| constraint.span);
            // A lock that the constraints have left behind is about to be upgraded.
            match locks
                .iter()
                .find(|lock| lock.address == *address && versions.contains(lock.version))
            {
                Some(lock) => Demand {
                    versions: Versions::only(lock.version),
                    constraint: lock.version.in_full(),
                    locked: Some(lock.version),
                    span: Some(lock.span),
                },
                None => Demand { versions, constraint: texts.join(", "), locked: None, span },
            }
        };
        self.runs(id).iter().map(demand).collect()
    }

    pub(super) fn runs(&self, id: ModuleId) -> &[(ModuleId, Arc<[Lock]>)] {
        self.provisions(id).runs.get_or_init(|| {
            let dir = &*self.folder(id).dir;
            let callers =
                self.callers(id).iter().filter(|call| self.exact_callee(**call).is_some());
            let mut runs: Vec<_> =
                callers.flat_map(|call| self.runs(call.module)).cloned().collect();
            // Terragrunt keeps the lock file beside each unit.
            let units = self.generated.units.get(dir).into_iter().flatten().map(PathBuf::as_path);
            runs.extend(units.map(|unit| (id, self.locks(dir, unit))));
            if runs.is_empty() || self.has_backend(id) {
                runs.push((id, self.locks(dir, dir)));
            }
            runs.sort_by_key(|(root, _)| *root);
            runs.dedup();
            runs
        })
    }

    /// The entries of the lock file in `dir`, on behalf of the module in `reader`.
    fn locks(&self, reader: &Path, dir: &Path) -> Arc<[Lock]> {
        let file = self.resolver.files(reader).open(&dir.join(LOCK_FILE));
        let blocks =
            file.iter().flat_map(|file| self.documents.parse(file).body.blocks_of("provider"));
        let lock = |block: &Block| {
            let version = block.value("version")?;
            Some(Lock {
                address: ProviderAddress::parse(block.label(0)?)?,
                version: Version::parse(version.as_text()?)?,
                span: version.span,
            })
        };
        blocks.filter_map(lock).collect()
    }
}
