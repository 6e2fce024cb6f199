//! The values that a provider or its cloud refuses, though their type fits.

mod constraints;
mod formats;
mod instance_types;
mod pattern;
mod references;
mod test;
mod text;

use std::sync::Arc;

pub use constraints::{Breach, Constrained, Constraints, Quantity, Relation};
use elsa::sync::FrozenMap;
pub use references::Misreading;
pub use test::Test;
pub use text::Text;

use super::admitted::Admitted;
use super::window::Window;
use super::{Demand, Pack, TypeKind};
use crate::source::Name;

pub struct ValueFacts {
    pack: Pack,
    /// Whether they are those of a provider that only resembles this one.
    is_borrowed: bool,
    decoded: FrozenMap<(TypeKind, Name), Box<Option<Arc<Constraints>>>>,
}

impl ValueFacts {
    pub(super) fn new(pack: Pack, is_borrowed: bool) -> Self {
        Self { pack, is_borrowed, decoded: FrozenMap::new() }
    }

    pub(super) fn admitted(&self, provider: &str, demands: &[Demand]) -> Admitted {
        Admitted::new(provider, self.pack.samples(), demands, |samples, versions| {
            let window = Window::reaching_on(samples, versions)?;
            Some(Window { is_open: window.is_open || self.is_borrowed, ..window })
        })
    }

    #[cfg(test)]
    pub(super) fn is_whole(&self) -> bool {
        self.pack.types().all(|(kind, name)| self.of_type(kind, name).is_some())
    }

    pub(super) fn of_type(&self, kind: TypeKind, name: &str) -> Option<Arc<Constraints>> {
        let key = (kind, Name::from(name));
        let decode = || Box::new(self.pack.get(kind, name));
        self.decoded.get(&key).unwrap_or_else(|| self.decoded.insert(key, decode())).clone()
    }
}
