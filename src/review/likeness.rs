//! How alike two blocks are.

use std::collections::{BTreeMap, BTreeSet};

use super::bag::{Bag, Kin};
use super::outline::Source;
use super::tree::{Node, Tree};
use super::worlds::Instance;

/// What arguments get that differ, but have all of their words in common.
const PARTIAL: f64 = 0.7;
/// They tell siblings apart, so a block that differs in one is no rewording of another.
const STAGES: [&str; 10] =
    ["dev", "development", "test", "staging", "prod", "production", "blue", "green", "old", "new"];

pub(super) struct Argument {
    written: Bag,
    pub meant: Bag,
}

/// What is compared of a block.
pub(super) struct Traits<'t, 's> {
    pub node: &'t Node<'s>,
    pub arguments: BTreeMap<&'s str, Argument>,
    /// What its `count` or `for_each` stands for.
    pub repeater: Bag,
    readers: Bag,
}

#[derive(Clone, Copy)]
pub(super) struct Likeness {
    /// From 0 to 1.
    pub body: f64,
    /// The same for the label and for who refers to the block, which decide between look-alikes.
    pub setting: f64,
    /// Whether the object's own name has changed along with the label.
    pub is_reworded: bool,
}

/// How one argument compares.
enum Match {
    Same,
    /// With the share that is the same.
    Unsure(f64),
    Other(f64),
}

/// A change to one of these mostly makes another object of it.
fn is_identity(argument: &str) -> bool {
    const NAMES: [&str; 8] = [
        "name",
        "name_prefix",
        "bucket",
        "identifier",
        "family",
        "filename",
        "key",
        "metadata.name",
    ];
    NAMES.contains(&argument)
        || (!argument.contains('.')
            && !is_cosmetic(argument)
            && ["_name", "_identifier"].iter().any(|end| argument.ends_with(end)))
}

pub(super) fn is_cosmetic(argument: &str) -> bool {
    ["tags", "labels", "display_name", "comment"].contains(&argument)
        || argument.ends_with("description")
}

impl<'t, 's> Traits<'t, 's> {
    pub fn of(tree: &'t Tree<'s>, node: &'t Node<'s>) -> Self {
        let argument = |term| Argument {
            written: Bag::written(tree, node, term),
            meant: Bag::meant(tree, node, term),
        };
        let (arguments, repeater) = (node.block.arguments.iter(), node.block.repeater.as_ref());
        Self {
            node,
            arguments: arguments.map(|(name, term)| (name.as_str(), argument(term))).collect(),
            repeater: repeater.map(|it| Bag::meant(tree, node, &it.term)).unwrap_or_default(),
            readers: Bag::written(tree, node, &node.block.readers),
        }
    }

