//! Version constraints that cannot all be met.

use super::{Module, ModuleId, Project, Site};
use crate::language::{DeclKind, Grammar, Version, Versions};
use crate::providers::ProviderAddress;
use crate::source::Span;
use crate::syntax::Expr;

#[derive(Clone)]
pub struct Pin<'a> {
    /// `None` for Terraform itself.
    pub provider: Option<ProviderAddress>,
    pub written: &'a Expr,
    versions: Versions,
}

pub struct Contradiction<'a> {
    /// They are the same if one admits nothing by itself.
    pub pins: [Pin<'a>; 2],
    /// The call that brings in the second, unless both are the module's own.
    pub call: Option<Span>,
}

impl Pin<'_> {
    fn is_like(&self, other: &Self) -> bool {
        self.provider == other.provider && self.versions == other.versions
    }

    fn excludes(&self, other: &Self) -> bool {
        self.provider == other.provider && !self.versions.meet(&other.versions)
    }
}

impl<'a> Module<'a> {
    fn pins(&self) -> impl Iterator<Item = Pin<'a>> {
        let pin = |provider, grammar, written: &'a Expr| {
            Some(Pin { provider, written, versions: Versions::read(written.as_text()?, grammar)? })
        };
        let on_providers = self
            .requirements()
            .iter()
            .filter_map(move |it| pin(Some(it.address.clone()), Grammar::Provider, it.constraint?));
        self.version_constraints()
            .filter_map(move |written| pin(None, Grammar::General, written))
            .chain(on_providers)
    }
}

impl<'a> Project<'a> {
    /// The different constraints of a module and of all that it calls.
    pub(super) fn tree_pins(&self, id: ModuleId) -> &[Pin<'a>] {
        self.provisions(id).pins.get_or_init(|| {
            let below = self.calls_with_pins(id).flat_map(|(_, pins)| pins).cloned();
            let mut all: Vec<Pin> = Vec::new();
            for pin in self.module(id).pins().chain(below) {
                all.extend(all.iter().all(|known| !known.is_like(&pin)).then_some(pin));
            }
            all
        })
    }

    fn calls_with_pins(&self, id: ModuleId) -> impl Iterator<Item = (Span, &[Pin<'a>])> {
        self.module(id).all(DeclKind::Module).filter_map(move |call| {
            Some((
                call.span,
                self.tree_pins(self.exact_callee(Site { module: id, decl: call.id })?),
            ))
        })
    }

    /// Those that first meet in this module.
    pub fn contradictions(&self, id: ModuleId) -> Vec<Contradiction<'a>> {
        let (mut found, mut seen) = (Vec::new(), Vec::<Pin>::new());
        // One that admits nothing is a mistake by itself.
        let is_new = |seen: &[Pin], pin: &Pin| {
            !pin.versions.is_empty() && seen.iter().all(|known| !known.is_like(pin))
        };
        for pin in self.module(id).pins() {
            let earlier = [&pin].into_iter().chain(&seen).find(|earlier| earlier.excludes(&pin));
            found.extend(
                earlier.map(|earlier| Contradiction {
                    pins: [earlier.clone(), pin.clone()],
                    call: None,
                }),
            );
            seen.extend(is_new(&seen, &pin).then_some(pin));
        }
        for (call, pins) in self.calls_with_pins(id) {
            let new: Vec<_> = pins.iter().filter(|pin| is_new(&seen, pin)).cloned().collect();
            for pin in &new {
                let earlier = seen.iter().find(|earlier| earlier.excludes(pin));
                found.extend(earlier.map(|earlier| Contradiction {
                    pins: [earlier.clone(), pin.clone()],
                    call: Some(call),
                }));
            }
            seen.extend(new);
        }
        found
    }

    /// Each entry of a lock file of this root that a constraint has left behind, with its place.
    pub fn outdated_locks(&self, id: ModuleId) -> Vec<(&Pin<'a>, Version, Span)> {
        let locks =
            self.runs(id).iter().filter(|(root, _)| *root == id).flat_map(|(_, locks)| &**locks);
        locks
            .filter_map(|lock| {
                let mut pins = self
                    .tree_pins(id)
                    .iter()
                    .filter(|pin| pin.provider.as_ref() == Some(&lock.address));
                Some((
                    pins.find(|pin| !pin.versions.contains(lock.version))?,
                    lock.version,
                    lock.span,
                ))
            })
            .collect()
    }
}

impl<'a> Pin<'a> {
    /// What `pins` admit of a provider, with the constraints that say so.
    pub(super) fn together(pins: &[Self], address: &ProviderAddress) -> (Versions, Vec<&'a Expr>) {
        let own = pins.iter().filter(|pin| pin.provider.as_ref() == Some(address));
        (
            own.clone().fold(Versions::all(), |all, pin| all.and(&pin.versions)),
            own.map(|pin| pin.written).collect(),
        )
    }
}
