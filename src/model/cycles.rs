//! Dependency cycles. A module call is not one node: each argument and output stands alone.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::graph::components;
use super::{DeclId, ModuleId, Project, Site, Use};
use crate::language::DeclKind;
use crate::source::Span;

/// Each step of a cycle: where it is written, who reads, and what is read.
pub struct Cycle(pub Vec<(Span, String, String)>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node<'a> {
    /// For a module call, only its meta-arguments.
    Decl(DeclId),
    Argument(DeclId, &'a str),
    Output(DeclId, &'a str),
}

/// The nodes that some starting nodes depend on.
#[derive(Default)]
struct Graph<'a> {
    nodes: Vec<Node<'a>>,
    edges: Vec<Vec<(usize, Span)>>,
}

impl<'a> Project<'a> {
    pub fn cycles(&self, id: ModuleId) -> Vec<Cycle> {
        let module = self.module(id);
        let reads_itself =
            |decl: DeclId| module.uses(decl).iter().any(|it| it.is_dependency && it.target == decl);
        let mut suspects: Vec<_> = module
            .components
            .iter()
            .filter(|it| it.len() > 1 || reads_itself(it[0]))
            .flatten()
            .copied()
            .collect();
        suspects.sort();
        let starts = suspects.into_iter().flat_map(|decl| {
            let is_call = module.decl(decl).kind() == DeclKind::Module;
            let arguments = module.decl(decl).arguments().filter(move |_| is_call);
            arguments.map(move |it| Node::Argument(decl, it.name())).chain([Node::Decl(decl)])
        });
        let graph = self.explore(id, starts);

        let name = |at: usize| match graph.nodes[at] {
            Node::Decl(decl) => module.decl(decl).address.to_string(),
            Node::Argument(call, name) => {
                format!("{} (argument {name})", module.decl(call).address)
            }
            Node::Output(call, name) => format!("{}.{name}", module.decl(call).address),
        };
        Cycle::order(&graph.edges, name).1
    }

    fn explore(&self, id: ModuleId, starts: impl IntoIterator<Item = Node<'a>>) -> Graph<'a> {
        let mut graph = Graph::default();
        let mut positions = FxHashMap::default();
        let mut add = |node, nodes: &mut Vec<_>| {
            *positions.entry(node).or_insert_with(|| {
                nodes.push(node);
                nodes.len() - 1
            })
        };
        for node in starts {
            add(node, &mut graph.nodes);
        }
        while let Some(&node) = graph.nodes.get(graph.edges.len()) {
            let edges = self.dependencies(id, node).into_iter();
            let edges = edges.map(|(node, span)| (add(node, &mut graph.nodes), span)).collect();
            graph.edges.push(edges);
        }
        graph
    }

    fn dependencies(&self, id: ModuleId, node: Node<'a>) -> Vec<(Node<'a>, Span)> {
        let module = self.module(id);
        let read_by = |decl: DeclId, holds: &dyn Fn(&str) -> bool| {
            let uses = module
                .uses(decl)
                .iter()
                .filter(|it| it.is_dependency && holds(it.attribute.name()));
            uses.flat_map(|it| self.nodes_of(id, it).into_iter().map(|node| (node, it.expr.span)))
                .collect()
        };
        match node {
            Node::Decl(decl) if module.decl(decl).kind() == DeclKind::Module => {
                read_by(decl, &|name| DeclKind::Module.block_type().is_meta_argument(name))
            }
            Node::Decl(decl) => read_by(decl, &|_| true),
            Node::Argument(call, argument) => read_by(call, &|name| name == argument),
            Node::Output(call, output) => {
                let decl = module.decl(call);
                let callee = self.exact_callee(Site { module: id, decl: call });
                let inputs =
                    callee.map(|callee| self.inputs_of(callee, output)).unwrap_or_default();
                let arguments = inputs.iter().filter_map(|name| decl.argument(name));
                let arguments = arguments.map(|it| (Node::Argument(call, it.name()), it.key.span));
                arguments.chain([(Node::Decl(call), decl.span)]).collect()
            }
        }
    }

    fn nodes_of(&self, id: ModuleId, read: &Use<'a>) -> Vec<Node<'a>> {
        let callee = self.exact_callee(Site { module: id, decl: read.target });
        match (callee, read.member) {
            (None, _) => vec![Node::Decl(read.target)],
            (_, Some(output)) => vec![Node::Output(read.target, output)],
            // Without an output's name, Terraform waits for all of the module.
            (Some(_), None) => {
                let arguments = self.module(id).decl(read.target).arguments();
                arguments
                    .map(|it| Node::Argument(read.target, it.name()))
                    .chain([Node::Decl(read.target)])
                    .collect()
            }
        }
    }

    /// The variables that an output of a module depends on.
    fn inputs_of(&self, id: ModuleId, output: &str) -> &[&'a str] {
        let module = self.module(id);
        let Some(output) = module.output(output) else { return &[] };
        let site = Site { module: id, decl: output.id };
        self.output_inputs.get(&site).unwrap_or_else(|| {
            let variables =
                self.explore(id, [Node::Decl(output.id)]).nodes.into_iter().filter_map(|node| {
                    match node {
                        Node::Decl(decl) if module.decl(decl).kind() == DeclKind::Variable => {
                            Some(module.decl(decl).name())
                        }
                        _ => None,
                    }
                });
            self.output_inputs.insert(site, variables.collect())
        })
    }
}

impl Cycle {
    /// The nodes, each after those that it has `edges` to, and one cycle of each group that prevents that.
    pub fn order(
        edges: &[Vec<(usize, Span)>],
        name: impl Fn(usize) -> String,
    ) -> (Vec<usize>, Vec<Self>) {
        let plain: Vec<Vec<_>> =
            edges.iter().map(|it| it.iter().map(|edge| edge.0).collect()).collect();
        let groups = components(&plain);
        let each = groups
            .iter()
            .filter_map(|group| Self::shortest(edges, *group.iter().min()?, group.len()));
        let named = |steps: Vec<_>| {
            Self(steps.into_iter().map(|(from, to, span)| (span, name(from), name(to))).collect())
        };
        (groups.concat(), each.map(named).collect())
    }

    /// The edges of a shortest way from `start` back to itself, in a component of `size` nodes.
    fn shortest(
        edges: &[Vec<(usize, Span)>],
        start: usize,
        size: usize,
    ) -> Option<Vec<(usize, usize, Span)>> {
        if size == 1 {
            return edges[start]
                .iter()
                .find(|edge| edge.0 == start)
                .map(|edge| vec![(start, start, edge.1)]);
        }
        let mut reached_by = FxHashMap::default();
        let mut queue = VecDeque::from([start]);
        while let Some(from) = queue.pop_front().filter(|_| !reached_by.contains_key(&start)) {
            for &(to, span) in &edges[from] {
                reached_by.entry(to).or_insert_with(|| {
                    queue.push_back(to);
                    (from, to, span)
                });
            }
        }
        let earlier = |step: &(usize, usize, Span)| {
            reached_by.get(&step.0).copied().filter(|_| step.0 != start)
        };
        let mut steps: Vec<_> =
            std::iter::successors(reached_by.get(&start).copied(), earlier).collect();
        steps.reverse();
        Some(steps)
    }
}
