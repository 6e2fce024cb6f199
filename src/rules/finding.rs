//! A finding on its way from a rule to the report.

use super::Rule;
use crate::analysis::Basis;
use crate::diag::{
    Diagnostic, Doubt, Fix, Label, Remedy, Root, Severity, Subject, Verdict, wording,
};
use crate::model::{ModuleId, Site};
use crate::source::{FileId, Name, Span};

/// How many further environments of a finding get a label.
const MAX_LABELLED: usize = 5;

pub struct Finding {
    pub rule: Name,
    pub subject: Subject,
    /// What it would have if nothing were in doubt.
    severity: Severity,
    doubts: Vec<Doubt>,
    /// The fact.
    pub message: String,
    pub primary: Label,
    /// The evidence.
    pub related: Vec<Label>,
    /// The remedy.
    help: Option<String>,
    pub fix: Option<Fix>,

    root: Option<Root>,

    /// The expression that fails.
    pub cause: Option<Span>,
    /// The code whose inputs bring it about, if that is not where it shows.
    pub(super) source: Option<Span>,
    /// Failures here are consequences of this finding, and are not reported beside it.
    pub explains: Vec<Span>,
    /// Whether the mistake is that of the module where it shows, whoever calls that.
    pub(super) ignores_callers: bool,
    /// Whether it stays where it is written, and only names the call that brings it about.
    pub(super) stays_in_place: bool,
    /// The file whose configuration says whether it is wanted.
    pub governed: FileId,
    /// The module that found it, unless it holds for all that share the file.
    pub module: Option<ModuleId>,
    pub occasion: Occasion,
    /// The environments of the findings that it has taken in.
    further_environments: Vec<String>,
}

/// With which inputs, and through which calls, something was found.
#[derive(Default)]
pub struct Occasion {
    pub basis: Basis,
    /// Outermost first.
    pub callers: Vec<Site>,
    /// The address of the first of those, if the finding has been moved there.
    pub call: Option<String>,
    pub environment: Option<String>,
    /// As in "with prod.tfvars".
    pub condition: Option<String>,
}

/// What a rule fills in.
impl Finding {
    pub fn doubt(&mut self, doubts: impl IntoIterator<Item = Doubt>) -> &mut Self {
        self.doubts.extend(doubts);
        self
    }

    pub fn doubt_if(&mut self, holds: bool, doubt: Doubt) -> &mut Self {
        self.doubt(holds.then_some(doubt))
    }

    /// Adds to what tells it from the rule's other findings at the same place.
    pub fn about(&mut self, name: impl Into<Name>) -> &mut Self {
        self.subject.names.push(name.into());
        self
    }

    pub fn about_each<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) -> &mut Self {
        self.subject.names.extend(names.into_iter().map(Name::from));
        self
    }

    /// Labels `span`. The first label for a place stays.
    pub fn label(
        &mut self,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
    ) -> &mut Self {
        match span.into() {
            Some(span) if span == self.primary.span && self.primary.message.is_empty() => {
                self.primary.message = message.into();
            }
            Some(span) if self.spans().all(|labelled| labelled != span) => {
                self.related.push(Label { span, message: message.into() });
            }
            _ => {}
        }
        self
    }

    pub fn labels(&mut self, labels: impl IntoIterator<Item = Label>) -> &mut Self {
        for label in labels {
            self.label(label.span, label.message);
        }
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn maybe_help(&mut self, help: Option<String>) -> &mut Self {
        self.help = help.or(self.help.take());
        self
    }

    pub fn fix(&mut self, fix: impl Into<Option<Fix>>) -> &mut Self {
        self.fix = fix.into();
        self
    }

    /// Adds help, with its fix.
    pub fn remedy(&mut self, remedy: impl Into<Option<Remedy>>) -> &mut Self {
        if let Some(Remedy { help, fix }) = remedy.into() {
            self.help(help).fix(fix);
        }
        self
    }

    /// Keeps the finding where it is written, even if it was found through a call.
    pub fn ignoring_callers(&mut self) -> &mut Self {
        self.ignores_callers = true;
        self
    }

    pub fn staying_in_place(&mut self) -> &mut Self {
        self.stays_in_place = true;
        self
    }

    /// Says that the values at hand do not tell whether it holds.
    pub fn undecided(&mut self) -> &mut Self {
        self.ignoring_callers().doubt([Doubt::Undecided])
    }

    pub(super) fn is_undecided(&self) -> bool {
        self.doubts.contains(&Doubt::Undecided)
    }

    /// Adds to the message when it holds.
    pub fn qualify(&mut self, words: &str) -> &mut Self {
        self.message = format!("{} {words}", self.message);
        self
    }

    /// Adds to the message which copy of a module it holds for.
    pub fn add_caveat(&mut self, caveat: &str) -> &mut Self {
        self.message = format!("{}, {caveat}", self.message);
        self
    }

    /// Lets a finding that explains `span` replace this one.
    pub fn caused_by(&mut self, span: Span) -> &mut Self {
        self.cause = Some(span);
        self
    }

    /// Traces the inputs behind it from `span`.
    pub fn made_from(&mut self, span: Span) -> &mut Self {
        self.source = Some(span);
        self
    }

    pub fn explains(&mut self, span: Span) -> &mut Self {
        self.explains.push(span);
        self
    }

    /// Lets it be shown as one with the rule's other findings that go back to `name` at `span`.
    pub fn rooted_in(&mut self, span: Span, name: impl Into<Name>) -> &mut Self {
        self.root.get_or_insert(Root { span, name: name.into() });
        self
    }

    pub fn speaks_for_all_modules(&mut self) -> &mut Self {
        self.module = None;
        self
    }
}

