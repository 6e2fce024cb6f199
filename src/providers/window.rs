//! Which samples speak for a range of versions.

use super::{Releases, Sample};
use crate::language::Versions;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Window {
    /// The samples that are admitted, and those of its major version beside any other version that is.
    pub candidates: Releases,
    /// The same for the newest admitted version alone, which is the one that `init` picks.
    pub picked: Releases,
    /// The sample of another major version beside that one. It may excuse something, but accuses nothing.
    pub beyond: Releases,
    /// Whether it admits versions of which the samples say too little.
    pub is_open: bool,
}

impl Window {
    /// Whether one sample is the very version that `init` picks.
    pub fn is_exact(self) -> bool {
        !self.is_open && (self.picked | self.beyond).positions().count() == 1
    }

    /// As [`Self::of`], but the newest sample also speaks, unsurely, for later major versions.
    pub fn reaching_on(samples: &[Sample], admitted: &Versions) -> Option<Self> {
        Self::of(samples, admitted).or_else(|| {
            let (at, newest) = samples.iter().enumerate().next_back()?;
            let own = Releases::one(at);
            let window = Self { candidates: own, picked: own, is_open: true, ..Self::default() };
            admitted.meet(&Versions::after(newest.version)).then_some(window)
        })
    }

    /// `None` if no admitted major version has been sampled.
    pub fn of(samples: &[Sample], admitted: &Versions) -> Option<Self> {
        let mut window = Self::default();
        let mut add = |stretch: Versions, picked: Releases, beyond: Releases, is_open: bool| {
            if admitted.meet(&stretch) {
                window = Self {
                    candidates: window.candidates | picked,
                    picked,
                    beyond,
                    is_open: window.is_open || is_open,
                };
            }
        };
        for (at, sample) in samples.iter().enumerate() {
            let (own, version) = (Releases::one(at), sample.version);
            let lead = version.major().and(&Versions::before(version));
            match at.checked_sub(1).map(|earlier| (Releases::one(earlier), samples[earlier])) {
                Some((earlier, previous)) if previous.version.major() == version.major() => {
                    add(
                        lead.and(&Versions::after(previous.version)),
                        earlier | own,
                        Releases::NONE,
                        !previous.is_bundled,
                    );
                }
                Some((earlier, previous)) => {
                    let is_sparse = !(previous.is_bundled && sample.is_bundled);
                    let rest = previous.version.major().and(&Versions::after(previous.version));
                    add(
                        rest,
                        earlier,
                        if previous.is_last { Releases::NONE } else { own },
                        is_sparse,
                    );
                    add(lead, own, earlier, is_sparse);
                }
                None => add(lead, own, Releases::NONE, true),
            }
            add(Versions::only(version), own, Releases::NONE, false);
        }
        let (at, newest) = samples.iter().enumerate().next_back()?;
        let later = Versions::after(newest.version);
        add(later.and(&newest.version.major()), Releases::one(at), Releases::NONE, true);
        window.is_open |= admitted.meet(&later);
        (!window.candidates.is_empty()).then_some(window)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Version;

    /// The positions of the candidates, of the picked and of that beyond, and whether it is open.
    fn window(constraint: &str) -> Option<(Vec<usize>, Vec<usize>, bool)> {
        let samples =
            ["3.0.0", "3.70.0", "4.0.0", "4.60.0", "5.0.0", "5.20.0"].map(|version| Sample {
                version: Version::parse(version).unwrap(),
                is_last: version == "4.60.0",
                is_bundled: true,
            });
        let window = Window::of(&samples, &Versions::parse(constraint).unwrap())?;
        Some((
            window.candidates.positions().collect(),
            (window.picked | window.beyond).positions().collect(),
            window.is_open,
        ))
    }

    #[test]
    fn a_version_is_judged_by_its_sample_or_by_both_neighbours() {
        assert_eq!(window("4.60.0"), Some((vec![3], vec![3], false)));
        assert_eq!(window("4.10.0"), Some((vec![2, 3], vec![2, 3], false)));
    }

    #[test]
    fn a_major_version_ends_at_its_sample_only_if_that_was_its_last() {
        assert_eq!(window("~> 4.0"), Some((vec![2, 3], vec![3], false)));
        assert_eq!(window("~> 3.0"), Some((vec![0, 1], vec![1, 2], false)));
    }

    #[test]
    fn what_lies_past_the_samples_is_open_or_unknown() {
        assert_eq!(window(">= 5.0"), Some((vec![4, 5], vec![5], true)));
        assert_eq!(window("5.30.0"), Some((vec![5], vec![5], true)));
        assert_eq!(window("~> 6.0"), None);
        assert_eq!(window("< 3"), None);
    }
}
