//! What a rule can ask, and how it reports.

pub(super) mod edit;
pub(super) mod evidence;
pub(super) mod flattening;
mod module;
mod options;
mod releases;
mod vet;
mod world;
mod written;

use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};
use std::path::Path;

pub use module::Ctx;
pub use options::Options;
pub(super) use options::{OptionsOf, OptionsType};
pub(super) use world::{Providers, Steps, World};
pub(super) use written::Written;

use super::{Checker, Finding, Rule, RuleSet};
use crate::analysis::Analysis;
use crate::diag::wording;
use crate::eval::Program;
use crate::inputs::Inputs;
use crate::language::BlockType;
use crate::model::{ModuleId, Project};
use crate::source::{Masked, SourceFile, Span, paths};
use crate::syntax::{Block, Body, Document, Expr};

/// Characters of a user's code that a message quotes.
const CODE_WIDTH: usize = 60;

/// What every rule has, whether or not it looks at a module.
pub struct Reporter<'c, 'a> {
    pub project: &'a Project<'a>,
    pub program: &'c Program<'a>,
    pub inputs: &'c Inputs<'a>,
    /// The modules that are checked, and those that they call.
    pub modules: &'c [ModuleId],
    checker: &'c Checker<'c, 'a>,
    /// The module that is being checked, and its analysis once that is done.
    host: Option<ModuleId>,
    analysis: Option<&'c Analysis<'a>>,
    /// Set while an instance is looked at.
    pub(super) world: Option<World<'c>>,
    /// Whether the instance is to be looked at in the other worlds, even if it is the same there.
    pub(super) needs_other_worlds: Cell<bool>,
    /// Which of the checker's rules is being asked.
    asked: Cell<usize>,
    findings: RefCell<Vec<Finding>>,
}

/// A finding that is being filled in. It is added when this is dropped.
pub struct Draft<'d> {
    finding: Option<Finding>,
    findings: &'d RefCell<Vec<Finding>>,
}

impl Deref for Draft<'_> {
    type Target = Finding;

    fn deref(&self) -> &Finding {
        self.finding.as_ref().expect("only dropping takes it")
    }
}

impl DerefMut for Draft<'_> {
    fn deref_mut(&mut self) -> &mut Finding {
        self.finding.as_mut().expect("only dropping takes it")
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        self.findings.borrow_mut().extend(self.finding.take());
    }
}

/// For those who ask the rules.
impl<'c, 'a> Reporter<'c, 'a> {
    pub(super) fn new(
        checker: &'c Checker<'c, 'a>,
        host: Option<ModuleId>,
        analysis: Option<&'c Analysis<'a>>,
    ) -> Self {
        let Checker { program, inputs, modules, .. } = *checker;
        Self {
            project: program.project,
            program,
            inputs,
            modules,
            checker,
            host,
            analysis,
            world: None,
            needs_other_worlds: Cell::new(false),
            asked: Cell::new(0),
            findings: RefCell::default(),
        }
    }

    /// Runs `ask` for the checker's rule at `position`.
    pub(super) fn ask(&self, position: usize, ask: impl FnOnce()) {
        self.asked.set(position);
        ask();
    }

    /// Applies `change` to each finding that `ask` reports, and says whether there were any.
    pub(super) fn amend(&self, ask: impl FnOnce(), change: impl FnMut(&mut Finding)) -> bool {
        let before = self.findings.borrow().len();
        ask();
        let added = &mut self.findings.borrow_mut()[before..];
        added.iter_mut().for_each(change);
        !added.is_empty()
    }

    pub(super) fn take_findings(&self) -> Vec<Finding> {
        let mut findings = self.findings.take();
        for finding in &mut findings {
            finding.fix = finding.fix.take().and_then(|fix| vet::vet(self.project.sources(), fix));
        }
        findings
    }

    fn rule(&self) -> &Rule {
        self.checker.rules[self.asked.get()]
    }

    fn file(&self, span: Span) -> &'a SourceFile {
        self.project.sources().file(span.file)
    }
}