/// What becomes of it afterwards.
impl Finding {
    pub(super) fn new(rule: &Rule, module: Option<ModuleId>, span: Span, message: String) -> Self {
        Self {
            rule: rule.name.clone(),
            subject: Subject::default(),
            severity: rule.severity,
            doubts: Vec::new(),
            message,
            primary: Label { span, message: String::new() },
            related: Vec::new(),
            help: None,
            fix: None,
            root: None,
            cause: None,
            source: None,
            explains: Vec::new(),
            ignores_callers: false,
            stays_in_place: false,
            governed: span.file,
            module,
            occasion: Occasion::default(),
            further_environments: Vec::new(),
        }
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::of(self.severity, &self.doubts)
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> {
        std::iter::once(&self.primary).chain(&self.related).map(|label| label.span)
    }

    /// Moves the finding to `span`, and keeps its former place as evidence.
    pub(super) fn relocate(&mut self, span: Span, note: &str) {
        if span == self.primary.span {
            return;
        }
        let known = self.related.iter().position(|label| label.span == span);
        let label =
            known.map_or(Label { span, message: String::new() }, |at| self.related.remove(at));
        self.governed = span.file;
        let mut former = std::mem::replace(&mut self.primary, label);
        if former.message.is_empty() {
            note.clone_into(&mut former.message);
        }
        self.related.insert(0, former);
    }

    /// Lets it be shown instead of `other`, and so takes over its grounds if those are firmer.
    /// Says whether they were.
    pub fn stand_in_for(&mut self, other: &Self) -> bool {
        let is_firmer = other.verdict().severity() > self.verdict().severity();
        if is_firmer {
            self.severity = other.severity;
            self.doubts.clone_from(&other.doubts);
        }
        is_firmer
    }

    /// Takes in a finding of the same identity, with its environment.
    pub fn unite(&mut self, mut other: Self) {
        if other.verdict().severity() > self.verdict().severity() {
            std::mem::swap(self, &mut other);
            self.further_environments = std::mem::take(&mut other.further_environments);
        }
        let (Some(own), Some(name)) = (&self.occasion.environment, other.occasion.environment)
        else {
            return;
        };
        if *own == name || self.further_environments.contains(&name) {
            return;
        }
        if self.further_environments.len() < MAX_LABELLED {
            let is_new = |label: &Label| self.spans().all(|span| span.file != label.span.file);
            let evidence = other.related.into_iter().rfind(is_new);
            self.labels(evidence);
        }
        self.further_environments.push(name);
    }

    /// `None` if it does not pass the gate.
    pub fn into_diagnostic(self) -> Option<Diagnostic> {
        let severity = self.verdict().severity()?;
        let Occasion { call, environment, condition, .. } = self.occasion;
        let lead = call.map(|call| format!("in `{call}`, ")).unwrap_or_default();
        let suffix = match (condition, &*self.further_environments) {
            (None, _) => String::new(),
            (Some(condition), []) => format!(" ({condition})"),
            (Some(condition), others) => {
                let lead = condition.split(' ').next().unwrap_or_default();
                format!(" ({condition}; also {lead} {})", wording::list(others.to_vec()))
            }
        };
        Some(Diagnostic {
            rule: self.rule,
            subject: self.subject,
            environments: environment.into_iter().chain(self.further_environments).collect(),
            milder_environments: Vec::new(),
            severity,
            own_severity: severity,
            message: format!("{lead}{}{suffix}", self.message),
            primary: self.primary,
            related: self.related,
            help: self.help,
            fix: self.fix,
            root: self.root,
            folded: 0,
        })
    }
}
