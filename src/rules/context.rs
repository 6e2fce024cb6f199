//! What a rule can ask, and how it reports.

use std::cell::{Cell, RefCell, RefMut};
use std::ops::{Deref, DerefMut};
use std::path::Path;

use super::vet::vet;
use super::{OptionsOf, Rule};
use crate::analysis::{Analysis, Basis};
use crate::diag::{Diagnostic, Severity, wording};
use crate::eval::{Evaluator, Program, SightingKind, Variable};
use crate::inputs::{Inputs, Tie};
use crate::model::{Decl, DeclKind, Module, ModuleId, Place, Project, Scope, Site, Visitor};
use crate::source::{FileId, SourceFile, Span, paths};
use crate::syntax::{Expr, layout};
use crate::value::Value;

/// Characters of a user's code that a message quotes.
const CODE_WIDTH: usize = 60;

/// A module that lacks more declarations than this is more likely incomplete than mistaken.
const MAX_SLIPS: usize = 4;

/// Folders that are named for holding parts of modules.
const SNIPPET_FOLDERS: [&str; 2] = ["mixins", "snippets"];

/// A diagnostic, with what it takes to tell that two are about the same mistake.
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// The expression that fails.
    pub cause: Option<Span>,
    /// Failures here are consequences of this finding, and are not reported beside it.
    pub explains: Vec<Span>,
    pub basis: Basis,
    /// The module calls through which it was found, outermost first.
    pub callers: Vec<Site>,
    /// Whether the mistake is that of the module where it shows, whoever calls that.
    pub(super) ignores_callers: bool,
    /// The module that found it, unless it holds for all that share the file.
    pub module: Option<ModuleId>,
}

impl Finding {
    /// Keeps the finding where it is written, even if it was found through a call.
    pub fn ignoring_callers(&mut self) -> &mut Self {
        self.ignores_callers = true;
        self
    }
    /// Lets a finding that explains `span` replace this one.
    pub fn caused_by(&mut self, span: Span) -> &mut Self {
        self.cause = Some(span);
        self
    }

    pub fn speaks_for_all_modules(&mut self) -> &mut Self {
        self.module = None;
        self
    }

    pub fn explains(&mut self, span: Span) -> &mut Self {
        self.explains.push(span);
        self
    }
}

impl Deref for Finding {
    type Target = Diagnostic;

    fn deref(&self) -> &Diagnostic {
        &self.diagnostic
    }
}

impl DerefMut for Finding {
    fn deref_mut(&mut self) -> &mut Diagnostic {
        &mut self.diagnostic
    }
}

/// What every rule has.
pub struct Reporter<'c, 'a> {
    pub project: &'a Project<'a>,
    pub program: &'c Program<'a>,
    pub inputs: &'c Inputs<'a>,
    pub(super) options: OptionsOf<'c>,
    /// The modules that are checked, and those that they call.
    pub modules: &'c [ModuleId],
    pub(super) checked: Option<ModuleId>,
    pub(super) rule: Cell<Option<&'static Rule>>,
    pub(super) findings: RefCell<Vec<Finding>>,
}

/// What a rule has that looks at one module.
pub struct Ctx<'c, 'a> {
    pub(super) reporter: Reporter<'c, 'a>,
    pub id: ModuleId,
    pub module: &'a Module<'a>,
    pub analysis: &'c Analysis<'a>,
}

impl<'c, 'a> Deref for Ctx<'c, 'a> {
    type Target = Reporter<'c, 'a>;

    fn deref(&self) -> &Reporter<'c, 'a> {
        &self.reporter
    }
}

impl<'a> Reporter<'_, 'a> {
    /// Adds a finding, and returns it to be filled in. Let go of it before adding another.
    pub fn report(&self, span: Span, message: impl Into<String>) -> RefMut<'_, Finding> {
        let (name, severity) =
            self.rule.get().map_or(("", Severity::Notice), |rule| (rule.name, rule.severity));
        let diagnostic = Diagnostic::new(name, severity, span, message.into());
        RefMut::map(self.findings.borrow_mut(), |findings| {
            let at = findings.len();
            findings.push(Finding {
                diagnostic,
                cause: None,
                explains: Vec::new(),
                basis: Basis::Open,
                callers: Vec::new(),
                ignores_callers: false,
                module: self.checked,
            });
            &mut findings[at]
        })
    }

    pub(super) fn into_findings(self) -> Vec<Finding> {
        let mut findings = self.findings.take();
        for finding in &mut findings {
            finding.fix = finding.fix.take().and_then(|fix| vet(self.project.sources(), fix));
        }
        findings
    }

    /// Whether this rule has reported anything yet, on the module or project at hand.
    pub fn has_reported(&self) -> bool {
        self.findings
            .borrow()
            .iter()
            .any(|it| Some(it.rule) == self.rule.get().map(|rule| rule.name))
    }

    /// The text at `span`, with secrets masked.
    pub fn text(&self, span: Span) -> String {
        self.program.quote(span).to_string()
    }

    /// The text of `expr`, short enough for a message.
    pub fn code(&self, expr: &Expr) -> String {
        wording::abridge(&self.text(expr.span), CODE_WIDTH)
    }

    /// The text of `expr` to put into a remedy: whole, or else `...`.
    pub fn snippet(&self, expr: &Expr) -> String {
        Some(self.code(expr)).filter(|it| !it.ends_with('…')).unwrap_or_else(|| "...".to_owned())
    }

    /// A path as seen from the project's root.
    pub fn path(&self, path: &Path) -> String {
        paths::relative(path, &self.project.root)
    }

    pub fn file_name(&self, span: Span) -> &'a str {
        self.project.sources().file(span.file).name()
    }

    /// How to speak of a module: by its directory.
    pub fn module_name(&self, id: ModuleId) -> String {
        match self.path(&self.project.folder(id).dir).as_str() {
            "." => "the top-level module".to_owned(),
            dir => format!("the module in `{dir}`"),
        }
    }
}

