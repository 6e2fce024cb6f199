//! Which declaration refers to which, and so the order in which to evaluate them.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

use super::{Address, Decl, DeclId, Module, Reference, Scope, Target, Visitor};
use crate::language::{DeclKind, Place, Role};
use crate::source::Span;
use crate::syntax::{Attribute, Expr, ExprKind};

/// A reference from one declaration to another.
#[derive(Clone, Copy, Debug)]
pub struct Use<'a> {
    pub target: DeclId,
    pub expr: &'a Expr,
    /// The argument that holds the reference.
    pub attribute: &'a Attribute,
    /// The attribute or output that is read straight from the target or one of its instances.
    pub member: Option<&'a str>,
    /// Whether the target has to be evaluated first.
    pub is_dependency: bool,
}

struct Collector<'m, 'a> {
    module: &'m Module<'a>,
    uses: Vec<Use<'a>>,
    undeclared: FxHashSet<Address<'a>>,
    workspace_readers: Vec<DeclId>,
}

impl<'a> Visitor<'a> for Collector<'_, 'a> {
    fn reference(&mut self, scope: &Scope<'_, 'a>, reference: Reference<'a>) {
        let target = match reference.target {
            Target::Declared(id) => self.module.decl(id),
            Target::Incomplete if scope.role == Role::Value => {
                match self.module.meant_by(reference.root) {
                    Some(decl) => decl,
                    None => return,
                }
            }
            Target::Undeclared(address) if scope.role == Role::Value => {
                self.undeclared.insert(address);
                return;
            }
            Target::Builtin(_, "workspace")
                if self.workspace_readers.last() != Some(&scope.decl.id) =>
            {
                return self.workspace_readers.push(scope.decl.id);
            }
            _ => return,
        };
        let mut step = scope.step_after(reference.expr);
        if target.repetition().is_some() {
            let is_literal_key =
                |it: &&Expr| matches!(&it.kind, ExprKind::Index(_, key) if key.is_scalar_literal());
            step = step.filter(is_literal_key).and_then(|instance| scope.step_after(instance));
        }
        // Conditions and provisioners run after what they belong to, and a resource does not wait for itself.
        let is_afterwards = scope.defines("self")
            || (scope.role == Role::Address
                && scope.attribute.name() == "depends_on"
                && target.kind().is_resource())
            || scope.within(Place::Condition).is_some();
        let is_read = scope.role != Role::Special || scope.decl.kind() == DeclKind::Import;
        let is_dependency = is_read && !(is_afterwards && target.id == scope.decl.id);
        let member = step.and_then(Expr::as_attr).map(|(_, name)| name.name.as_str());
        self.uses.push(Use {
            target: target.id,
            expr: reference.expr,
            attribute: scope.attribute,
            member,
            is_dependency,
        });
    }
}

impl<'a> Module<'a> {
    pub(super) fn link(&mut self) {
        let mut collector = Collector {
            module: self,
            uses: Vec::new(),
            undeclared: FxHashSet::default(),
            workspace_readers: Vec::new(),
        };
        let collect = |decl| {
            self.walk(decl, &mut collector);
            std::mem::take(&mut collector.uses)
        };
        let uses = self.decls.iter().map(collect).collect();
        (self.undeclared, self.workspace_readers) =
            (collector.undeclared.len(), collector.workspace_readers);
        self.uses = uses;
        let edges: Vec<Vec<usize>> = (self.uses.iter())
            .map(|uses| uses.iter().filter(|it| it.is_dependency).map(|it| it.target.0).collect())
            .collect();
        self.dependents = vec![Vec::new(); edges.len()];
        for (reader, targets) in edges.iter().enumerate() {
            targets.iter().for_each(|&target| self.dependents[target].push(DeclId(reader)));
        }
        self.dependents.iter_mut().for_each(Vec::dedup);
        self.components =
            components(&edges).into_iter().map(|it| it.into_iter().map(DeclId).collect()).collect();
    }

