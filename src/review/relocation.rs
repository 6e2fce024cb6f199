//! The `moved` blocks that a change lacks, and where each belongs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::address::{Key, StateAddress};
use super::instances::{Rekeyed, Step};
use super::moves::Move;
use super::outline::Source;
use super::pairing::Pairing;
use super::tree::Node;
use crate::source::Span;
use crate::value::Repetition;

/// Objects of one old block that the next plan would destroy, and make again in one new block.
#[expect(clippy::struct_excessive_bools, reason = "each holds or not whatever the others do")]
pub struct Relocation {
    pub cause: Cause,
    /// The two blocks, as the module that should hold the moves writes them.
    pub old: StateAddress,
    pub new: StateAddress,
    /// Each from and to. They have open keys where those cannot be told.
    pub moves: Vec<(StateAddress, StateAddress)>,
    /// Whether environments or callers need moves that cannot stand side by side.
    pub is_disputed: bool,
    /// The header of the new block.
    pub header: Span,
    /// The header and the whole of that block, or of the call that holds it, in that module.
    pub anchor: (Span, Span),
    /// The `to` of a written block that leads to the new address, and should lead to the old.
    pub rival: Option<Span>,
    /// The environments that show it, if it takes their values.
    pub environments: Vec<String>,
    pub was_guarded: bool,
    /// Whether the object's own name has changed too, which may replace it in any case.
    pub is_reworded: bool,
    pub seems_hollow: bool,
}

#[derive(Clone, Copy)]
pub enum Cause {
    /// It has another name, or is in another module.
    Route,
    Repetition {
        old: Option<Repetition>,
        new: Option<Repetition>,
    },
    Keys,
}

pub(super) fn find(pairing: &Pairing, rekeyed: &Rekeyed) -> Vec<Relocation> {
    let (mut found, mut explained) = (Vec::new(), FxHashSet::default());
    for (old, link) in pairing.links().filter(|(_, link)| !link.has_keys_settled) {
        let new = pairing.new.node(link.new);
        let (depth, whole) = link.as_move(&new.address);
        if whole.from == whole.to || !old.holds_objects || !new.holds_objects {
            continue;
        }
        let is_exact = whole.from.is_known() && whole.to.is_known();
        let guess = first_instances(whole);
        let agrees = |step: &Step| {
            guess.applied_to(&step.from, step.from.0.len()).is_some_and(|to| to == step.to)
        };
        let stands = match rekeyed.steps.get(&(old.id, new.id)) {
            _ if is_exact => true,
            Some(steps) => steps.iter().all(agrees) && guess.from.is_known() && guess.to.is_known(),
            None => !rekeyed.refuted.contains(&old.id) && !rekeyed.moves_from(old),
        };
        if stands {
            explained.extend((!is_exact).then_some((old.id, new.id)));
            let ends = (&link.from, &new.address);
            found.push(Relocation::new(
                pairing,
                (old, new),
                ends,
                depth,
                vec![(guess.from, guess.to)],
            ));
        }
    }
    for (&(old, new), steps) in rekeyed.steps.iter().filter(|(pair, _)| !explained.contains(pair)) {
        let (old, new) = (pairing.old.node(old), pairing.new.node(new));
        found.push(of_steps(pairing, rekeyed, (old, new), steps));
    }
    found
}

/// Takes a `count` that comes or goes to be a switch, as Terraform does for a resource.
fn first_instances(mut open: Move) -> Move {
    let has_names = open.from.0.iter().chain(&open.to.0).any(|leg| leg.key == Key::AnyName);
    for leg in open.from.0.iter_mut().chain(&mut open.to.0) {
        if leg.key == Key::AnyIndex && !has_names {
            leg.key = Key::Index(0);
        }
    }
    open
}

fn of_steps(
    pairing: &Pairing,
    rekeyed: &Rekeyed,
    (old, new): (&Node, &Node),
    steps: &[Step],
) -> Relocation {
    let first = &steps[0];
    let shared = first.from.shared_depth(&first.to);
    // Keys that a caller chooses are for that caller to move.
    let is_fixed =
        pairing.old.has_fixed_keys(old, shared) && pairing.new.has_fixed_keys(new, shared);
    let depth = if is_fixed { shared } else { 0 };
    let moves = steps.iter().map(|step| (step.from.below(depth), step.to.below(depth))).collect();
    let environments = steps.iter().filter(|_| !is_fixed).filter_map(|it| it.environment.clone());
    Relocation {
        is_disputed: steps.iter().any(|step| rekeyed.present.contains(&step.from)),
        environments: environments.collect(),
        ..Relocation::new(pairing, (old, new), (&first.from, &first.to), depth, moves)
    }
}

impl Relocation {
    fn new(
        pairing: &Pairing,
        (old, new): (&Node, &Node),
        (from, to): (&StateAddress, &StateAddress),
        depth: usize,
        moves: Vec<(StateAddress, StateAddress)>,
    ) -> Self {
        let anchor = pairing.new.ancestor(new, depth);
        let (before, now) = (from.last().key.repetition(), to.last().key.repetition());
        let cause = match () {
            () if from.route() != to.route() => Cause::Route,
            () if before == now => Cause::Keys,
            () => Cause::Repetition { old: before, new: now },
        };
        let is_rival = |written: &&Move| match &moves[..] {
            [(from, to)] => {
                written.to == *to
                    && written.is_whole == Move::proposed(from.clone(), to.clone()).is_whole
            }
            _ => false,
        };

        let mut inside =
            pairing.old.nodes[old.id.0..].iter().take_while(|it| it.route.starts_with(&old.route));
        Self {
            cause,
            old: from.below(depth).block(),
            new: to.below(depth).block(),
            rival: anchor.outline.moves.iter().find(is_rival).and_then(|written| written.target),
            moves,
            is_disputed: false,
            header: new.block.header,
            anchor: (anchor.block.header, anchor.block.whole),
            environments: Vec::new(),
            is_reworded: pairing.link_of(old).is_some_and(|link| link.is_reworded),
            seems_hollow: old.block.source.as_ref().is_some_and(Source::seems_hollow),
            was_guarded: inside.any(|node| node.block.is_guarded),
        }
    }

    /// Whether its moves can be written as they are.
    pub fn is_definite(&self) -> bool {
        !self.is_disputed && self.moves.iter().all(|(from, to)| from.is_known() && to.is_known())
    }
}

/// Makes one of those that several callers have found, and marks those whose moves clash.
pub(super) fn settle(all: &mut Vec<Relocation>) {
    let (mut positions, mut merged) = (FxHashMap::default(), Vec::<Relocation>::new());
    for found in all.drain(..) {
        let identity = (found.anchor.0, found.old.clone(), found.new.clone());
        let at = *positions.entry(identity).or_insert(merged.len());
        if let Some(known) = merged.get_mut(at) {
            known.moves.extend(found.moves);
            known.environments.extend(found.environments);
            known.is_disputed |= found.is_disputed;
        } else {
            merged.push(found);
        }
    }
    for found in &mut merged {
        // One caller may give the keys that another leaves open.
        if found.moves.iter().any(|(from, to)| from.is_known() && to.is_known()) {
            found.moves.retain(|(from, to)| from.is_known() && to.is_known());
        }
        found.moves.sort();
        found.moves.dedup();
        found.environments.sort();
        found.environments.dedup();
        let (sources, targets): (FxHashSet<_>, FxHashSet<_>) =
            found.moves.iter().map(|(from, to)| (from, to)).unzip();
        found.is_disputed |= sources.len().min(targets.len()) < found.moves.len();
    }
    *all = merged;
}