impl<'a> Ctx<'_, 'a> {
    pub fn site(&self, decl: &Decl) -> Site {
        Site { module: self.id, decl: decl.id }
    }

    pub fn variable(&self, decl: &Decl) -> Option<&Variable<'a>> {
        self.program.variable(self.site(decl))
    }

    pub fn files(&self) -> impl Iterator<Item = &'a SourceFile> + use<'a> {
        self.project.folder(self.id).files.iter().map(|it| it.source)
    }

    /// The comments in all of the module's files.
    pub fn comments(&self) -> impl Iterator<Item = Span> {
        let files = self.files().filter(|it| !it.is_json());
        files.flat_map(|file| self.comments_in(file.span(0..file.text.len())))
    }

    pub fn comments_in(&self, span: Span) -> impl Iterator<Item = Span> {
        layout::comments(&self.file(span).text, span.range()).map(move |it| span.with_range(it))
    }

    /// Whether `holds` is true of every expression in the module.
    pub fn all_expressions(&self, holds: impl Fn(&Scope<'_, 'a>, &'a Expr) -> bool) -> bool {
        struct All<F>(F, bool);
        impl<'a, F: Fn(&Scope<'_, 'a>, &'a Expr) -> bool> Visitor<'a> for All<F> {
            fn expression(&mut self, scope: &Scope<'_, 'a>, expr: &'a Expr) {
                self.1 = self.1 && self.0(scope, expr);
            }
        }
        let mut all = All(holds, true);
        self.module.decls.iter().for_each(|decl| self.module.walk(decl, &mut all));
        all.1
    }

    /// Where to report what the whole module lacks: the start of its main file.
    pub fn module_start(&self) -> Option<Span> {
        let rank = |file: &&SourceFile| {
            let usual = ["terraform.tf", "main.tf"].iter().position(|it| *it == file.name());
            (self.is_shared(file.id), usual.unwrap_or(usize::MAX))
        };
        let file = self.files().min_by_key(rank)?;
        Some(file.span(file.content_start()..file.content_start()))
    }

    pub fn is_root(&self) -> bool {
        self.inputs.is_root(self.project, self.id)
    }

    /// What covers every value that `expr` has, whatever the inputs.
    pub fn value(&self, expr: &'a Expr) -> Value {
        match self.analysis.record.get(expr) {
            Some(value) => value.clone(),
            None if expr.is_scalar_literal() => Evaluator::new(self.program).evaluate(expr),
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

    /// Whether the directory looks like a stock of files that some tool puts into other modules.
    pub fn may_be_snippets(&self) -> bool {
        let is_stock = |name: &str| {
            (name.starts_with('.') && name != ".")
                || name == "templates"
                || SNIPPET_FOLDERS.contains(&name)
        };
        let is_whole = self.module.all(DeclKind::Settings).next().is_some()
            || self.module.dir == self.project.root
            || self.inputs.of(self.id).any(|it| it.tie == Tie::Sure && it.source.is_some());
        let is_used =
            !self.project.callers(self.id).is_empty() || self.project.has_backend(self.id);
        !is_used
            && (self.path(&self.module.dir).split('/').any(is_stock)
                || (!is_whole && self.module.undeclared > MAX_SLIPS))
    }

    /// Whether its path says outright that the directory is not meant to run as it is.
    pub fn is_declared_incomplete(&self) -> bool {
        self.path(&self.module.dir)
            .split('/')
            .any(|it| it == "fixtures" || SNIPPET_FOLDERS.contains(&it))
    }

    /// The severity of a bad reference. Terraform overlooks one in a block that is never generated.
    pub fn reference_severity(&self, scope: &Scope) -> Severity {
        let is_generated = |for_each: &Expr| {
            let certain = self.analysis.worlds.iter().filter(|it| it.ceiling == Severity::Error);
            certain
                .flat_map(|it| &it.sightings)
                .any(|it| matches!(it.kind, SightingKind::Content) && it.expr.is(for_each))
        };
        let outer = scope.blocks.split_last().map_or(&[][..], |it| it.1);
        let mut dynamics = outer
            .iter()
            .filter(|it| it.0 == Place::Dynamic)
            .filter_map(|it| it.1.value("for_each"));
        if dynamics.all(is_generated) { Severity::Error } else { Severity::Warning }
    }
}
