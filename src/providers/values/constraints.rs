//! What one type, block or argument is held to. `scripts/providers/value_facts.py` writes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::references::Wanted;
use super::{Test, Text};
use crate::diag::Doubt;
use crate::providers::{Outlook, Provision, Releases, Ruling};
use crate::source::Name;
use crate::value::Form;

#[derive(Debug, Serialize, Deserialize)]
pub struct Constraints {
    pub(in crate::providers) members: BTreeMap<Name, Arc<Self>>,
    /// The releases that have it, and were asked about it.
    probed: Releases,
    /// What `validate` has confirmed of those.
    limits: Vec<(Releases, Limit)>,
    relations: Vec<(Releases, Relation)>,
    /// What the cloud says of itself.
    published: Vec<Limit>,
    /// The type that an argument is named for, and the noun by which it calls that.
    pub(super) refers_to: Option<(Name, Name)>,
    pub(super) wants: Option<Wanted>,
    /// What the `id` of a type is.
    pub(super) id: Option<(Releases, Form)>,
    pub(super) is_referred_to: bool,
    /// The argument of a type in which no two may agree.
    unique_name: Option<Name>,
}

/// A value must pass one of the tests, or be one of the exceptions.
#[derive(Debug, Serialize, Deserialize)]
struct Limit {
    any_of: Arc<[Test]>,
    exceptions: Vec<Name>,
}

/// If `when` is set, so many of the `members` must be. Each is a path from the block.
#[derive(Debug, Serialize, Deserialize)]
pub struct Relation {
    pub when: Vec<Name>,
    pub kind: Quantity,
    pub members: Vec<Vec<Name>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Quantity {
    AtMostOne,
    AtLeastOne,
}

/// The tests that a value fails, of which it had to pass one.
#[derive(Clone, Debug)]
pub struct Breach {
    pub tests: Arc<[Test]>,
    /// Whether only the cloud refuses it.
    pub is_published: bool,
}

/// Constraints, in the versions that a module may run with.
#[derive(Clone, Copy)]
pub struct Constrained<'s> {
    pub(super) provision: &'s Provision,
    pub(super) own: &'s Constraints,
}

impl Limit {
    fn refuses(&self, text: &Text) -> bool {
        !self.exceptions.iter().any(|exception| text.whole() == Some(exception))
            && self.any_of.iter().all(|test| test.refuses(text))
    }

    fn outlook(&self, text: &Text) -> Outlook {
        self.any_of.iter().map(|test| test.outlook(text)).max().unwrap_or(Outlook::Open)
    }

    fn breach(&self, is_published: bool) -> Breach {
        Breach { tests: Arc::clone(&self.any_of), is_published }
    }
}

impl<'s> Constrained<'s> {
    pub(in crate::providers) fn new(provision: &'s Provision, own: &'s Constraints) -> Self {
        Self { provision, own }
    }

    pub fn member(self, name: &str) -> Option<Self> {
        Some(Self { own: self.own.members.get(name)?, ..self })
    }

    pub fn unique_name(self) -> Option<&'s str> {
        self.own.unique_name.as_deref()
    }

    /// The provider's objection, unless the cloud has a surer one.
    pub fn judge(self, text: &Text) -> Option<(Breach, Ruling)> {
        let is_sure =
            |(_, ruling): &(Breach, Ruling)| ruling.doubt != Some(Doubt::UnsampledProvider);
        match self.judge_as_provider(text) {
            Some(found) if is_sure(&found) => Some(found),
            doubtful => self.judge_as_cloud(text).or(doubtful),
        }
    }

    fn judge_as_provider(self, text: &Text) -> Option<(Breach, Ruling)> {
        let picked = self.provision.values.picked;
        let limits = self.own.limits.iter();
        let breached = limits
            .clone()
            .filter(|(releases, limit)| releases.meets(picked) && limit.refuses(text));
        let (_, limit) = breached.min_by_key(|(_, limit)| limit.outlook(text))?;
        let refusing =
            limits.filter(|(_, limit)| limit.refuses(text)).map(|(releases, _)| *releases);
        Some((limit.breach(false), self.rule_against(refusing.collect(), limit.outlook(text))?))
    }

    fn judge_as_cloud(self, text: &Text) -> Option<(Breach, Ruling)> {
        let limit = self.own.published.iter().find(|limit| limit.refuses(text))?;
        let doubt = (limit.outlook(text) > Outlook::Possible).then_some(Doubt::NewInCloud);
        Some((limit.breach(true), Ruling { doubt, ..Ruling::default() }))
    }

    /// Those of a block, each with the releases that hold to it.
    pub fn relations(self) -> impl Iterator<Item = (Releases, &'s Relation)> {
        self.own.relations.iter().map(|(releases, relation)| (*releases, relation))
    }

    /// On something that the `refusing` releases refuse.
    pub fn rule_against(self, refusing: Releases, outlook: Outlook) -> Option<Ruling> {
        let is_borrowed = self.provision.facts.values.as_ref().is_some_and(|it| it.is_borrowed);
        let least = if is_borrowed { Outlook::Possible } else { Outlook::Hopeless };
        self.provision
            .values
            .rule(self.own.probed, self.own.probed - refusing, || outlook.max(least))
    }
}
