//! Where `moved` and `removed` blocks, and Terraform by itself, take what the state holds.

use rustc_hash::{FxHashMap, FxHashSet};

use super::address::{Key, Route, StateAddress};
use super::tree::{Node, Tree};
use crate::model;
use crate::source::Span;

/// Its ends are as the module that holds it writes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Move {
    pub from: StateAddress,
    pub to: StateAddress,
    /// Whether it takes all instances of a block along, each with its key.
    pub is_whole: bool,
    /// Where `to` is written. `None` for one that the review proposes.
    pub target: Option<Span>,
}

/// Where an object ends up.
#[derive(Clone)]
pub(super) struct Arrival {
    pub address: StateAddress,
    pub is_removed: bool,
    /// Whether a written block moves it by its own name, and not with a call around it.
    pub is_named: bool,
    /// Whether that block picks one instance.
    pub is_picked: bool,
}

/// Those of a whole tree.
#[derive(Default)]
pub(super) struct Moves {
    /// By the block that they take from.
    by_source: FxHashMap<Route, Vec<Move>>,
    /// The calls of which only the contents are taken to move, as their own keys are open.
    loose: FxHashSet<Route>,
    mentioned: FxHashSet<Route>,
    removed: FxHashSet<Route>,
}

impl Move {
    pub fn written(written: &model::Move) -> Option<Self> {
        Some(Self {
            from: StateAddress::of(&written.from)?,
            to: StateAddress::of(&written.to)?,
            is_whole: written.is_whole(),
            target: Some(written.written_to.span),
        })
    }

    pub fn proposed(from: StateAddress, to: StateAddress) -> Self {
        let is_whole = from.last().key == Key::None && to.last().key == Key::None;
        Self { from, to, is_whole, target: None }
    }

    /// Where it takes `address`, of which the first `length` legs have the route of its source.
    pub fn applied_to(&self, address: &StateAddress, length: usize) -> Option<StateAddress> {
        let depth = length.checked_sub(self.from.0.len())?;
        let keyed = self.from.0.len() - usize::from(self.is_whole);
        let mut legs = self.from.0.iter().zip(&address.0[depth..]).take(keyed);
        legs.all(|(written, real)| written.key.may_be(&real.key)).then(|| {
            let key = if self.is_whole { &address.0[length - 1].key } else { &self.to.last().key };
            let to = self.to.with_key(key.clone());
            StateAddress([&address.0[..depth], &to.0, &address.0[length..]].concat())
        })
    }
}

impl Moves {
    pub fn of(tree: &Tree) -> Self {
        let mut moves = Self::default();
        let callees = tree.nodes.iter().filter_map(|call| Some((&call.route[..], call.callee?)));
        for (calls, outline) in [(&[][..], tree.top)].into_iter().chain(callees) {
            let route = |end: &StateAddress| [calls, &end.route()].concat();
            for written in &outline.moves {
                moves.by_source.entry(route(&written.from)).or_default().push(written.clone());
                moves.mentioned.extend([route(&written.from), route(&written.to)]);
            }
            moves.removed.extend(outline.removals.iter().map(route));
        }
        moves
    }

    /// Takes the block at `source` to be moved. If not `is_exact`, only what it holds follows.
    pub fn assume(&mut self, source: Route, proposed: Move, is_exact: bool) {
        self.loose.extend((!is_exact).then(|| source.clone()));
        self.by_source.entry(source).or_default().push(proposed);
    }

    /// There are several only where an address with open keys is taken apart. There is none only
    /// where moves lead in a circle.
    pub fn follow(&self, start: &StateAddress) -> Vec<Arrival> {
        let start = Arrival {
            address: start.clone(),
            is_removed: false,
            is_named: false,
            is_picked: false,
        };
        let (mut pending, mut arrivals, mut taken) =
            (vec![start], Vec::new(), FxHashSet::default());
        while let Some(at) = pending.pop() {
            let route = at.address.route();
            // A move of the object itself comes before one of a call around it.
            let mut steps = (1..=route.len()).rev().map(|length| self.steps(&at, &route[..length]));
            if let Some(steps) = steps.find(|steps| !steps.is_empty()) {
                let new = steps.into_iter().filter(|(by, _)| taken.insert(std::ptr::from_ref(*by)));
                pending.extend(new.map(|(_, next)| next));
            } else {
                let is_removed = (1..=route.len()).any(|end| self.removed.contains(&route[..end]));
                arrivals.push(Arrival { is_removed, ..at });
            }
        }
        arrivals
    }

    fn steps(&self, at: &Arrival, source: &[super::address::Label]) -> Vec<(&Move, Arrival)> {
        let is_own = source.len() == at.address.0.len();
        let step = |by: &Move| {
            let is_named = is_own && by.target.is_some();
            if is_own && !is_named && self.loose.contains(source) {
                return None;
            }
            Some(Arrival {
                address: by.applied_to(&at.address, source.len()).filter(|to| *to != at.address)?,
                is_removed: false,
                is_named: at.is_named || is_named,
                is_picked: at.is_picked || (is_named && !by.is_whole),
            })
        };
        let moves = self.by_source.get(source).into_iter().flatten();
        moves.filter_map(|by| Some((by, step(by)?))).collect()
    }

    /// Whether Terraform moves between no key and `[0]` by itself, where `old` has become `new`. It
    /// does so for a resource that has stayed in place, and that no `moved` block names.
    pub fn implies(&self, old: &Node, new: &Node) -> bool {
        let keys = (&old.block.leg.key, &new.block.leg.key);
        matches!(keys, (Key::None, Key::AnyIndex) | (Key::AnyIndex, Key::None))
            && !new.address.is_call()
            && old.route == new.route
            && old.address.calls() == new.address.calls()
            && !self.mentioned.contains(&new.route)
    }
}
