//! All blocks under one module, through its local calls, at the addresses that the state gives them.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::Snapshot;
use super::address::{Label, Route, StateAddress};
use super::outline::{Declared, Outline, Source};
use crate::limits::Limit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct NodeId(pub usize);

/// A block, as one chain of calls reaches it.
pub(super) struct Node<'s> {
    pub id: NodeId,
    pub address: StateAddress,
    pub route: Route,
    pub block: &'s Declared,
    pub outline: &'s Outline,
    pub parent: Option<NodeId>,
    /// The module that it calls, if that is in view.
    pub callee: Option<&'s Outline>,
    /// Whether the state may hold a resource for it.
    pub holds_objects: bool,
}

pub(super) struct Tree<'s> {
    pub top: &'s Outline,
    /// Each call before what it holds, and each block after those that it refers to.
    pub nodes: Vec<Node<'s>>,
    by_route: FxHashMap<Route, NodeId>,
}

impl<'s> Node<'s> {
    pub fn type_name(&self) -> &'s str {
        &self.block.leg.label.type_name
    }
}

impl<'s> Tree<'s> {
    pub fn of(snapshot: &'s Snapshot, dir: &Path) -> Result<Self, Limit> {
        let top = &snapshot.outlines[dir];
        let mut tree = Self { top, nodes: Vec::new(), by_route: FxHashMap::default() };
        tree.add(snapshot, top, None)?;
        Ok(tree)
    }

    /// Says whether the module holds any object.
    fn add(
        &mut self,
        snapshot: &'s Snapshot,
        outline: &'s Outline,
        parent: Option<NodeId>,
    ) -> Result<bool, Limit> {
        let calls = parent.map(|id| self.node(id).address.0.clone()).unwrap_or_default();
        let mut has_objects = false;
        for block in &outline.blocks {
            let id = NodeId(self.nodes.len());
            Limit::ReviewedBlocks.admit(id.0)?;
            let address = StateAddress([&calls, std::slice::from_ref(&block.leg)].concat());
            let callee = match &block.source {
                Some(Source::Local(dir)) if Limit::CallDepth.admit(calls.len() + 1).is_ok() => {
                    snapshot.readable(dir)
                }
                _ => None,
            };
            let route = address.route();
            let mut holds_objects = !block.repeater.as_ref().is_some_and(|it| it.is_zero);
            self.by_route.insert(route.clone(), id);
            let callee = callee.filter(|_| holds_objects);
            self.nodes.push(Node {
                id,
                address,
                route,
                block,
                outline,
                parent,
                callee,
                holds_objects,
            });
            if let Some(callee) = callee {
                holds_objects = self.add(snapshot, callee, Some(id))?;
                self.nodes[id.0].holds_objects = holds_objects;
            }
            has_objects |= holds_objects;
        }
        Ok(has_objects)
    }

    pub fn node(&self, id: NodeId) -> &Node<'s> {
        &self.nodes[id.0]
    }

    pub fn find(&self, route: &[Label]) -> Option<&Node<'s>> {
        self.by_route.get(route).map(|id| self.node(*id))
    }

    /// The block `label` of the module that `call` leads to, or of the top.
    pub fn inside(&self, call: Option<NodeId>, label: &Label) -> Option<&Node<'s>> {
        let calls = call.map_or(&[][..], |id| &self.node(id).route);
        self.find(&[calls, std::slice::from_ref(label)].concat())
    }

    /// `node`, or the call that holds it, in the module that lies `depth` calls down.
    pub fn ancestor<'n>(&'n self, node: &'n Node<'s>, depth: usize) -> &'n Node<'s> {
        node.route.get(..=depth).and_then(|route| self.find(route)).unwrap_or(node)
    }

    /// The innermost call that leads to `address`.
    fn call_around(&self, address: &StateAddress) -> Option<&Node<'s>> {
        let route = address.route();
        (1..route.len()).rev().find_map(|length| self.find(&route[..length]))
    }

    /// Whether `address` lies in a module that is not in view.
    pub fn may_hide(&self, address: &StateAddress) -> bool {
        self.call_around(address).is_some_and(|call| call.callee.is_none())
    }

    /// The innermost module on the way to `address`, and how many calls down it lies.
    pub fn home_of(&self, address: &StateAddress) -> (usize, &'s Outline) {
        let call = self.call_around(address);
        call.and_then(|call| Some((call.route.len(), call.callee?))).unwrap_or((0, self.top))
    }

    /// Whether the keys of `node`, and of the calls to it from `depth` on, rest on no variable.
    pub fn has_fixed_keys(&self, node: &Node<'s>, depth: usize) -> bool {
        let repeater = |depth| self.ancestor(node, depth).block.repeater.as_ref();
        (depth..node.route.len()).filter_map(repeater).all(|repeater| repeater.is_fixed)
    }
}
