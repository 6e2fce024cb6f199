//! Checks what has changed, and publishes the findings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use gen_lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Position,
    PublishDiagnosticsParams, Range, Uri,
};
use serde_json::json;

use super::editor::range;
use super::server::{Server, log, notify};
use crate::config::{Scope, Settings};
use crate::diag::{self, Label, Severity};
use crate::engine::{Error, Report};
use crate::rules::Rule;
use crate::source::{FileKind, FileSystem, is_configuration, paths};

/// Files that an edit only may affect wait this long, in case another edit follows.
const PAUSE: Duration = Duration::from_millis(20);

/// With more files than this in its callers, a module is widely called.
const MANY_FILES: usize = 20;

/// What the editor shows for each file.
#[derive(Default)]
pub(super) struct Published(BTreeMap<PathBuf, Shown>);

#[derive(Default)]
struct Shown {
    uris: Vec<Uri>,
    diagnostics: Vec<Diagnostic>,
    /// The other files that the findings have places in.
    related: BTreeSet<PathBuf>,
}

impl Published {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    pub fn of(&self, path: &Path) -> &[Diagnostic] {
        self.0.get(path).map_or(&[], |it| &it.diagnostics)
    }
}

impl Server {
    /// Does the most urgent of the checks that are waiting.
    pub fn work(&mut self) {
        let (scope, waiting) = if self.edited.is_empty() {
            (Scope::Named, &mut self.doubtful)
        } else {
            (Scope::Affected, &mut self.edited)
        };
        let working_dir = waiting.first().map(|it| self.editor.working_dir(it)).unwrap_or_default();
        let (files, others) = std::mem::take(waiting)
            .into_iter()
            .partition::<Vec<_>, _>(|it| self.editor.working_dir(it) == working_dir);
        waiting.extend(others);
        let settings = Settings { working_dir, scope, ..self.settings.clone() };
        self.guarded(|this| this.check(&settings, files));
        self.watch(self.workspace.directories_read());
        let delay = if self.edited.is_empty() { PAUSE } else { Duration::ZERO };
        self.due =
            (!self.edited.is_empty() || !self.doubtful.is_empty()).then(|| Instant::now() + delay);
    }

    fn check(&mut self, settings: &Settings, files: Vec<PathBuf>) {
        let is_edit = matches!(settings.scope, Scope::Affected);

        let exists = |path: &&PathBuf| self.workspace.sources().fs().is_file(path);
        let (present, gone): (Vec<_>, Vec<_>) = files.iter().partition(exists);
        let present: Vec<_> = present
            .into_iter()
            .filter(|it| FileKind::of(it) != FileKind::Settings)
            .cloned()
            .collect();
        if is_edit && present.iter().any(|it| self.widely_called.contains(paths::parent(it))) {
            self.preview(settings, &present);
        }
        let report = self.report(settings, &present);
        if self.is_cancelled() {
            return if is_edit { self.edited.extend(files) } else { self.doubtful.extend(files) };
        }
        report
            .failures
            .iter()
            .for_each(|(path, reason)| log(&format!("{}: {reason}", path.display())));
        let checked = report.checked.iter().chain(gone.iter().copied()).chain(&present);
        let (shown, elsewhere) = self.by_file(&report, checked);
        if let ([only], true) = (&*present, is_edit) {
            let dir = paths::parent(only);
            let others = report.checked.iter().filter(|it| paths::parent(it) != dir);
            self.widely_called.extend((others.count() > MANY_FILES).then(|| dir.to_owned()));
        }
        self.doubtful.retain(|it| !shown.contains_key(it));
        if is_edit {
            // Other open files come next, and those that have or had findings about these.
            let touched = |it: &(&PathBuf, &Shown)| {
                !gone.is_empty()
                    || !is_configuration(it.0)
                    || it.1.related.iter().any(|it| shown.contains_key(it))
            };
            let earlier = self.published.0.iter().filter(touched).map(|it| it.0);
            let open = self.editor.buffers.values().map(|it| &it.path);
            self.doubtful.extend(
                earlier
                    .chain(open)
                    .chain(&elsewhere)
                    .filter(|it| !shown.contains_key(*it))
                    .cloned(),
            );
        }
        for (path, shown) in shown {
            let is_awaited = is_edit && files.contains(&path);
            self.publish(path, shown, is_awaited);
        }
    }

    /// Clears the diagnostics of the files in `dir` that are neither open nor in a workspace folder.
    pub fn withdraw(&mut self, dir: &Path) {
        let is_left = |path: &&PathBuf| path.starts_with(dir) && !self.editor.is_in_view(path);
        for path in self.published.files().filter(is_left).cloned().collect::<Vec<_>>() {
            self.doubtful.remove(&path);
            self.publish(path, Shown::default(), false);
        }
    }

    fn is_cancelled(&self) -> bool {
        self.settings.progress.is_cancelled.load(Ordering::Relaxed)
    }

    /// Publishes what the modules of `files` show by themselves, ahead of the whole check.
    fn preview(&mut self, settings: &Settings, files: &[PathBuf]) {
        let report = self.report(&Settings { scope: Scope::Alone, ..settings.clone() }, files);
        if !self.is_cancelled() {
            let (shown, _) = self.by_file(&report, files.iter());
            shown.into_iter().for_each(|(path, shown)| self.publish(path, shown, true));
        }
    }

