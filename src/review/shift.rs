//! Instances of `count` that now get the values of their neighbours.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::address::{Key, StateAddress};
use super::digest::Digest;
use super::instances::varying;
use super::pairing::Pairing;
use super::tree::Node;
use super::worlds::{Both, Instance};
use crate::source::Span;

pub struct Shift {
    /// The `count`.
    pub count: Span,
    /// The outermost call, if its arguments decide.
    pub call: Option<Span>,
    pub block: StateAddress,
    /// The old instances whose values another index has now, each with that index.
    pub instances: Vec<(StateAddress, usize)>,
    pub lengths: (usize, usize),
    pub environment: Option<String>,
}

/// The instances of one block in one instance of its module, by their indexes.
type Row<'w> = BTreeMap<usize, &'w Instance>;

pub(super) fn find(pairing: &Pairing, worlds: &[Both]) -> Vec<Shift> {
    let mut shifts = Vec::new();
    for (old, link) in pairing.links() {
        let new = pairing.new.node(link.new);
        let is_counted = |node: &Node| node.holds_objects && node.block.leg.key == Key::AnyIndex;
        if is_counted(old) && is_counted(new) {
            shifts.extend(worlds.iter().flat_map(|world| of_block(pairing, world, old, new)));
        }
    }
    shifts
}

fn of_block(pairing: &Pairing, world: &Both, old: &Node, new: &Node) -> Vec<Shift> {
    let (before, now) = (world.old.of(old), world.new.of(new));
    let Some(repeater) = new.block.repeater.as_ref().filter(|_| before.len().max(now.len()) > 1)
    else {
        return Vec::new();
    };
    let arrived = before.iter().filter_map(|instance| {
        let address = pairing.moves.follow(&instance.address).pop()?.address;
        // A move of single instances leaves the others behind.
        (address.0.len() == new.route.len()).then_some((0, address, instance))
    });
    let mut rows = BTreeMap::<_, [Row; 2]>::new();
    for (side, address, instance) in arrived.chain(now.iter().map(|it| (1, it.address.clone(), it)))
    {
        if let Key::Index(index) = address.last().key {
            rows.entry(address.with_key(Key::None)).or_default()[side].insert(index, instance);
        }
    }
    let (ours, theirs) = pairing.traits(old.id, new.id);
    let arguments: Vec<_> = varying(ours, theirs).collect();
    let depth = if repeater.is_fixed { new.route.len() - 1 } else { 0 };
    let shift = |(block, [before, now]): (StateAddress, [Row; 2])| {
        let block = block.below(depth);
        let at = |(from, to): (usize, usize)| (block.with_key(Key::Index(from)), to);
        Some(Shift {
            count: repeater.span,
            call: (block.0.len() > 1).then(|| pairing.new.ancestor(new, 0).block.header),
            instances: displaced(&before, &now, &arguments)?.into_iter().map(at).collect(),
            block,
            lengths: (before.len(), now.len()),
            environment: world.new.name.clone().filter(|_| !repeater.is_fixed),
        })
    };
    rows.into_iter().filter_map(shift).collect()
}

/// The old indexes whose values have gone to others, by the argument that shows the most of them.
fn displaced(before: &Row, now: &Row, arguments: &[&str]) -> Option<BTreeMap<usize, usize>> {
    let values = |row: &Row, name| -> Option<BTreeMap<usize, Digest>> {
        row.iter().map(|(index, instance)| Some((*index, instance.value(name)?))).collect()
    };
    let (mut best, mut has_anchor) = (BTreeMap::new(), false);
    for (before, now) in
        arguments.iter().filter_map(|name| values(before, name).zip(values(now, name)))
    {
        let mut arrivals = FxHashMap::<_, BTreeSet<_>>::default();
        for (index, value) in now.iter().filter(|(index, value)| before.get(index) != Some(value)) {
            arrivals.entry(value).or_default().insert(*index);
        }
        let left = before
            .iter()
            .filter(|(index, value)| value.is_telling && now.get(index) != Some(value));
        let moved: BTreeMap<_, _> = left
            .filter_map(|(index, value)| Some((*index, arrivals.get_mut(value)?.pop_first()?)))
            .collect();
        has_anchor |=
            before == now && before.values().any(|value| Some(value) != before.values().next());
        if moved.len() > best.len() {
            best = moved;
        }
    }
    // Where all keep their names, values that trade places are a change like any other.
    (!best.is_empty() && !has_anchor).then_some(best)
}