    /// `None` if `new` is surely another object. `values` are those of one instance of each.
    pub fn likeness(
        &self,
        new: &Self,
        kin: &Kin,
        values: Option<(&Instance, &Instance)>,
    ) -> Option<Likeness> {
        let is_same_module = self.node.outline.dir == new.node.outline.dir;
        let is_rewording = is_same_module && self.is_reworded_as(new);
        let (mut score, mut total) = self.has_source_of(new).then_some((0., 0.))?;
        let mut is_reworded = false;
        // In different modules, `each.value` or `var.name` alone say nothing.
        let mut is_anchored = is_same_module || self.arguments.is_empty();
        let added = new.arguments.keys().filter(|name| !self.arguments.contains_key(*name));
        for name in self.arguments.keys().chain(added) {
            let weight = if is_cosmetic(name) { 0.5 } else { 1. };
            let Some((ours, theirs)) = self.arguments.get(name).zip(new.arguments.get(name)) else {
                total += weight / 2.;
                continue;
            };
            let known = |instance: &Instance| instance.value(name).filter(|it| it.is_whole);
            let is_equal = values.and_then(|(old, new)| Some(known(old)? == known(new)?));
            let varies = ours.meant.varies || theirs.meant.varies;
            let found = ours.compare(theirs, kin, is_equal, is_same_module);
            is_anchored |= ours.meant.shared_blocks(&theirs.meant, kin) > 0
                || (matches!(found, Match::Same) && (!varies || is_equal.is_some()));
            let (share, weight) = match found {
                _ if varies && is_equal == Some(false) && !is_cosmetic(name) && !is_rewording => {
                    return None;
                }
                Match::Same => (1., if is_identity(name) { 3. } else { weight }),
                Match::Unsure(share) => (PARTIAL * share, weight),
                Match::Other(share) if is_cosmetic(name) => (PARTIAL * share, weight),
                Match::Other(share) if is_rewording && ours.written.blocks.is_empty() => {
                    is_reworded |= is_identity(name);
                    (share.max(0.5), weight)
                }
                Match::Other(_) if is_identity(name) => return None,
                Match::Other(share) => (PARTIAL * share * share, 2. * weight),
            };
            score += share * weight;
            total += weight;
        }
        let of_source = f64::from(self.node.block.source.is_some());
        let body = if total > 0. { (score + of_source) / (total + of_source) } else { 1. };
        is_anchored.then(|| Likeness { body, setting: self.setting(new, kin), is_reworded })
    }

    pub fn setting(&self, new: &Self, kin: &Kin) -> f64 {
        let readers =
            if self.readers.is_empty() { 0. } else { self.readers.overlap(&new.readers, kin) };
        f64::midpoint(readers, (self.words().concat() == new.words().concat()).into())
    }

    /// Whether a block that referred to this one refers to `new`.
    pub fn shares_reader_with(&self, new: &Self, kin: &Kin) -> bool {
        self.readers.shared_blocks(&new.readers, kin) > 0
    }

    /// Those of its label.
    fn words(&self) -> Vec<String> {
        self.node.block.leg.label.name.split(['-', '_']).map(str::to_lowercase).collect()
    }

    /// Whether the label of `new` keeps two words and most of this one, and is not that of a sibling.
    fn is_reworded_as(&self, new: &Self) -> bool {
        let [ours, theirs] = [self, new].map(|traits| BTreeSet::from_iter(traits.words()));
        let marks_sibling = |word: &String| {
            word.len() < 2
                || word.contains(|it: char| it.is_ascii_digit())
                || STAGES.contains(&&**word)
        };
        let shared = ours.intersection(&theirs).count();
        shared >= 2
            && 4 * shared > ours.len() + theirs.len()
            && !ours.symmetric_difference(&theirs).any(marks_sibling)
    }

    /// A directory that is renamed leaves a module with mostly the same blocks.
    fn has_source_of(&self, other: &Self) -> bool {
        let labels = |traits: &Self| {
            let blocks = traits.node.callee.into_iter().flat_map(|callee| &callee.blocks);
            blocks.map(|block| &block.leg.label).collect::<BTreeSet<_>>()
        };
        match (&self.node.block.source, &other.node.block.source) {
            (ours, theirs) if ours == theirs => true,
            (Some(Source::Local(_)), Some(Source::Local(_))) => {
                let (ours, theirs) = (labels(self), labels(other));
                2 * ours.intersection(&theirs).count() > ours.len().max(theirs.len())
            }
            _ => false,
        }
    }
}

impl Argument {
    /// `is_equal` is what the values say, if both are known.
    fn compare(
        &self,
        new: &Self,
        kin: &Kin,
        is_equal: Option<bool>,
        is_same_module: bool,
    ) -> Match {
        let written = self.written.overlap(&new.written, kin);
        let meant = self.meant.overlap(&new.meant, kin);
        match is_equal {
            Some(true) => Match::Same,
            _ if meant >= 1. || (written >= 1. && is_same_module) => Match::Same,
            None if !self.meant.contradicts(&new.meant, kin) => Match::Unsure(written.max(meant)),
            _ => Match::Other(written),
        }
    }
}
