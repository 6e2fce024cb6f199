//! Which block of the new revision each block of the old one has become.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::address::{Key, StateAddress};
use super::bag::Kin;
use super::likeness::{Likeness, Traits};
use super::moves::{Move, Moves};
use super::tree::{Node, NodeId, Tree};
use super::worlds::{Both, Instance};
use crate::limits::Limit;

/// The least likeness of their bodies at which two blocks may be one.
const ALIKE: f64 = 0.65;
/// How far the best candidate must be ahead of the next.
const LEAD: f64 = 0.1;
/// What a name and the readers together add to a candidate's rank.
const SETTING: f64 = 0.3;

pub(super) enum Fate {
    /// A written block accounts for it, or it is out of sight.
    Settled,
    Gone(StateAddress),
    Becomes(Link),
}

pub(super) struct Link {
    pub new: NodeId,
    /// Where the written moves, and those proposed for the calls around it, leave the old block.
    pub from: StateAddress,
    /// Whether Terraform, or a written block, sees to the keys of its instances.
    pub has_keys_settled: bool,
    /// Whether the object's own name has changed too.
    pub is_reworded: bool,
}

pub(super) struct Pairing<'t, 's> {
    pub old: &'t Tree<'s>,
    pub new: &'t Tree<'s>,
    /// The written ones, and those that the pairs call for.
    pub moves: Moves,
    pub kin: Kin,
    /// For each old block.
    fates: Vec<Fate>,
    old_traits: Vec<OnceCell<Traits<'t, 's>>>,
    new_traits: Vec<OnceCell<Traits<'t, 's>>>,
    comparisons: Cell<usize>,
}

impl Link {
    /// The move from the old block to `to`, the new one, and how many calls down it belongs. It has
    /// open keys unless it takes all instances along.
    pub fn as_move(&self, to: &StateAddress) -> (usize, Move) {
        let depth = self.from.shared_depth(to);
        let keeps_keys = self.from.last().key.repetition() == to.last().key.repetition();
        let [from, to] = [&self.from, to].map(|end| {
            if keeps_keys { end.with_key(Key::None).below(depth) } else { end.below(depth) }
        });
        (depth, Move::proposed(from, to))
    }
}

impl<'t, 's> Pairing<'t, 's> {
    /// `world` gives the values by which blocks with one instance are compared.
    pub fn of(old: &'t Tree<'s>, new: &'t Tree<'s>, world: Option<&Both>) -> Result<Self, Limit> {
        let cells = |tree: &Tree| tree.nodes.iter().map(|_| OnceCell::new()).collect();
        let mut pairing = Self {
            old,
            new,
            moves: Moves::of(new),
            kin: Kin::default(),
            fates: old.nodes.iter().map(|node| Fate::Gone(node.address.clone())).collect(),
            old_traits: cells(old),
            new_traits: cells(new),
            comparisons: Cell::new(0),
        };
        let mut reached = FxHashSet::default();
        loop {
            pairing.follow_moves(&mut reached);
            let candidates = pairing.candidates(&reached, world)?;
            let reworded = candidates.iter().filter(|(.., likeness)| likeness.is_reworded);
            let reworded: FxHashSet<_> = reworded.map(|(old, new, _)| (*old, *new)).collect();
            let mut pairs = clear_pairs(&candidates);
            // What a call holds follows it, and must not be paired by itself.
            if pairs.iter().any(|(id, _)| old.node(*id).address.is_call()) {
                pairs.retain(|(id, _)| old.node(*id).address.is_call());
            }
            if pairs.is_empty() {
                return Ok(pairing);
            }
            let (olds, news): (FxHashSet<_>, FxHashSet<_>) = pairs.iter().copied().unzip();
            pairing.kin.retain(|(old, new)| !olds.contains(old) && !news.contains(new));
            pairing.kin.extend(&pairs);
            reached.extend(news);
            pairs
                .into_iter()
                .for_each(|(old, new)| pairing.link(old, new, reworded.contains(&(old, new))));
        }
    }

