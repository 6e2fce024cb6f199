//! The samples that speak for the versions which a module may run with, and the verdict on what some of
//! them refuse.

use super::window::Window;
use super::{Outlook, Releases, Sample};
use crate::diag::Doubt;
use crate::language::{Version, Versions};
use crate::source::{Name, Span};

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

/// How sure it is that the provider refuses something.
#[derive(Clone, Debug, Default)]
pub struct Ruling {
    pub doubt: Option<Doubt>,
    /// Where versions differ, those that matter, as in "in aws `~> 5.0`; 4.67 accepts this".
    pub versions: Option<String>,
    /// What decides the version.
    pub span: Option<Span>,
}

#[derive(Default)]
pub(super) struct Admitted {
    provider: Name,
    /// Of each sample.
    versions: Vec<Version>,
    windows: Vec<(Window, Demand)>,
    /// Those of all windows.
    pub candidates: Releases,
    pub picked: Releases,
}

impl Admitted {
    pub fn new(
        provider: &str,
        samples: &[Sample],
        demands: &[Demand],
        window_of: impl Fn(&[Sample], &Versions) -> Option<Window>,
    ) -> Self {
        let mut windows: Vec<(Window, Demand)> = Vec::new();
        for demand in demands {
            let window = window_of(samples, &demand.versions)
                .filter(|new| windows.iter().all(|(known, _)| known != new));
            windows.extend(window.map(|window| (window, demand.clone())));
        }
        Self {
            provider: provider.into(),
            versions: samples.iter().map(|sample| sample.version).collect(),
            candidates: windows.iter().map(|(window, _)| window.candidates).collect(),
            picked: windows.iter().map(|(window, _)| window.picked).collect(),
            windows,
        }
    }

    /// As if each sample were the one that some root gets.
    pub fn all(samples: &[Sample]) -> Self {
        let all = (0..samples.len()).map(Releases::one).collect();
        Self { candidates: all, picked: all, ..Self::default() }
    }

    /// The newest sample that some root would get.
    pub fn newest(&self) -> Option<Version> {
        self.versions.get(self.picked.positions().next_back()?).copied()
    }

    /// On something that only the `accepting` releases take, in a block that those `within` have.
    /// `None` if each root gets one that takes it. Otherwise the root that is worst off decides.
    pub fn rule(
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
            Outlook::Fleeting
                if window.is_open || !within.covers(window.picked | window.beyond) =>
            {
                Some(Doubt::UnsampledProvider)
            }
            Outlook::Fleeting => (!window.is_exact()).then_some(Doubt::LaterProvider),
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
        let version = |position: usize| self.versions.get(position);
        let (name, other) =
            (&self.provider, version(older.or_else(|| accepting.positions().next())?)?);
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
