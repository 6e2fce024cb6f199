//! Which instance has become which, where keys have changed or blocks were merged or split.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::address::{Key, Leg, StateAddress};
use super::digest::Digest;
use super::likeness::{Traits, is_cosmetic};
use super::pairing::{Link, Pairing, clear_pairs};
use super::tree::{Node, NodeId};
use super::worlds::{Both, Instance};
use crate::limits::Limit;

/// An instance that has another address now.
pub(super) struct Step {
    pub from: StateAddress,
    pub to: StateAddress,
    pub environment: Option<String>,
}

#[derive(Default)]
pub(super) struct Rekeyed {
    /// By the old block and the new.
    pub steps: BTreeMap<(NodeId, NodeId), Vec<Step>>,
    /// The old blocks of which an instance is surely none of those of the new block.
    pub refuted: FxHashSet<NodeId>,
    /// Every new instance, in whichever environment.
    pub present: FxHashSet<StateAddress>,
}

/// An instance that is only in one revision.
struct Loose<'w> {
    node: NodeId,
    /// For an old one, where the moves leave it.
    address: StateAddress,
    instance: &'w Instance,
}

type Pool<'w> = BTreeMap<NodeId, Vec<Loose<'w>>>;

/// The pairing of instances in one environment.
struct Matcher<'p, 't, 's, 'w> {
    pairing: &'p Pairing<'t, 's>,
    world: Both<'w>,
    gone: Pool<'w>,
    fresh: Pool<'w>,
    /// For each new block, the new key for each old one.
    keys: FxHashMap<NodeId, FxHashMap<Key, Key>>,
    found: &'p mut Rekeyed,
}

impl Rekeyed {
    pub fn moves_from(&self, old: &Node) -> bool {
        self.steps.range((old.id, NodeId(0))..=(old.id, NodeId(usize::MAX))).next().is_some()
    }
}

pub(super) fn pair(pairing: &Pairing, worlds: &[Both]) -> Result<Rekeyed, Limit> {
    let mut found = Rekeyed::default();
    for world in worlds {
        let mut matcher = Matcher::new(pairing, *world, &mut found);
        pairing.links().for_each(|(old, link)| matcher.pair_within(old, link));
        matcher.pair_across()?;
    }
    Ok(found)
}

impl<'p, 't, 's, 'w> Matcher<'p, 't, 's, 'w> {
    fn new(pairing: &'p Pairing<'t, 's>, world: Both<'w>, found: &'p mut Rekeyed) -> Self {
        let known = |instances: &'w [Instance]| instances.iter().filter(|it| it.address.is_known());
        let new = pairing.new.nodes.iter().filter(|node| node.holds_objects);
        let new =
            new.flat_map(|node| known(world.new.of(node)).map(|it| (&it.address, (node.id, it))));
        let mut unclaimed: BTreeMap<_, _> = new.collect();
        found.present.extend(unclaimed.keys().map(|address| (*address).clone()));

        let (mut gone, mut fresh) = (Pool::new(), Pool::new());
        for old in pairing.old.nodes.iter().filter(|node| node.holds_objects) {
            let new = pairing.link_of(old).map(|link| pairing.new.node(link.new));
            let is_implied = new.is_some_and(|new| pairing.moves.implies(old, new));
            for instance in known(world.old.of(old)) {
                let Some(arrival) = pairing.moves.follow(&instance.address).pop() else { continue };
                let implied = match arrival.address.last().key {
                    Key::None if is_implied => arrival.address.with_key(Key::Index(0)),
                    Key::Index(0) if is_implied => arrival.address.with_key(Key::None),
                    _ => arrival.address.clone(),
                };
                if unclaimed.remove(&implied).is_none() && !arrival.is_removed && !arrival.is_picked
                {
                    let loose = Loose { node: old.id, address: arrival.address, instance };
                    gone.entry(old.id).or_default().push(loose);
                }
            }
        }
        for (address, (node, instance)) in unclaimed {
            fresh.entry(node).or_default().push(Loose { node, address: address.clone(), instance });
        }
        Self { pairing, world, gone, fresh, keys: FxHashMap::default(), found }
    }

