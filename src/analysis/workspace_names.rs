//! The workspaces that a module's own code tells apart.

use rustc_hash::FxHashMap;

use super::switches::is_workspace;
use crate::language::Role;
use crate::model::{DeclId, Module, Scope, Use, Visitor};
use crate::syntax::{BinaryOp, Expr, ExprForm, ExprKind};

/// How many locals and calls a name may be away from `terraform.workspace`.
const MAX_DEPTH: usize = 8;

/// Something made from the workspace's name, and all that the module does with it.
#[derive(Default)]
pub(super) struct Derived<'a> {
    /// Wherever it is written, each with its declaration.
    pub places: Vec<(DeclId, &'a Expr)>,
    pub compared_with: Vec<&'a str>,
    /// What it is a key of.
    pub tables: Vec<&'a Expr>,
    /// Whether one of those has no fallback, and so lists all that there are.
    pub is_enumerated: bool,
}

/// What comes before or after the derived name in the workspace's own.
#[derive(Clone, Copy)]
pub(super) enum Affix<'a> {
    Prefix(&'a Expr),
    Suffix(&'a Expr),
}

struct Collector<'m, 'a> {
    module: &'m Module<'a>,
    positions: FxHashMap<ExprForm<'a>, usize>,
    found: Vec<Derived<'a>>,
}

pub(super) fn derived_names<'a>(module: &Module<'a>) -> Vec<Derived<'a>> {
    let mut collector = Collector { module, positions: FxHashMap::default(), found: Vec::new() };
    if !module.workspace_readers.is_empty() {
        module.decls.iter().for_each(|decl| module.walk(decl, &mut collector));
    }
    collector.found
}

/// The text that `expr` is cut or respelt from.
fn input_of<'a>(module: &Module<'a>, expr: &'a Expr) -> Option<&'a Expr> {
    match &expr.kind {
        ExprKind::Call(call) => match (call.name(), &*call.args) {
            ("split" | "regex", [_, text])
            | (
                "trimprefix" | "trimsuffix" | "trimspace" | "substr" | "replace" | "lower"
                | "upper" | "element" | "reverse",
                [text, ..],
            ) => Some(text),
            _ => None,
        },
        ExprKind::Index(parts, at)
            if matches!(at.kind, ExprKind::Number(_) | ExprKind::Binary(..)) =>
        {
            Some(parts)
        }
        ExprKind::Conditional(parts) => parts[1..].iter().find(|arm| !arm.is_literal()),
        _ => module.local_behind(expr).or_else(|| expr.as_lone_interpolation()),
    }
}

/// From `expr` to just before `terraform.workspace`, if it comes from that.
fn derivation<'a>(module: &Module<'a>, expr: &'a Expr) -> Option<Vec<&'a Expr>> {
    let mut steps: Vec<_> =
        std::iter::successors(Some(expr), |step| input_of(module, step)).take(MAX_DEPTH).collect();
    steps.pop_if(|last| is_workspace(last)).map(|_| steps)
}

impl<'a> Derived<'a> {
    /// The keys that are also read by name from one of its tables, and so are for something else.
    pub fn keys_read_by_name(&self, module: &Module<'a>) -> Vec<&'a str> {
        let tables = self.tables.iter().filter_map(|table| module.named_by(table));
        let reads = tables.flat_map(|table| module.uses_of(table.id));
        let key = |read: &Use<'a>| {
            let mut steps = read.attribute.value.descendants().into_iter();
            let step = steps.find(|step| step.base().is_some_and(|base| base.is(read.expr)))?;
            if let ExprKind::Index(_, key) = &step.kind { key.as_text() } else { None }
                .or(read.member)
        };
        reads.filter_map(key).collect()
    }

    /// What it takes to get the workspace's whole name back, innermost first. `None` if some of it is lost.
    pub fn affixes(&self, module: &Module<'a>) -> Option<Vec<Affix<'a>>> {
        let mut affixes = Vec::new();
        for step in derivation(module, self.places.first()?.1)? {
            match step.as_call().map(|call| (call.name(), &*call.args)) {
                Some(("trimprefix", [_, prefix])) => affixes.push(Affix::Prefix(prefix)),
                Some(("trimsuffix", [_, suffix])) => affixes.push(Affix::Suffix(suffix)),
                Some(("lower" | "trimspace", _)) | None => {}
                Some(_) => return None,
            }
        }
        Some(affixes)
    }
}

impl<'a> Collector<'_, 'a> {
    fn derived(&mut self, decl: DeclId, expr: &'a Expr) -> Option<&mut Derived<'a>> {
        let steps = derivation(self.module, expr)?;
        // All that read one local have their value from its definition.
        let (mut decl, mut written) = (decl, expr);
        for step in steps {
            let Some(local) = self.module.named_by(step) else { break };
            (decl, written) = (local.id, local.local()?);
        }
        let at = *self.positions.entry(written.form()).or_insert(self.found.len());
        if at == self.found.len() {
            self.found.push(Derived::default());
        }
        let derived = &mut self.found[at];
        if !derived.places.iter().any(|(_, known)| known.is(written)) {
            derived.places.push((decl, written));
        }
        Some(derived)
    }

    fn compare(&mut self, decl: DeclId, expr: &'a Expr, names: &'a [Expr]) {
        if let Some(derived) = names
            .iter()
            .any(|name| name.as_text().is_some())
            .then(|| self.derived(decl, expr))
            .flatten()
        {
            derived.compared_with.extend(names.iter().filter_map(Expr::as_text));
        }
    }

    fn look_up(&mut self, scope: &Scope, table: &'a Expr, key: &'a Expr, has_fallback: bool) {
        if let Some(derived) = self.derived(scope.decl.id, key) {
            derived.is_enumerated |= !has_fallback && !scope.is_caught();
            derived
                .tables
                .extend(derived.tables.iter().all(|known| !known.is_like(table)).then_some(table));
        }
    }
}

impl<'a> Visitor<'a> for Collector<'_, 'a> {
    fn expression(&mut self, scope: &Scope<'_, 'a>, expr: &'a Expr) {
        let decl = scope.decl.id;
        match &expr.kind {
            _ if scope.role != Role::Value => {}
            // Files that many roots share name more workspaces than each has.
            _ if scope.decl.local().is_some() && self.module.uses_of(decl).next().is_none() => {}
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => {
                self.compare(decl, &sides[0], &sides[1..]);
                self.compare(decl, &sides[1], &sides[..1]);
            }
            ExprKind::Index(table, key) => self.look_up(scope, table, key, false),
            ExprKind::Call(call) => match (call.name(), &*call.args) {
                ("lookup", [table, key, fallback @ ..]) => {
                    self.look_up(scope, table, key, !fallback.is_empty());
                }
                ("contains", [list, name]) => {
                    self.compare(decl, name, list.as_tuple().unwrap_or_default());
                }
                _ => {}
            },
            _ => {}
        }
    }
}
