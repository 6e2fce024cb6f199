//! What a rule can ask about the module that it looks at.

use std::ops::Deref;

use super::{Reporter, Written};
use crate::analysis::Analysis;
use crate::diag::{Doubt, Gap};
use crate::eval::{Evaluator, Variable};
use crate::inputs::Tie;
use crate::language::DeclKind;
use crate::model::Address;
use crate::model::{BlockScope, Completeness, Decl, Module, ModuleId, Scope, Site, Visitor};
use crate::source::{FileId, Span};
use crate::syntax::{Expr, layout};
use crate::value::Value;

/// The files in which a finding about a whole module is looked for, the likelier first.
const MAIN_FILES: [&str; 2] = ["terraform.tf", "main.tf"];

pub struct Ctx<'c, 'a> {
    reporter: &'c Reporter<'c, 'a>,
    pub id: ModuleId,
    pub module: &'a Module<'a>,
    pub analysis: &'c Analysis<'a>,
}

impl<'c, 'a> Deref for Ctx<'c, 'a> {
    type Target = Reporter<'c, 'a>;

    fn deref(&self) -> &Reporter<'c, 'a> {
        self.reporter
    }
}

impl<'c, 'a> Ctx<'c, 'a> {
    pub(in crate::rules) fn new(
        reporter: &'c Reporter<'c, 'a>,
        id: ModuleId,
        analysis: &'c Analysis<'a>,
    ) -> Self {
        Self { reporter, id, module: reporter.project.module(id), analysis }
    }

    pub fn site(&self, decl: &Decl) -> Site {
        Site { module: self.id, decl: decl.id }
    }