    /// The old blocks that have become nothing, each where the moves around it leave it.
    pub fn gone(&self) -> impl Iterator<Item = (&'t Node<'s>, &StateAddress)> {
        self.old.nodes.iter().zip(&self.fates).filter_map(|(node, fate)| match fate {
            Fate::Gone(address) => Some((node, address)),
            _ => None,
        })
    }

    pub fn links(&self) -> impl Iterator<Item = (&'t Node<'s>, &Link)> {
        self.old.nodes.iter().filter_map(|node| Some((node, self.link_of(node)?)))
    }

    pub fn link_of(&self, old: &Node) -> Option<&Link> {
        if let Fate::Becomes(link) = &self.fates[old.id.0] { Some(link) } else { None }
    }

    pub fn traits(&self, old: NodeId, new: NodeId) -> (&Traits<'t, 's>, &Traits<'t, 's>) {
        (
            self.old_traits[old.0].get_or_init(|| Traits::of(self.old, self.old.node(old))),
            self.new_traits[new.0].get_or_init(|| Traits::of(self.new, self.new.node(new))),
        )
    }

    /// `None` unless the `old` block, which is now at `from`, may be the `new` one.
    pub fn compare(
        &self,
        (old, from): (&Node, &StateAddress),
        new: &Node,
        values: Option<(&Instance, &Instance)>,
    ) -> Result<Option<Likeness>, Limit> {
        Limit::Pairings.admit(self.comparisons.replace(self.comparisons.get() + 1))?;
        // Two calls of one module have the same blocks, and are paired as a whole or not at all.
        let is_same_call =
            || from.calls().iter().map(|leg| &leg.label).eq(&new.route[..new.route.len() - 1]);
        if old.outline.dir == new.outline.dir && !is_same_call() {
            return Ok(None);
        }
        let (ours, theirs) = self.traits(old.id, new.id);
        Ok(ours.likeness(theirs, &self.kin, values).filter(|likeness| likeness.body >= ALIKE))
    }

    /// Works out anew what becomes of the blocks that were gone, and adds the new ones that they reach.
    fn follow_moves(&mut self, reached: &mut FxHashSet<NodeId>) {
        for old in &self.old.nodes {
            if !matches!(self.fates[old.id.0], Fate::Gone(_)) {
                continue;
            }
            let mut fate = Fate::Settled;
            for arrival in self.moves.follow(&old.address) {
                if let Some(new) = self.new.find(&arrival.address.route()) {
                    reached.insert(new.id);
                    self.kin.insert((old.id, new.id));
                    let has_keys_settled = arrival.is_picked || self.moves.implies(old, new);
                    fate = Fate::Becomes(Link {
                        new: new.id,
                        from: arrival.address,
                        has_keys_settled,
                        is_reworded: false,
                    });
                } else if !(arrival.is_removed || arrival.is_named)
                    && old.holds_objects
                    && !self.new.may_hide(&arrival.address)
                {
                    fate = Fate::Gone(arrival.address);
                }
            }
            self.fates[old.id.0] = fate;
        }
    }