    /// The diagnostics of each of `files`, and which other files have findings.
    fn by_file<'f>(
        &self,
        report: &Report,
        files: impl Iterator<Item = &'f PathBuf>,
    ) -> (BTreeMap<PathBuf, Shown>, BTreeSet<PathBuf>) {
        let mut shown: BTreeMap<_, _> = files.map(|it| (it.clone(), Shown::default())).collect();
        let mut elsewhere = BTreeSet::new();
        let path = |label: &Label| &self.workspace.sources().file(label.span.file).path;
        for finding in &report.findings {
            let Some(shown) = shown.get_mut(path(&finding.primary)) else {
                elsewhere.insert(path(&finding.primary).clone());
                continue;
            };
            shown.diagnostics.push(self.convert(finding));
            shown.related.extend(finding.related.iter().map(|it| path(it).clone()));
        }
        (shown, elsewhere)
    }

    /// With a broken configuration it says so, and checks without that.
    fn report(&mut self, settings: &Settings, files: &[PathBuf]) -> Report {
        if files.is_empty() || self.is_cancelled() {
            return Report::default();
        }
        let dirs = self.workspace.directories(settings, files);
        self.watch(dirs.unwrap_or_default());
        let (report, complaint) = match self.workspace.check(settings, files) {
            Ok(report) => (report, None),
            Err(Error::NothingToCheck(_)) => (Report::default(), None),
            Err(error) => {
                let lenient = Settings { is_lenient: true, ..settings.clone() };
                (self.workspace.check(&lenient, files).unwrap_or_default(), Some(error))
            }
        };
        self.complain(&settings.working_dir, complaint);
        report
    }

    fn watch(&mut self, dirs: Vec<PathBuf>) {
        if let Some(Err(error)) = self.watcher.as_mut().map(|it| it.follow(dirs)) {
            log(&format!("cannot watch all files: {error}"));
            self.watcher = None;
        }
    }

    fn complain(&mut self, working_dir: &Path, complaint: Option<Error>) {
        let earlier = self.complaints.remove(working_dir);
        if earlier.as_ref().map(Error::to_string) != complaint.as_ref().map(Error::to_string) {
            if let Some(Error::Config(error)) = earlier {
                self.publish(error.path, Shown::default(), false);
            }
            if let Some(error) = &complaint {
                notify(
                    "window/showMessage",
                    json!({ "type": 1, "message": format!("tfsift: {error}") }),
                );
            }
            if let Some(Error::Config(error)) = &complaint {
                let from_zero = |it: usize| u32::try_from(it - 1).unwrap_or(0);
                let start = Position {
                    line: from_zero(error.position.line),
                    character: from_zero(error.position.column),
                };
                let diagnostics = vec![diagnostic(
                    Range { start, end: start },
                    Severity::Error,
                    error.message.clone(),
                )];
                self.publish(error.path.clone(), Shown { diagnostics, ..Shown::default() }, false);
            }
        }
        self.complaints.extend(complaint.map(|it| (working_dir.to_owned(), it)));
    }

    /// Sends what differs from before. An editor that has just sent a text gets an answer anyway.
    fn publish(&mut self, path: PathBuf, mut shown: Shown, is_awaited: bool) {
        let before = self.published.0.remove(&path).unwrap_or_default();
        if !is_awaited && before.diagnostics.is_empty() && shown.diagnostics.is_empty() {
            return;
        }
        let send = |uri, version, diagnostics| {
            notify(
                "textDocument/publishDiagnostics",
                PublishDiagnosticsParams { uri, version, diagnostics },
            );
        };
        let uris = self.editor.uris(&path);
        shown.uris = uris.iter().map(|it| it.0.clone()).collect();
        before
            .uris
            .iter()
            .filter(|it| !shown.uris.contains(it))
            .for_each(|uri| send(uri.clone(), None, Vec::new()));
        if is_awaited || before.diagnostics != shown.diagnostics || before.uris != shown.uris {
            uris.into_iter()
                .for_each(|(uri, version)| send(uri, version, shown.diagnostics.clone()));
        }
        if !shown.diagnostics.is_empty() {
            self.published.0.insert(path, shown);
        }
    }

    pub fn convert(&self, finding: &diag::Diagnostic) -> Diagnostic {
        let sources = self.workspace.sources();
        let help = finding.help.as_ref().map(|it| format!("\nhelp: {it}")).unwrap_or_default();
        let related = |label: &Label| {
            let location = self.editor.location(sources, label.span)?;
            Some(DiagnosticRelatedInformation { location, message: label.message.clone() })
        };
        let page = match self.workspace.file_of_rule(&finding.rule) {
            Some(file) => Some(file.to_owned()),
            None => self.editor.pages.as_ref().map(|dir| dir.join(format!("{}.md", finding.rule))),
        };
        let message = crate::report::printable(&format!("{}{help}", finding.message));
        Diagnostic {
            code: Some(finding.rule.to_string().into()),
            code_description: page
                .and_then(|page| self.editor.uris(&page).pop())
                .map(|(href, _)| gen_lsp_types::CodeDescription { href }),
            tags: self
                .workspace
                .rules()
                .find(&finding.rule)
                .is_some_and(Rule::finds_dead_code)
                .then(|| vec![DiagnosticTag::Unnecessary]),
            related_information: Some(finding.related.iter().filter_map(related).collect()),
            ..diagnostic(range(sources, finding.primary.span), finding.severity, message)
        }
    }
}

fn diagnostic(range: Range, severity: Severity, message: String) -> Diagnostic {
    let severity = match severity {
        Severity::Error => DiagnosticSeverity::Error,
        Severity::Warning => DiagnosticSeverity::Warning,
        Severity::Notice => DiagnosticSeverity::Information,
    };
    Diagnostic {
        range,
        severity: Some(severity),
        code: None,
        code_description: None,
        source: Some("tfsift".to_owned()),
        message: message.into(),
        tags: None,
        related_information: None,
        data: None,
    }
}