    pub fn variable(&self, decl: &Decl) -> Option<&Variable<'a>> {
        self.program.variable(self.site(decl))
    }

    /// The whole of each of its files.
    pub fn files(&self) -> impl Iterator<Item = Written<'a>> + use<'a> {
        self.project.folder(self.id).files.iter().map(|file| Written::whole(file.source))
    }

    /// The comments in all of the module's files.
    pub fn comments(&self) -> impl Iterator<Item = Span> {
        let files = self.files().map(Written::span).filter(|file| !self.is_json(*file));
        files.flat_map(|file| self.comments_in(file))
    }

    pub fn comments_in(&self, span: Span) -> impl Iterator<Item = Span> {
        layout::comments(&self.file(span).text, span.range())
            .map(move |range| span.with_range(range))
    }

    /// Whether `holds` is true of every expression in the module.
    pub fn all_expressions(&self, holds: impl Fn(&Scope<'_, 'a>, &'a Expr) -> bool) -> bool {
        struct All<F> {
            test: F,
            holds: bool,
        }

        impl<'a, F: Fn(&Scope<'_, 'a>, &'a Expr) -> bool> Visitor<'a> for All<F> {
            fn expression(&mut self, scope: &Scope<'_, 'a>, expr: &'a Expr) {
                self.holds = self.holds && (self.test)(scope, expr);
            }
        }
        let mut all = All { test: holds, holds: true };
        self.module.decls.iter().for_each(|decl| self.module.walk(decl, &mut all));
        all.holds
    }

    /// Where to report what the whole module lacks: the start of its main file.
    pub fn module_start(&self) -> Option<Span> {
        let rank = |span: &Span| {
            let usual = MAIN_FILES.iter().position(|name| *name == self.file(*span).name());
            (self.is_shared(span.file), usual.unwrap_or(MAIN_FILES.len()))
        };
        let whole = self.files().map(Written::span).min_by_key(rank)?;
        Some(whole.with_range(whole.start()..whole.start()))
    }

    pub fn is_root(&self) -> bool {
        self.inputs.is_root(self.project, self.id)
    }

    /// Why a module that looks like a root may only ever be called.
    pub fn doubt_of_root(&self) -> Option<Doubt> {
        let is_run = self.project.has_backend(self.id)
            || self.inputs.of(self.id).any(|environment| environment.tie == Tie::Sure)
            || self.module.all(DeclKind::Provider).next().is_some();
        (!is_run).then_some(Doubt::MayOnlyBeCalled)
    }

    /// Why the module `id` may have `address` after all when it runs.
    pub fn doubts_of_absence(
        &self,
        id: ModuleId,
        address: Address,
    ) -> impl Iterator<Item = Doubt> + use<> {
        let is_value = matches!(address.kind, DeclKind::Local | DeclKind::Variable);
        let may_be_written =
            (is_value && self.inputs.may_declare(address.name)).then_some(Doubt::MayBeAddedTo);
        let copies = self.inputs.doubt_of_copies(&self.project.folder(id).dir, address);
        self.completeness_of(id).doubt_of_names().into_iter().chain(copies).chain(may_be_written)
    }

    /// The value of an expression that reads nothing.
    pub fn constant(&self, expr: &'a Expr) -> Value {
        Evaluator::new(self.program).evaluate(expr)
    }

    pub fn completeness(&self) -> Completeness {
        self.completeness_of(self.id)
    }

    fn completeness_of(&self, id: ModuleId) -> Completeness {
        let is_copied =
            self.inputs.is_copied(&self.project.folder(id).dir) && !self.project.has_backend(id);
        if is_copied { Completeness::Lacks(Gap::Fragment) } else { self.project.completeness(id) }
    }

    /// Why the module may have more in its `terraform` block than is in view.
    pub fn doubt_of_settings(&self) -> Option<Doubt> {
        self.completeness().doubt().or(self
            .module
            .additions
            .iter()
            .any(|added| added.has_settings())
            .then_some(Doubt::MayBeAddedTo))
    }

    /// Why a module that has the file of `decl` may use it out of view.
    pub fn doubt_of_use(&self, decl: &Decl) -> Option<Doubt> {
        let sharers = self.project.modules_with(decl.span.file).iter().chain([&self.id]);
        let is_named = |id| {
            self.project.module(id).additions.iter().any(|added| added.words.contains(decl.name()))
        };
        sharers.copied().find_map(|id| {
            self.completeness_of(id).doubt().or(is_named(id).then_some(Doubt::MayBeAddedTo))
        })
    }

    /// Why a name that is not one of tfsift's may be a real one. `is_slip` if it is close to one.
    pub fn doubt_of_unknown(&self, is_slip: bool) -> Option<Doubt> {
        (!is_slip && self.module.dialect.is_none()).then_some(Doubt::NewerRelease)
    }

    /// What covers every value that `expr` has, whatever the inputs.
    pub fn value(&self, expr: &'a Expr) -> Value {
        match self.analysis.record.get(expr) {
            Some(value) => value.clone(),
            None if expr.is_scalar_literal() => self.constant(expr),
            None => Value::anything(),
        }
    }

    pub fn value_of(&self, decl: &Decl) -> Value {
        self.analysis.value_of(decl.id)
    }

    /// Whether `file` is also part of a module in another directory.
    pub fn is_shared(&self, file: FileId) -> bool {
        self.project
            .modules_with(file)
            .iter()
            .any(|id| *self.project.folder(*id).dir != *self.module.dir)
    }

    /// Whether several blocks of type `kind` can stand in that of `scope`, for all that is known.
    pub fn may_repeat(&self, scope: BlockScope, kind: &str) -> bool {
        let blocks = scope.outer.iter().map(|outer| outer.block).chain([scope.block]);
        let schema = self.project.schema_within(self.site(scope.decl), blocks);
        schema.is_none_or(|schema| {
            schema.is_open()
                || schema.admitted(kind).any(|shape| shape.takes_blocks() && shape.max != Some(1))
        })
    }

    /// Why Terraform may overlook a bad reference in `scope`.
    pub fn doubt_of_reference(&self, scope: &Scope) -> Option<Doubt> {
        // The arguments of a `dynamic` block itself are no part of its content.
        let outer = scope.blocks.iter().rev().skip(1);
        self.analysis.doubt_of_content(outer.filter_map(|outer| outer.as_dynamic()))
    }
}
