//! A provider in the versions that a module may run with, and the verdict on what some of them refuse.

use std::sync::Arc;

use super::window::Window;
use super::{Outlook, ProviderAddress, ProviderFacts, Releases};
use crate::diag::Doubt;
use crate::language::{Version, Versions};
use crate::source::Span;

/// What one root asks of a provider.
#[derive(Clone, Debug, PartialEq)]
pub struct Demand {
    pub versions: Versions,
    /// The same as Terraform reads it. Empty if any will do.
    pub constraint: String,
    pub locked: Option<Version>,
    /// Where that is written, or a part of it.
    pub span: Option<Span>,
}

pub struct Provision {
    pub address: ProviderAddress,
    pub facts: Arc<ProviderFacts>,
    windows: Vec<(Window, Demand)>,
    /// Those of all windows.
    pub(super) candidates: Releases,
    pub(super) picked: Releases,
}

/// How sure it is that the provider refuses something.
#[derive(Clone, Debug)]
pub struct Ruling {
    pub doubt: Option<Doubt>,
    /// Where versions differ, those that matter, as in "in aws `~> 5.0`; 4.67 accepts this".
    pub versions: Option<String>,
    /// What decides the version.
    pub span: Option<Span>,
}

impl Provision {
    /// `None` if there are no facts for any of the versions that `demands` admit.
    pub fn new(
        address: ProviderAddress,
        facts: Arc<ProviderFacts>,
        demands: Vec<Demand>,
    ) -> Option<Self> {
        let mut windows: Vec<(Window, Demand)> = Vec::new();
        for demand in demands {
            let window = Window::of(&facts.samples, &demand.versions)
                .filter(|new| windows.iter().all(|(known, _)| known != new));
            windows.extend(window.map(|window| (window, demand)));
        }
        let candidates = windows.iter().map(|(window, _)| window.candidates).collect();
        let picked = windows.iter().map(|(window, _)| window.picked).collect();
        (!windows.is_empty()).then_some(Self { address, facts, windows, candidates, picked })
    }

    pub(super) fn of_all(address: ProviderAddress, facts: Arc<ProviderFacts>) -> Option<Self> {
        let all: Releases = (0..facts.samples.len()).map(Releases::one).collect();
        (!all.is_empty()).then_some(Self {
            address,
            facts,
            windows: Vec::new(),
            candidates: all,
            picked: all,
        })
    }

    /// On something that only the `accepting` releases take, in a block that those `within` have.
    /// `None` if each root gets one that takes it. Otherwise the root that is worst off decides.
    pub(super) fn rule(
        &self,
        within: Releases,
        accepting: Releases,
        outlook: impl FnOnce() -> Outlook,
    ) -> Option<Ruling> {
        let refuses = |window: &Window| window.picked.meets(within - accepting);
        let mut failing = self.windows.iter().filter(|(window, _)| refuses(window)).peekable();
        failing.peek()?;
        let outlook = outlook();
        let doubt_in = |window: &Window| match outlook {
            _ if (window.picked | window.beyond).meets(accepting) => Some(Doubt::UnsampledProvider),
            _ if window.candidates.meets(accepting) => Some(Doubt::OlderProvider),
            _ if !window.is_open && within.covers(window.picked) => None,
            Outlook::Hopeless => None,
            Outlook::Possible => Some(Doubt::LaterProvider),
            Outlook::Open => Some(Doubt::UnsampledProvider),
        };
        let weight =
            |doubt: Option<Doubt>| (doubt.is_some(), doubt == Some(Doubt::UnsampledProvider));
        let (window, demand) = failing.min_by_key(|(window, _)| weight(doubt_in(window)))?;
        let versions = self.contrast(window, demand, accepting);
        Some(Ruling {
            doubt: doubt_in(window),
            span: demand.span.filter(|_| versions.is_some()),
            versions,
        })
    }

    fn contrast(&self, window: &Window, demand: &Demand, accepting: Releases) -> Option<String> {
        let picked = window.picked.positions().next()?;
        let older = accepting.positions().rfind(|position| *position < picked);
        let version =
            |position: usize| self.facts.samples.get(position).map(|sample| sample.version);
        let (name, other) =
            (self.address.name(), version(older.or_else(|| accepting.positions().next())?)?);
        Some(match (demand.locked, older) {
            (Some(locked), _) => {
                format!("in {name} {locked}, which is locked; {other} accepts this")
            }
            (None, Some(older)) if window.candidates.meets(accepting) => {
                format!(
                    "from {name} {} on; {other} accepts this, but `init` picks the newest",
                    version(older + 1)?
                )
            }
            _ => format!("in {name} `{}`; {other} accepts this", demand.constraint),
        })
    }
}
