//! Follows shell scripts, whole files and those inside other files alike.

mod commands;
mod flags;
mod harmless;
mod script;
mod statements;
mod terraform;
mod variables;
mod words;

use std::path::PathBuf;

pub(super) use script::Script;

pub(super) use variables::Variables;

use super::course::Course;
use super::reader::Reader;
use super::{Argument, Assignment, CommandLine, Invocation, Loss};
use crate::diag::Reason;
use crate::limits::Limit;
use crate::source::kind::Runner;
use crate::source::{FileKind, SourceFile, paths};

/// One shell process.
#[expect(clippy::struct_excessive_bools, reason = "each holds or not whatever the others do")]
pub(super) struct Shell<'s, 'r> {
    reader: &'s mut Reader<'r>,
    source: PathBuf,
    bases: Vec<PathBuf>,
    pub variables: Variables,
    /// The working directory: absolute, or relative to the one at the start.
    pub dir: String,
    /// What the script wrote to `$GITHUB_ENV`.
    pub persisted: Variables,
    /// Assignments that earlier shells made in vain.
    pub lost: Vec<Assignment<'static>>,
    pub course: Course,
    pub has_run_terraform: bool,
    /// False once something has happened that is not understood, and may bear on Terraform.
    pub is_modelled: bool,
    /// False while a command runs whose failure the script allows for.
    must_succeed: bool,
    has_exited: bool,
    /// Whether Terraform was run for something that takes no variables.
    has_prepared: bool,
    exports_all: bool,
    writes_github_env: bool,
    /// The first of this shell's invocations in the reader's list.
    first_invocation: usize,
    statements: usize,
    depth: usize,
    /// The arguments of the script, if they are known.
    arguments: Option<Vec<String>>,
}

pub(super) fn read(reader: &mut Reader, file: &SourceFile) -> Result<(), Reason> {
    let bases = vec![paths::parent(&file.path).to_owned(), reader.root.to_owned()];
    let mut shell = Shell::new(reader, file, bases, Variables::default());
    shell.exports_all = file.text.lines().next().is_some_and(|it| {
        it.starts_with("#!") && it.split(' ').any(|it| it.starts_with('-') && it.contains('a'))
    });
    shell.run(&Script::file(file))?;
    if file.kind == FileKind::Runner(Runner::Envrc) {
        let environment = shell
            .variables
            .for_terraform()
            .filter(|it| {
                it.loss.is_none() || shell.variables.is_idle(it) || it.loss == Some(Loss::Prefix)
            })
            .collect();
        shell.bases.truncate(1);
        shell.invoke(Some(shell.dir.clone()), environment, vec![Argument::Unseen], None);
    } else if !shell.has_run_terraform {
        // A script that only sets variables is there to be loaded, one way or another.
        shell.is_modelled &= !shell.has_prepared;
        shell.variables.export_all();
        shell.bases.truncate(1);
        shell.imply_terraform();
    }
    Ok(())
}

pub(super) fn read_if_script(reader: &mut Reader, file: &SourceFile) -> Result<(), Reason> {
    if has_shebang(file) { read(reader, file) } else { Ok(()) }
}

/// Whether its first line names a shell.
fn has_shebang(file: &SourceFile) -> bool {
    let first = file.text[file.content_start()..].lines().next().unwrap_or_default();
    first.starts_with("#!")
        && first.split(['/', ' ']).any(|it| matches!(it, "sh" | "bash" | "zsh" | "dash"))
}

impl<'s, 'r> Shell<'s, 'r> {
    pub fn new(
        reader: &'s mut Reader<'r>,
        source: &SourceFile,
        bases: Vec<PathBuf>,
        variables: Variables,
    ) -> Self {
        Self {
            first_invocation: reader.found.invocations.len(),
            reader,
            source: source.path.clone(),
            bases,
            variables,
            dir: ".".to_owned(),
            persisted: Variables::default(),
            lost: Vec::new(),
            course: Course::within(source.span(0..source.text.len())),
            has_run_terraform: false,
            is_modelled: true,
            must_succeed: true,
            has_exited: false,
            has_prepared: false,
            exports_all: false,
            writes_github_env: false,
            statements: 0,
            depth: 0,
            arguments: None,
        }
    }

    pub fn run(&mut self, script: &Script) -> Result<(), Reason> {
        let tree = self.reader.parsed.shell(&script.text);
        let tree = tree.ok_or_else(|| Reason::unread("it does not parse as a shell script"))?;
        self.course.regions.push(script.region());
        statements::Interpreter::new(self, script).program(tree.root_node());
        self.course.regions.pop();
        Limit::ScriptStatements.admit(self.statements)?;
        // A variable that the script reads, or exports later on, has some other purpose.
        for invocation in &mut self.reader.found.invocations[self.first_invocation..] {
            invocation.environment.retain(|it| {
                !matches!(it.loss, Some(Loss::NotExported | Loss::Array))
                    || self.variables.is_idle(it)
            });
        }
        Ok(())
    }

    /// Runs a step of a longer job. One that cannot be followed may have set anything.
    pub fn run_step(&mut self, script: &Script) {
        if let Err(reason) = self.run(script) {
            self.is_modelled = false;
            self.course.may_have_written = true;
            self.course.note_writing(&script.text);
            self.reader.found.invocations.truncate(self.first_invocation);
            self.reader.skip(match reason {
                Reason::Unread(why) => Reason::UnreadCommand(why),
                other => other,
            });
        }
    }

    /// Hands the exported variables to a run of Terraform that is not in sight.
    pub fn imply_terraform(&mut self) {
        self.imply_terraform_in(Some(self.dir.clone()));
    }

    /// The same for a run in `dir`, or else anywhere.
    pub fn imply_terraform_in(&mut self, dir: Option<String>) {
        let environment: Vec<_> = self
            .variables
            .for_terraform()
            .filter(|it| matches!(it.loss, None | Some(Loss::Prefix)))
            .collect();
        if !environment.is_empty() {
            self.invoke(dir, environment, vec![Argument::Unseen], None);
        }
    }

    fn invoke(
        &mut self,
        dir: Option<String>,
        environment: Vec<Assignment<'static>>,
        arguments: Vec<Argument>,
        line: Option<CommandLine>,
    ) {
        let (source, bases) = (self.source.clone(), self.bases.clone());
        let is_modelled = self.is_modelled && self.must_succeed && !self.variables.has_unseen();
        self.reader.found.invocations.push(Invocation {
            source,
            dir,
            bases,
            environment,
            arguments,
            is_modelled,
            line,
            job: self.course.job.as_ref().map(|job| job.name.clone()),
        });
    }

    /// What the next shell of the same job will lack, though it was meant to have it.
    pub fn into_lost(mut self, loss: Loss) -> Vec<Assignment<'static>> {
        self.lost.extend(self.variables.unseen().map(|it| Assignment { loss: Some(loss), ..it }));
        self.lost
    }
}

/// A path that starts with a hole may be absolute too.
fn is_absolute(path: &str) -> bool {
    crate::source::paths::is_rooted(path)
        || path.starts_with('~')
        || path.starts_with(super::spelling::is_hole)
}

/// `path` as seen from `dir`.
fn join(dir: &str, path: &str) -> String {
    if is_absolute(path) { path.to_owned() } else { format!("{dir}/{path}") }
}
