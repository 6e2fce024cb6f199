use std::ops::{BitAnd, BitOr, Sub};

use serde::{Deserialize, Serialize};

/// Some of a provider's sampled releases, by their positions from the oldest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Releases(u64);

impl Releases {
    pub(super) const MAX: usize = u64::BITS as usize;
    pub const NONE: Self = Self(0);

    pub(super) fn one(position: usize) -> Self {
        Self(1 << position)
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn covers(self, other: Self) -> bool {
        (other - self).is_empty()
    }

    pub(super) fn positions(self) -> impl DoubleEndedIterator<Item = usize> {
        (0..Self::MAX).filter(move |position| self.meets(Self::one(*position)))
    }

    pub fn each(self) -> impl Iterator<Item = Self> {
        self.positions().map(Self::one)
    }
}

impl BitOr for Releases {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Releases {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Releases {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Self> for Releases {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        all.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}
