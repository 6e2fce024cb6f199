//! Which provider stands behind each local name of a module, and in which versions.

use rustc_hash::FxHashMap;

use super::{Decl, DeclId, Module};
use crate::language::DeclKind;
use crate::providers::{ProviderAddress, TypeKind};
use crate::syntax::{Attribute, Block, Expr};

#[derive(Clone, Debug)]
pub(super) struct Requirement<'a> {
    local_name: &'a str,
    source: &'a str,
    pub address: ProviderAddress,
    pub constraint: Option<&'a Expr>,
}

impl<'a> Requirement<'a> {
    fn of(entry: &'a Attribute) -> Option<Self> {
        let source = entry.value.item("source").map_or(Some(entry.name()), Expr::as_text)?;
        let constraint =
            entry.value.item("version").or(entry.value.as_text().map(|_| &entry.value));
        Some(Self {
            local_name: entry.name(),
            source,
            address: ProviderAddress::parse(source)?,
            constraint,
        })
    }
}

pub(super) fn entries(settings: &Block) -> impl Iterator<Item = &Attribute> {
    settings.nested("required_providers").flat_map(|block| &block.body.attributes)
}

impl<'a> Decl<'a> {
    /// What a provider has the schema of this block under.
    pub fn provided_type(&self) -> Option<(TypeKind, &'a str)> {
        let kind = TypeKind::of(self.kind())?;
        Some((kind, if kind == TypeKind::Provider { "" } else { self.address.type_name }))
    }
}

impl<'a> Module<'a> {
    /// The provider of a resource or of a `provider` block. `None` where a
    /// file that cannot be read may name another.
    pub fn provider_of(&self, decl: DeclId) -> Option<&ProviderAddress> {
        let addresses = self.provider_addresses.get_or_init(|| {
            let mut by_name = FxHashMap::default();
            let address = |decl: &Decl<'a>| {
                let name = decl.provider_name()?;
                by_name.entry(name).or_insert_with(|| self.provider_address(name)).clone()
            };
            self.decls.iter().map(address).collect()
        });
        addresses[decl.index()].as_ref()
    }

    pub fn provider_address(&self, local_name: &str) -> Option<ProviderAddress> {
        match self.requirements().iter().find(|requirement| requirement.local_name == local_name) {
            Some(requirement) => Some(requirement.address.clone()),
            None if self.provider_requirements().any(|entry| entry.name() == local_name) => None,
            None if self.all(DeclKind::Settings).any(|settings| !settings.is_readable()) => None,
            None => ProviderAddress::parse(local_name),
        }
    }

    /// How the module writes `address`, if it names the host. The tools differ in which they assume.
    pub fn full_source(&self, address: &ProviderAddress) -> Option<&'a str> {
        let mut sources = self
            .requirements()
            .iter()
            .filter(|requirement| requirement.address == *address)
            .map(|requirement| requirement.source);
        sources.find(|source| source.split('/').count() == 3)
    }

    pub(super) fn requirements(&self) -> &[Requirement<'a>] {
        self.requirements.get_or_init(|| {
            let generated =
                self.additions.iter().flat_map(|added| &added.files).flat_map(|(_, blocks)| blocks);
            let replacing = generated
                .chain(self.overriding_blocks())
                .filter(|block| block.kind() == "terraform")
                .flat_map(entries);
            let mut all: Vec<_> = replacing.filter_map(Requirement::of).collect();
            // What terragrunt generates replaces a module's own constraints, also where it is not known.
            let is_replaced = all.is_empty()
                && self.additions.iter().any(|added| added.words.contains("required_providers"));
            for own in self.provider_requirements().filter_map(Requirement::of) {
                if all.iter().all(|earlier| earlier.local_name != own.local_name) {
                    all.push(Requirement {
                        constraint: own.constraint.filter(|_| !is_replaced),
                        ..own
                    });
                }
            }
            for block in
                self.all(DeclKind::Provider).filter(|block| block.value("version").is_some())
            {
                let local_name = block.address.type_name;
                let named = all
                    .iter()
                    .find(|earlier| earlier.local_name == local_name)
                    .map(|earlier| earlier.address.clone());
                let address = named.or_else(|| ProviderAddress::parse(local_name));
                all.extend(address.map(|address| Requirement {
                    local_name,
                    source: local_name,
                    address,
                    constraint: block.value("version"),
                }));
            }
            all
        })
    }
}