    /// The local or variable that a name without its prefix was meant to be.
    pub fn meant_by(&self, name: &str) -> Option<&Decl<'a>> {
        self.find(Address::new(DeclKind::Local, name)).or_else(|| self.variable(name))
    }

    pub fn uses(&self, decl: DeclId) -> &[Use<'a>] {
        &self.uses[decl.0]
    }

    /// The references to `target` from other declarations.
    pub fn uses_of(&self, target: DeclId) -> impl Iterator<Item = &Use<'a>> {
        let readers = self.readers.get_or_init(|| {
            let mut readers = vec![Vec::new(); self.uses.len()];
            for (reader, uses) in self.uses.iter().enumerate() {
                uses.iter()
                    .filter(|it| it.target.0 != reader)
                    .for_each(|it| readers[it.target.0].push(*it));
            }
            readers
        });
        readers[target.0].iter()
    }

    /// The declarations that have to be evaluated after `target`, as they read it.
    pub fn dependents(&self, target: DeclId) -> &[DeclId] {
        &self.dependents[target.0]
    }

    /// The declaration that `expr` is a reference to, if it is one of the module's own expressions.
    pub fn target_of(&self, expr: &Expr) -> Option<DeclId> {
        let targets = self.targets.get_or_init(|| {
            let named = self.uses.iter().flatten().filter(|it| it.expr.as_attr().is_some());
            named.map(|it| (it.expr.id(), it.target)).collect()
        });
        targets.get(&expr.id()).copied()
    }

    /// The references of `decl` that lie inside `span`.
    pub fn uses_within(&self, decl: DeclId, span: Span) -> impl Iterator<Item = &Use<'a>> {
        self.uses(decl).iter().filter(move |it| span.contains(it.expr.span))
    }

    /// Every declaration, after those that it reads wherever no cycle prevents that.
    pub fn evaluation_order(&self) -> impl Iterator<Item = &Decl<'a>> {
        self.components.iter().flatten().map(|&id| self.decl(id))
    }

    /// The same in groups of those that read each other.
    pub fn components(&self) -> &[Vec<DeclId>] {
        &self.components
    }

    /// All that the values of `start` are computed from, nearest first and `start` included.
    pub fn upstream(&self, start: impl IntoIterator<Item = DeclId>) -> Vec<DeclId> {
        let mut seen = FxHashSet::default();
        let mut found: Vec<_> = start.into_iter().filter(|id| seen.insert(*id)).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            let decl = self.decl(id);
            // Readers of a resource see how many instances it has, not its arguments.
            let matters = |it: &&Use| match decl.kind() {
                DeclKind::Variable => false,
                kind if kind.is_resource() && !decl.passes_arguments_on() => {
                    decl.repetition().is_some_and(|(_, expr)| expr.is(&it.attribute.value))
                }
                _ => it.is_dependency,
            };
            let read = self.uses(id).iter().filter(matters);
            found.extend(read.map(|it| it.target).filter(|id| seen.insert(*id)));
            next += 1;
        }
        found
    }
}

/// The strongly connected components, each after those that it has edges to.
pub(super) fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    // Nodes are numbered from the end, so that those without edges keep their order.
    let flip = |node: usize| edges.len() - 1 - node;
    let mut graph = DiGraph::<(), (), usize>::with_capacity(edges.len(), 0);
    for _ in edges {
        graph.add_node(());
    }
    let pairs = edges
        .iter()
        .enumerate()
        .flat_map(|(from, targets)| targets.iter().map(move |&to| (flip(from), flip(to))));
    graph.extend_with_edges(pairs);
    let indexes =
        |nodes: Vec<NodeIndex<usize>>| nodes.into_iter().map(|node| flip(node.index())).collect();
    // Unlike `tarjan_scc`, it does not recurse.
    kosaraju_scc(&graph).into_iter().map(indexes).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn components_come_after_what_they_read() {
        let edges = [vec![1], vec![2, 3], vec![1], vec![], vec![0]];
        let mut components = super::components(&edges);
        components.iter_mut().for_each(|component| component.sort_unstable());
        assert_eq!(components, [vec![3], vec![1, 2], vec![0], vec![4]]);
    }
}
