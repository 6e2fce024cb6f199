//! What an argument is made of, without the order of its parts.

use rustc_hash::FxHashSet;

use super::digest;
use super::outline::Outline;
use super::term::{Term, Token};
use super::tree::{Node, NodeId, Tree};

/// Tokens that are read of one argument, with all that it leads to.
const MAX_TOKENS: usize = 400;

/// The old blocks, each with the new ones that it is or may be.
pub(super) type Kin = FxHashSet<(NodeId, NodeId)>;

#[derive(Default)]
pub(super) struct Bag {
    literals: Vec<u64>,
    words: Vec<u64>,
    pub blocks: Vec<NodeId>,
    /// Whether it may differ between instances.
    pub varies: bool,
}

impl Bag {
    /// `term`, as `node` has it.
    pub fn written<'s>(tree: &Tree<'s>, node: &Node<'s>, term: &'s Term) -> Self {
        Self::fill(tree, node, term, false)
    }

    /// The same with what its locals, variables and outputs stand for.
    pub fn meant<'s>(tree: &Tree<'s>, node: &Node<'s>, term: &'s Term) -> Self {
        Self::fill(tree, node, term, true)
    }

    fn fill<'s>(tree: &Tree<'s>, node: &Node<'s>, term: &'s Term, is_deep: bool) -> Self {
        let mut filler = Filler { tree, is_deep, bag: Self::default(), budget: MAX_TOKENS };
        filler.add(term, node.outline, node.parent);
        filler.bag.literals.sort_unstable();
        filler.bag.words.sort_unstable();
        filler.bag
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn len(&self) -> usize {
        self.literals.len() + self.words.len() + self.blocks.len()
    }

    pub fn shared_blocks(&self, new: &Self, kin: &Kin) -> usize {
        let stays = |old: &&NodeId| new.blocks.iter().any(|new| kin.contains(&(**old, *new)));
        self.blocks.iter().filter(stays).count().min(new.blocks.len())
    }

    /// The share of their parts that they have in common.
    #[expect(clippy::cast_precision_loss, reason = "a bag is small")]
    pub fn overlap(&self, new: &Self, kin: &Kin) -> f64 {
        let shared = shared(&self.literals, &new.literals)
            + shared(&self.words, &new.words)
            + self.shared_blocks(new, kin);
        let all = self.len() + new.len();
        if all == 0 { 1. } else { (2 * shared) as f64 / all as f64 }
    }

    /// Whether they are put together in the same way, but of other text or from other blocks.
    pub fn contradicts(&self, new: &Self, kin: &Kin) -> bool {
        self.words == new.words
            && self.blocks.len() == new.blocks.len()
            && !(self.varies || new.varies)
            && (self.literals != new.literals || self.shared_blocks(new, kin) < self.blocks.len())
    }
}

/// How many members two sorted lists have in common.
fn shared(ours: &[u64], theirs: &[u64]) -> usize {
    let mut theirs = theirs.iter().peekable();
    let is_shared = |member: &&u64| {
        while theirs.next_if(|other| other < member).is_some() {}
        theirs.next_if_eq(member).is_some()
    };
    ours.iter().filter(is_shared).count()
}

struct Filler<'t, 's> {
    tree: &'t Tree<'s>,
    is_deep: bool,
    bag: Bag,
    budget: usize,
}

impl<'s> Filler<'_, 's> {
    /// `term` is written in `outline`, which `call` leads to.
    fn add(&mut self, term: &'s Term, outline: &'s Outline, call: Option<NodeId>) {
        self.bag.varies |= term.0.iter().any(|token| matches!(token, Token::Iteration));
        for token in &term.0 {
            let Some(rest) = self.budget.checked_sub(1) else { return };
            self.budget = rest;
            if let Some((term, outline, call)) = self.meaning(token, outline, call) {
                // The `each` of a data source is its own.
                let varied = self.bag.varies;
                self.add(term, outline, call);
                self.bag.varies &= varied || !matches!(token, Token::Local(_));
                continue;
            }
            match token {
                Token::Literal(hash) => self.bag.literals.push(*hash),
                Token::Word(hash) => self.bag.words.push(*hash),
                Token::Iteration => self.bag.words.push(0),
                Token::Variable(name) | Token::Local(name) | Token::Output(_, name) => {
                    self.bag.words.push(digest::of_text(name));
                }
                Token::Block(_) => {}
            }
            if let Token::Block(label) | Token::Output(label, _) = token {
                self.bag.blocks.extend(self.tree.inside(call, label).map(|node| node.id));
            }
        }
    }

    fn meaning(
        &self,
        token: &Token,
        outline: &'s Outline,
        call: Option<NodeId>,
    ) -> Option<(&'s Term, &'s Outline, Option<NodeId>)> {
        match token {
            _ if !self.is_deep => None,
            Token::Local(name) => Some((outline.locals.get(name)?, outline, call)),
            Token::Variable(name) => {
                let call = self.tree.node(call?);
                Some((call.block.arguments.get(name)?, call.outline, call.parent))
            }
            Token::Output(label, name) => {
                let inner = self.tree.inside(call, label)?;
                Some((inner.callee?.outputs.get(name)?, inner.callee?, Some(inner.id)))
            }
            _ => None,
        }
    }
}