impl<'a> Reporter<'_, 'a> {
    pub fn report(&self, span: Span, message: impl Into<String>) -> Draft<'_> {
        Draft {
            finding: Some(Finding::new(self.rule(), self.host, span, message.into())),
            findings: &self.findings,
        }
    }

    /// Whether this rule has reported anything yet, on the module or project at hand.
    pub fn has_reported(&self) -> bool {
        self.findings.borrow().iter().any(|finding| finding.rule == self.rule().name)
    }

    /// How much all rules have reported there.
    pub fn reported(&self) -> usize {
        self.findings.borrow().len()
    }

    /// The module that is being checked, if it is one and has been analysed.
    pub fn host(&self) -> Option<Ctx<'_, 'a>> {
        Some(Ctx::new(self, self.host?, self.analysis?))
    }

    pub fn is_in_example(&self) -> bool {
        self.host.is_some_and(|id| self.project.is_example(id))
    }

    pub fn known_rules(&self) -> &RuleSet {
        self.checker.known
    }

    pub fn quote(&self, span: Span) -> Masked {
        self.program.quote(span)
    }

    /// The text of `expr`, short enough for a message.
    pub fn code(&self, expr: &Expr) -> Masked {
        self.quote(expr.span)
            .reworded(|text| wording::abridge(&wording::with_commas(text), CODE_WIDTH))
    }

    /// The same for the key of an object, without its quotes.
    pub fn key(&self, key: &Expr) -> Masked {
        self.code(key).reworded(|text| text.trim_matches('"').to_owned())
    }

    /// The text of `expr` to put into a remedy: whole, or else `...`.
    pub fn snippet(&self, expr: &Expr) -> Masked {
        self.code(expr).reworded(|text| if text.ends_with('…') { "..." } else { text }.to_owned())
    }

    /// The expression that is written at exactly `span`, in an argument.
    pub fn expr_at(&self, span: Span) -> Option<&'a Expr> {
        let (_, attribute) = self.body_around(span)?.enclosing(span);
        attribute?.value.descendants().into_iter().find(|expr| expr.span == span)
    }

    /// The top-level block that holds `span`.
    pub fn block_at(&self, span: Span) -> Option<&'a Block> {
        self.body_around(span)?.block_at(span)
    }

    fn body_around(&self, span: Span) -> Option<&'a Body> {
        self.is_configuration(span).then(|| &self.project.documents.parse(self.file(span)).body)
    }

    pub fn is_configuration(&self, span: Span) -> bool {
        self.file(span).kind.is_configuration()
    }

    pub fn is_json(&self, span: Span) -> bool {
        self.file(span).is_json()
    }

    pub fn is_json_file(&self, document: &Document) -> bool {
        self.project.sources().file(document.file).is_json()
    }

    pub fn is_variable_file(&self, document: &Document) -> bool {
        let kind = self.project.sources().file(document.file).kind;
        // A link in a module may lead to a file of any name.
        !kind.is_configuration()
            && self.project.modules_with(document.file).is_empty()
            && !kind.is_test_or_mock()
            && !self.inputs.units.files.contains_key(&document.file)
    }

    /// What the file may hold at its top.
    pub fn file_type(&self, document: &Document) -> Option<&'static BlockType> {
        BlockType::of_file(self.project.sources().file(document.file).kind)
    }

    pub fn path_of(&self, span: Span) -> &'a Path {
        &self.file(span).path
    }

    /// A path as seen from the project's root.
    pub fn path(&self, path: &Path) -> String {
        paths::relative(path, &self.project.root)
    }

    pub fn module_path(&self, id: ModuleId) -> String {
        self.path(&self.project.folder(id).dir)
    }

    /// How to speak of a module: by its directory.
    pub fn module_name(&self, id: ModuleId) -> String {
        match self.module_path(id).as_str() {
            _ if self.project.resolver.cache.holds(&self.project.folder(id).dir) => {
                "the fetched module".to_owned()
            }
            "." => "the top-level module".to_owned(),
            dir => format!("the module in `{dir}`"),
        }
    }
}
