//! `tfsift check`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use rustc_hash::FxHashSet;

use super::args::Check;
use super::{Error, Outcome, print, settings, tell, write};
use crate::config::Settings;
use crate::diag::Safety;
use crate::engine::{Report, Workspace};
use crate::report::{Printer, patch, printable};
use crate::source::{SourceFile, paths};

struct Run<'r> {
    args: &'r Check,
    settings: Settings,
    workspace: Workspace,
    paths: Vec<PathBuf>,
}

pub(super) fn check(args: &Check) -> Result<Outcome, Error> {
    let mut settings = settings(&args.variables)?;
    settings.choose_rules(&args.select, &args.ignore)?;
    if !args.no_env {
        settings.read_environment();
    }
    let paths = if args.paths.is_empty() { vec![PathBuf::from(".")] } else { args.paths.clone() };
    let mut run = Run { args, settings, workspace: Workspace::new()?, paths };
    let outcome = if args.diff { run.diff() } else { run.report() };
    // The process ends now, and freeing every tree would only delay that.
    std::mem::forget(run);
    outcome
}

impl Run<'_> {
    fn allowed(&self) -> Safety {
        if self.args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe }
    }

    fn report(&mut self) -> Result<Outcome, Error> {
        let report = if self.args.fix {
            self.fix()?
        } else {
            self.workspace.check(&self.settings, &self.paths)?
        };
        let printer = Printer {
            sources: self.workspace.sources(),
            working_dir: &self.settings.working_dir,
            has_colour: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
        };
        print(|mut out| printer.print(self.args.format, &report, &mut out))?;
        Ok(self.conclude(&report))
    }

    /// Fixes and writes the files. The report is about what the disk then holds.
    fn fix(&mut self) -> Result<Report, Error> {
        let allowed = self.allowed();
        let (mut report, changes) = self.workspace.fix(&self.settings, &self.paths, allowed)?;
        let (mut fixed, mut failures) = (0, Vec::new());
        for change in changes {
            match write::write_change(&change) {
                Ok(()) => fixed += change.fixes,
                Err(error) => {
                    self.workspace.set_text(&change.path, None);
                    failures.push((change.path, format!("not fixed, and left as it was: {error}")));
                }
            }
        }
        if !failures.is_empty() {
            report = self.workspace.check(&self.settings, &self.paths)?;
            report.failures.append(&mut failures);
        }
        report.fixed = fixed;
        Ok(report)
    }

    fn diff(&mut self) -> Result<Outcome, Error> {
        let allowed = self.allowed();
        let (report, changes) = self.workspace.fix(&self.settings, &self.paths, allowed)?;
        let held_back = report.fixable(Safety::Unsafe);
        // Which lines are secret is known from a check of the texts as they were.
        changes
            .iter()
            .for_each(|it| self.workspace.set_text(&it.path, Some(it.before.clone().into())));
        let report = if changes.is_empty() {
            report
        } else {
            self.workspace.check(&self.settings, &self.paths)?
        };
        let mut text = String::new();
        for change in &changes {
            let file = self.workspace.sources().find(&change.path);
            let secrets: FxHashSet<_> =
                file.into_iter().flat_map(SourceFile::secret_lines).collect();
            let path = paths::relative(&change.path, &self.settings.working_dir);
            match patch(&path, &change.before, &change.after, |line| secrets.contains(&line)) {
                Some(patch) => text += &patch,
                None => {
                    tell("note", &format!("{path}: left out, as its patch would show a secret"));
                }
            }
        }
        let text = if io::stdout().is_terminal() { printable(&text) } else { text };
        print(|out| out.write_all(text.as_bytes()))?;
        if held_back > 0 {
            tell("note", &format!("{held_back} more can be fixed with --unsafe-fixes"));
        }
        Ok(self.conclude(&report))
    }

    fn conclude(&self, report: &Report) -> Outcome {
        let notes = report.notes.iter().filter(|_| self.args.verbose).map(|it| ("note", it));
        for (kind, (path, message)) in notes.chain(report.failures.iter().map(|it| ("error", it))) {
            tell(
                kind,
                &format!("{}: {message}", paths::relative(path, &self.settings.working_dir)),
            );
        }
        match (report.failures.is_empty(), report.findings.is_empty()) {
            (false, _) => Outcome::CouldNotRun,
            (true, false) => Outcome::Findings,
            (true, true) => Outcome::Clean,
        }
    }
}