    /// Pairs the instances of two blocks that are one, by the arguments in which instances differ.
    fn pair_within(&mut self, old: &Node, link: &Link) {
        let Some((gone, fresh)) = self.gone.get(&old.id).zip(self.fresh.get(&link.new)) else {
            return;
        };
        let (ours, theirs) = self.pairing.traits(old.id, link.new);
        let (depth, proposed) = link.as_move(&theirs.node.address);
        let is_reshaped = !(proposed.from.is_known() && proposed.to.is_known());
        let all = || gone.iter().chain(fresh).map(|loose| loose.instance);
        let is_comparable = |name: &&str| {
            let mut wholeness = all().map(|instance| instance.value(name).map(|it| it.is_whole));
            let first = wholeness.next().flatten();
            (first.is_some() && wholeness.all(|it| it == first)) || all().all(|it| it.lacks(name))
        };
        let varying = varying(ours, theirs).filter(|name| !(is_reshaped && is_cosmetic(name)));
        let (known, unknown): (Vec<_>, Vec<_>) = varying.partition(is_comparable);
        let signature = |instance: &Instance| -> Vec<Option<Digest>> {
            known.iter().map(|name| instance.value(name)).collect()
        };

        let mut groups = FxHashMap::<(&[Leg], _), [Vec<usize>; 2]>::default();
        for (side, pool) in [gone, fresh].into_iter().enumerate() {
            for (at, Loose { address, instance, .. }) in pool.iter().enumerate() {
                groups.entry((address.above(depth), signature(instance))).or_default()[side]
                    .push(at);
            }
        }
        let mut twins = FxHashMap::<_, usize>::default();
        for instance in self.world.old.of(old) {
            let calls = instance.address.above(depth);
            *twins.entry((calls, signature(instance))).or_default() += 1;
        }
        let leaders = theirs.arguments.values().map(|it| &it.meant).chain([&theirs.repeater]);
        let leaders: Vec<_> =
            leaders.flat_map(|bag| &bag.blocks).filter_map(|id| self.keys.get(id)).collect();

        let mut pairs = Vec::new();
        for (group, [olds, news]) in &groups {
            // Where only keys change, the rest must show that it is not one gone and another added.
            let is_evident = is_reshaped
                || (unknown.is_empty()
                    && group.1.iter().flatten().any(|value| value.is_telling)
                    && twins.get(group).is_none_or(|count| *count == 1));
            match (&olds[..], &news[..]) {
                ([old], [new]) if is_evident => pairs.push((*old, *new)),
                ([_, ..], []) if known.iter().any(|name| all().all(|it| !it.lacks(name))) => {
                    self.found.refuted.insert(old.id);
                }
                _ => {
                    let by_key: FxHashMap<_, _> =
                        news.iter().map(|at| (&fresh[*at].address.last().key, *at)).collect();
                    let follows = |at: &usize| {
                        let key = &gone[*at].address.last().key;
                        Some((*at, *by_key.get(leaders.iter().find_map(|keys| keys.get(key))?)?))
                    };
                    pairs.extend(olds.iter().filter_map(follows));
                }
            }
        }
        pairs.sort_unstable();
        self.accept(pairs.into_iter().map(|(from, to)| ((old.id, from), (link.new, to))).collect());
    }

    /// Pairs what is left between blocks that are not one.
    fn pair_across(&mut self) -> Result<(), Limit> {
        let (pairing, mut candidates) = (self.pairing, Vec::new());
        let mut by_type = FxHashMap::<_, Vec<_>>::default();
        for (id, fresh) in &self.fresh {
            let new = pairing.new.node(*id);
            by_type.entry(new.type_name()).or_default().push((new, fresh));
        }
        for (id, gone) in &self.gone {
            let old = pairing.old.node(*id);
            let is_other =
                |(new, _): &&(&Node, _)| pairing.link_of(old).is_none_or(|link| link.new != new.id);
            for (new, fresh) in by_type.get(old.type_name()).into_iter().flatten().filter(is_other)
            {
                let pairs = gone
                    .iter()
                    .enumerate()
                    .flat_map(|old| fresh.iter().enumerate().map(move |new| (old, new)));
                for ((from, ours), (to, theirs)) in pairs {
                    let values = (ours.instance, theirs.instance);
                    let likeness = pairing.compare((old, &ours.address), new, Some(values))?;
                    let likeness =
                        likeness.filter(|it| !it.is_reworded && self.may_be_one(ours, theirs));
                    candidates.extend(likeness.map(|it| ((old.id, from), (new.id, to), it)));
                }
            }
        }
        self.accept(clear_pairs(&candidates));
        Ok(())
    }

    /// Whether an argument that sets one of them apart from its siblings has the same value in both.
    fn may_be_one(&self, old: &Loose, new: &Loose) -> bool {
        let depth = old.address.shared_depth(&new.address);
        let (ours, theirs) = self.pairing.traits(old.node, new.node);
        let is_shared = |name: &str| {
            let value = old.instance.value(name);
            value.is_some_and(|it| it.is_telling) && value == new.instance.value(name)
        };
        old.address.0[..depth] == new.address.0[..depth] && varying(ours, theirs).any(is_shared)
    }

    /// Each end is a block, with a position among its loose instances.
    fn accept(&mut self, pairs: Vec<((NodeId, usize), (NodeId, usize))>) {
        for ((old, from), (new, to)) in &pairs {
            let (from, to) = (&self.gone[old][*from].address, &self.fresh[new][*to].address);
            self.keys
                .entry(*new)
                .or_default()
                .insert(from.last().key.clone(), to.last().key.clone());
            let environment = self.world.new.name.clone();
            let step = Step { from: from.clone(), to: to.clone(), environment };
            self.found.steps.entry((*old, *new)).or_default().push(step);
        }
        let (olds, news): (BTreeSet<_>, BTreeSet<_>) = pairs.into_iter().unzip();
        for (pool, taken) in [(&mut self.gone, olds), (&mut self.fresh, news)] {
            for (node, at) in taken.into_iter().rev() {
                pool.get_mut(&node).map(|loose| loose.swap_remove(at));
            }
        }
    }
}

/// The arguments that both have, and that may differ between the instances of either.
pub(super) fn varying<'s>(
    ours: &Traits<'_, 's>,
    theirs: &Traits<'_, 's>,
) -> impl Iterator<Item = &'s str> {
    ours.arguments.iter().filter_map(|(name, argument)| {
        (theirs.arguments.get(name)?.meant.varies || argument.meant.varies).then_some(*name)
    })
}
