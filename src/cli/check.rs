//! `tfsift check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};

use super::args::Check;
use super::{Error, Outcome, git, progress, settings, tell, write};
use crate::config::{BaselineChoice, Choice, Scope, Settings};
use crate::engine::{Report, Workspace};
use crate::report::{Format, Printer, statistics};
use crate::source::{Disk, FileKind, FileSystem, paths};

/// What the modes of the command share.
pub(super) struct Session<'s> {
    pub args: &'s Check,
    pub settings: Settings,
    pub workspace: Workspace,
    pub paths: Vec<PathBuf>,
}

pub(super) fn check(args: &Check) -> Result<Outcome, Error> {
    match &args.stdin_path {
        Some(path) => super::stdin::check(args, path),
        None => Session::new(args)?.run(),
    }
}

impl<'s> Session<'s> {
    pub fn new(args: &'s Check) -> Result<Self, Error> {
        let findings = &args.findings;
        let mut settings = Settings {
            config: args.config.clone(),
            choice: Choice::of_flags(&findings.select, &findings.ignore)?,
            fail_on: findings.fail_on,
            baseline: match &findings.baseline {
                Some(path) => BaselineChoice::File(path.clone()),
                None if findings.no_baseline => BaselineChoice::None,
                None => BaselineChoice::Configured,
            },
            keeps_unused: args.stdin_path.is_some() || args.watch,
            ..settings(&args.variables)?
        };
        let mut paths =
            if args.paths.is_empty() { vec![PathBuf::from(".")] } else { args.paths.clone() };
        if let Some(name) = &args.changed_since {
            let revision =
                git::revision(name, &Disk.resolve(&settings.working_dir.join(&paths[0])))?;
            if let Some(flaw) = &revision.flaw {
                tell("warning", &format!("the change is not reviewed, as {flaw}"));
            }
            settings.revision = Some(revision.into());
        }
        settings.scope = match &settings.revision {
            _ if args.affected => {
                // pre-commit names no file that the commit deletes or moves away.
                paths.extend(git::staged_deletions(&settings.working_dir));
                Scope::Affected
            }
            Some(revision) => Scope::Changed(revision.files.keys().cloned().collect()),
            None => Scope::Named,
        };
        let mut workspace = Workspace::new()?;
        if settings.choice.names_custom_rule() {
            workspace.learn_rules(&settings, &paths)?;
        }
        settings.choice.check(workspace.rules())?;
        Ok(Self { args, settings, workspace, paths })
    }

    pub fn run(mut self) -> Result<Outcome, Error> {
        let outcome = match &self.args.findings.write_baseline {
            Some(path) => self.write_baseline(path.as_deref()),
            None if self.args.fixes.diff => self.diff(),
            None if self.args.watch => self.watch(),
            None => self.fix_or_check().and_then(|report| self.show(&report)),
        };
        // The process ends now, and freeing every tree would only delay that.
        std::mem::forget(self);
        outcome
    }

    pub fn check(&mut self) -> Result<Report, Error> {
        let check = || self.workspace.check(&self.settings, &self.paths);
        Ok(progress::shown_during(&self.settings.progress, check)?)
    }

    pub fn fix_or_check(&mut self) -> Result<Report, Error> {
        let report = if self.args.fixes.fix { self.fix() } else { self.check() };
        Ok(self.folded(report?))
    }

    pub fn folded(&self, mut report: Report) -> Report {
        if !self.args.output.show_all {
            report.fold();
        }
        report
    }

    pub fn show(&self, report: &Report) -> Result<Outcome, Error> {
        self.deliver(report)?;
        self.write_reports(report)?;
        Ok(self.conclude(report))
    }

    /// Prints the report, and says whether anyone still reads.
    pub fn deliver(&self, report: &Report) -> Result<bool, Error> {
        let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        super::deliver(|out| self.print(report, has_colour, out))
    }

    pub fn printer(&self, has_colour: bool) -> Printer<'_> {
        Printer {
            documents: self.workspace.documents(),
            base: &self.settings.working_dir,
            has_colour,
            is_whole: self.args.output.show_all,
            named: &self.args.findings.select,
        }
    }

    pub fn print(&self, report: &Report, has_colour: bool, out: &mut dyn Write) -> io::Result<()> {
        match (self.args.output.statistics, self.args.output.format) {
            (true, Format::Pretty | Format::Compact) => return statistics(report, out),
            // A program reads the output, so the counts go beside it.
            (true, _) => statistics(report, &mut io::stderr())?,
            (false, _) => {}
        }
        self.printer(has_colour).print(self.args.output.format, report, out)
    }

    pub fn write_reports(&self, report: &Report) -> Result<(), Error> {
        self.args.output.report.iter().try_for_each(|(format, path)| {
            if self.is_data(path) {
                return Err(Error::Write {
                    path: path.clone(),
                    source: io::Error::other("the check has read it"),
                });
            }
            let mut bytes = Vec::new();
            let printed = self.printer(false).print(*format, report, &mut bytes);
            let written = printed.and_then(|()| write::write(path, &bytes));
            written.map_err(|source| Error::Write { path: path.clone(), source })
        })
    }

    /// Whether `path` is a baseline, or a file that the code reads through a function.
    fn is_data(&self, path: &Path) -> bool {
        let file = self.workspace.sources().find(&self.workspace.locate(&self.settings, path));
        file.is_some_and(|file| file.kind == FileKind::Other)
    }

    pub fn conclude(&self, report: &Report) -> Outcome {
        let base = &self.settings.working_dir;
        if self.args.output.verbose {
            for record in &report.unchecked {
                tell("note", &self.printer(false).note(record));
            }
        }
        for (path, message) in &report.failures {
            tell("error", &format!("{}: {message}", paths::relative(path, base)));
        }
        match (report.failures.is_empty(), report.fails) {
            (false, _) => Outcome::CouldNotRun,
            (true, true) => Outcome::Findings,
            (true, false) => Outcome::Clean,
        }
    }
}
