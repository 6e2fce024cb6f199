//! The `moved` blocks of a module, and how they chain.

use rustc_hash::FxHashMap;

use super::graph::components;
use super::{Endpoint, Module};
use crate::language::DeclKind;
use crate::syntax::Expr;

pub struct Move<'a> {
    pub from: Endpoint<'a>,
    pub to: Endpoint<'a>,
    pub written_from: &'a Expr,
    pub written_to: &'a Expr,
}

impl Move<'_> {
    /// Whether it moves all instances. One key makes both ends stand for single ones.
    pub fn is_whole(&self) -> bool {
        self.from.last().key.is_none() && self.to.last().key.is_none()
    }

    /// The groups of `moves` that lead round in a circle, by their positions.
    pub fn circles(moves: &[Self]) -> Vec<Vec<usize>> {
        let by_source: FxHashMap<_, _> =
            moves.iter().enumerate().map(|(at, it)| ((&it.from, it.is_whole()), at)).collect();
        let next = |it: &Self| Vec::from_iter(by_source.get(&(&it.to, it.is_whole())).copied());
        let mut groups = components(&moves.iter().map(next).collect::<Vec<_>>());
        groups.retain(|group| group.len() > 1);
        groups.iter_mut().for_each(|group| group.sort_unstable());
        groups
    }
}

impl<'a> Module<'a> {
    /// Those whose addresses can be read.
    pub fn moves(&self) -> Vec<Move<'a>> {
        self.all(DeclKind::Moved)
            .filter_map(|decl| {
                let (written_from, written_to) = (decl.value("from")?, decl.value("to")?);
                Some(Move {
                    from: Endpoint::fixed(written_from).ok()?,
                    to: Endpoint::fixed(written_to).ok()?,
                    written_from,
                    written_to,
                })
            })
            .collect()
    }
}
