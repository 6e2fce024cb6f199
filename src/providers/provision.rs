//! A provider in the versions that a module may run with.

use std::sync::Arc;

use super::admitted::Admitted;
use super::window::Window;
use super::{Demand, ProviderAddress, ProviderFacts};
use crate::language::{Version, Versions};

pub struct Provision {
    pub address: ProviderAddress,
    pub facts: Arc<ProviderFacts>,
    /// Among the releases whose schemas are known.
    pub(super) schemas: Admitted,
    /// Among those, fewer, that were asked about values.
    pub(super) values: Admitted,
}

impl Provision {
    /// `None` if there are no facts for any of the versions that `demands` admit.
    pub fn new(
        address: ProviderAddress,
        facts: Arc<ProviderFacts>,
        demands: &[Demand],
    ) -> Option<Self> {
        let only = [Demand {
            versions: Versions::only(Version::ZERO),
            constraint: String::new(),
            locked: None,
            span: None,
        }];
        let demands = if address.is_built_in() { &only } else { demands };
        let schemas = Admitted::new(address.name(), &facts.samples, demands, Window::of);
        let values = facts.values.as_ref().map(|values| values.admitted(address.name(), demands));
        let values = values.unwrap_or_default();
        (!schemas.picked.is_empty()).then_some(Self { address, facts, schemas, values })
    }

    pub(super) fn of_all(address: ProviderAddress, facts: Arc<ProviderFacts>) -> Option<Self> {
        let (schemas, values) = (Admitted::all(&facts.samples), Admitted::default());
        (!facts.is_empty()).then_some(Self { address, facts, schemas, values })
    }
}