    fn candidates(
        &mut self,
        reached: &FxHashSet<NodeId>,
        world: Option<&Both>,
    ) -> Result<Vec<(NodeId, NodeId, Likeness)>, Limit> {
        let opaque =
            self.links().filter(|(call, _)| call.address.is_call() && call.callee.is_none());
        let opaque: FxHashSet<_> = opaque.map(|(_, link)| link.new).collect();
        let is_unseen = |new: &Node| {
            let calls = std::iter::successors(new.parent, |call| self.new.node(*call).parent);
            calls.into_iter().any(|call| opaque.contains(&call))
        };
        let is_fresh = |new: &&Node| {
            new.holds_objects
                && !reached.contains(&new.id)
                && self.old.find(&new.route).is_none()
                && !is_unseen(new)
        };
        let gone: Vec<_> = self.gone().map(|(node, from)| (node, from.clone())).collect();
        let types: FxHashSet<_> = gone.iter().map(|(old, _)| old.type_name()).collect();
        let mut fresh = BTreeMap::<_, Vec<_>>::new();
        let wanted = self.new.nodes.iter().filter(|new| types.contains(new.type_name()));
        wanted.filter(is_fresh).for_each(|new| fresh.entry(new.type_name()).or_default().push(new));

        let mut candidates = Vec::new();
        for (old, from) in &gone {
            for new in fresh.get(old.type_name()).into_iter().flatten() {
                let values = world.and_then(|world| match (world.old.of(old), world.new.of(new)) {
                    ([old], [new]) => Some((old, new)),
                    _ => None,
                });
                if let Some(likeness) = self.compare((old, from), new, values)? {
                    candidates.push((old.id, new.id, likeness));
                    self.kin.insert((old.id, new.id));
                }
            }
        }
        // A block's readers are compared after it.
        for (old, new, likeness) in &mut candidates {
            let (ours, theirs) = self.traits(*old, *new);
            likeness.setting = ours.setting(theirs, &self.kin);
        }
        // Those who referred to a block show where it has gone, even if it is no longer like that.
        let follows = |old: NodeId, new: NodeId| {
            let (ours, theirs) = self.traits(old, new);
            ours.shares_reader_with(theirs, &self.kin)
        };
        let is_followed = |old: &&Node| {
            fresh.get(old.type_name()).into_iter().flatten().any(|new| follows(old.id, new.id))
        };
        let followed: FxHashSet<_> =
            gone.iter().map(|it| it.0).filter(is_followed).map(|it| it.id).collect();
        candidates.retain(|(old, new, _)| follows(*old, *new) || !followed.contains(old));
        Ok(candidates)
    }

    fn link(&mut self, old: NodeId, new: NodeId, is_reworded: bool) {
        let Fate::Gone(from) = &self.fates[old.0] else { return };
        let link = Link { new, from: from.clone(), has_keys_settled: false, is_reworded };
        let to = &self.new.node(new).address;
        let (depth, exact) = link.as_move(to);
        let is_exact = exact.from.is_known() && exact.to.is_known();
        let [from, to] = [&link.from, to].map(|end| end.with_key(Key::None).below(depth));
        self.moves.assume(link.from.route(), Move::proposed(from, to), is_exact);
        self.fates[old.0] = Fate::Becomes(link);
    }
}

/// The pairs in which each is clearly the best for the other.
pub(super) fn clear_pairs<T: Copy + Eq + Hash>(candidates: &[(T, T, Likeness)]) -> Vec<(T, T)> {
    let rank = |likeness: Likeness| likeness.body + SETTING * likeness.setting;
    let beats = |best: Likeness, other: Likeness| {
        let lead = rank(best) - rank(other);
        lead >= LEAD || (lead > 0. && best.body >= 1. && other.body < 1.)
    };
    let winners = |side: fn(&(T, T, Likeness)) -> T| {
        let mut rivals = FxHashMap::<_, Vec<_>>::default();
        for (at, candidate) in candidates.iter().enumerate() {
            rivals.entry(side(candidate)).or_default().push((at, candidate.2));
        }
        let winner = |rivals: &Vec<(usize, Likeness)>| {
            let (at, best) = *rivals.iter().max_by(|a, b| rank(a.1).total_cmp(&rank(b.1)))?;
            rivals.iter().all(|rival| rival.0 == at || beats(best, rival.1)).then_some(at)
        };
        rivals.values().filter_map(winner).collect::<FxHashSet<_>>()
    };
    let (of_old, of_new) = (winners(|it| it.0), winners(|it| it.1));
    let clear = (0..candidates.len()).filter(|at| of_old.contains(at) && of_new.contains(at));
    clear.map(|at| (candidates[at].0, candidates[at].1)).collect()
}
