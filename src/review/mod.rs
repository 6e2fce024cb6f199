//! Compares two revisions of a project, for what the step between them does to the state and to
//! callers.
//!
//! Each revision is reduced to a [`Snapshot`], which outlives its files.

mod address;
mod bag;
mod digest;
mod instances;
mod interface;
mod likeness;
mod moves;
mod outline;
mod pairing;
mod relocation;
mod shift;
mod snapshot;
mod term;
mod tree;
mod worlds;

use std::path::PathBuf;

pub use address::StateAddress;
pub use interface::{Break, BreakKind};
use pairing::Pairing;
use rayon::prelude::*;
pub use relocation::{Cause, Relocation};
pub use shift::Shift;
pub use snapshot::Snapshot;
use tree::Tree;

use crate::diag::{Reason, Unchecked, contain};
use crate::eval::Program;
use crate::inputs::Inputs;
use crate::limits::Limit;
use crate::model::ModuleId;

/// A resource with `prevent_destroy` that has gone, with no `moved` or `removed` block.
pub struct Unguarded {
    /// The module that has lost it, or the call that held it.
    pub home: ModuleId,
    /// As seen from there.
    pub address: StateAddress,
    /// The file that held its block, or that call.
    pub file: PathBuf,
}

/// What has changed since an earlier revision. All spans lie in the present files.
#[derive(Default)]
pub struct Review {
    pub relocations: Vec<Relocation>,
    pub shifts: Vec<Shift>,
    pub unguarded: Vec<Unguarded>,
    pub breaks: Vec<Break>,
    pub unchecked: Vec<Unchecked>,
}

impl Review {
    /// Compares `modules`, which must take in their callees, with what they were `before`.
    pub fn of<'a>(
        before: &Snapshot,
        program: &Program<'a>,
        inputs: &Inputs<'a>,
        modules: &[ModuleId],
    ) -> Self {
        let now = Snapshot::following(before, program, inputs, modules);
        let mut review = Self::default();
        review.unchecked.extend(before.unchecked.iter().chain(&now.unchecked).cloned());
        for (dir, new) in &now.outlines {
            match before.outlines.get(dir) {
                Some(old) if old.is_readable && new.is_readable => {
                    review.breaks.extend(interface::breaks(old, new));
                }
                Some(_) if new.is_readable => review.unchecked.push(
                    Reason::Unreviewed("its earlier revision cannot be read".into()).at(&**dir),
                ),
                _ => {}
            }
        }
        let compare = |dir: &PathBuf| {
            contain(dir, || Self::of_top(dir, before, &now))?
                .map_err(|limit| Reason::from(limit).at(&**dir))
        };
        let parts: Vec<_> = now.worlds.par_iter().map(|(dir, _)| compare(dir)).collect();
        for part in parts {
            match part {
                Ok(part) => {
                    review.relocations.extend(part.relocations);
                    review.shifts.extend(part.shifts);
                    review.unguarded.extend(part.unguarded);
                }
                Err(record) => review.unchecked.push(record),
            }
        }
        relocation::settle(&mut review.relocations);
        review
    }

    fn of_top(dir: &PathBuf, before: &Snapshot, now: &Snapshot) -> Result<Self, Limit> {
        let (old, new) = (Tree::of(before, dir)?, Tree::of(now, dir)?);
        let worlds = worlds::in_both(&before.worlds[dir], &now.worlds[dir]);
        let pairing = Pairing::of(&old, &new, worlds.first())?;
        let rekeyed = instances::pair(&pairing, &worlds)?;
        let vanished =
            pairing.gone().filter(|(node, _)| node.block.is_guarded && !rekeyed.moves_from(node));
        let unguarded = vanished.map(|(node, address)| {
            let (depth, home) = new.home_of(address);
            Unguarded {
                home: home.id,
                address: address.below(depth),
                file: old.ancestor(node, depth).block.file.clone(),
            }
        });
        Ok(Self {
            relocations: relocation::find(&pairing, &rekeyed),
            shifts: shift::find(&pairing, &worlds),
            unguarded: unguarded.collect(),
            ..Self::default()
        })
    }
}
