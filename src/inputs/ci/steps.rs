//! A job whose steps each have a shell of their own.

use std::path::Path;

use crate::inputs::course::Course;
use crate::inputs::reader::Reader;
use crate::inputs::shell::{Script, Shell, Variables};
use crate::inputs::yaml::Yaml;
use crate::inputs::{Assignment, Loss};
use crate::limits::Limit;
use crate::source::SourceFile;

/// What one step leaves to the next.
pub(super) struct Steps<'s, 'r> {
    pub reader: &'s mut Reader<'r>,
    /// The file of the pipeline, and the directory in which each step starts.
    source: &'s SourceFile,
    top: &'s Path,
    pub variables: Variables,
    pub course: Course,
    pub is_modelled: bool,
    lost: Vec<Assignment<'static>>,
    has_run_terraform: bool,
}

/// What is particular to one step.
pub(super) struct Step<'s> {
    pub written: &'s Yaml,
    pub variables: Variables,
    pub dir: String,
    pub scripts: Vec<Script<'s>>,
    /// Whether it may be skipped, and whether that may depend on its own words.
    pub is_optional: bool,
    pub is_conditional: bool,
}

impl<'s, 'r> Steps<'s, 'r> {
    pub fn new(
        reader: &'s mut Reader<'r>,
        source: &'s SourceFile,
        top: &'s Path,
        course: Course,
    ) -> Self {
        let variables = Variables::default();
        Self {
            reader,
            source,
            top,
            variables,
            course,
            is_modelled: true,
            lost: Vec::new(),
            has_run_terraform: false,
        }
    }

    pub fn admits_another(&mut self) -> bool {
        self.reader.found.steps += 1;
        self.reader.admits(Limit::PipelineSteps, self.reader.found.steps)
    }

    /// Notes a step that is not followed, and may write the files that its `words` name.
    pub fn pass_over(&mut self, words: impl IntoIterator<Item = String>) {
        self.is_modelled = false;
        self.course.may_have_written = true;
        words.into_iter().for_each(|word| self.course.note_writing(&word));
    }

    pub fn run(&mut self, step: Step) {
        let mut shell =
            Shell::new(self.reader, self.source, vec![self.top.to_owned()], step.variables);
        (shell.dir, shell.lost, shell.is_modelled) =
            (step.dir, std::mem::take(&mut self.lost), self.is_modelled);
        shell.course = self.course.clone();
        shell.course.regions.extend(step.written.extent());
        shell.course.is_conditional |= step.is_conditional;
        step.scripts.iter().for_each(|script| shell.run_step(script));
        // The step's own variables are for a script or an action that runs Terraform somewhere.
        if !shell.has_run_terraform && step.written.get("env").is_some() {
            shell.imply_terraform_in(None);
        }
        self.has_run_terraform |= shell.has_run_terraform;
        self.is_modelled = shell.is_modelled;
        shell.course.regions.truncate(self.course.regions.len());
        shell.course.is_conditional = self.course.is_conditional;
        self.course = std::mem::take(&mut shell.course);

        let before = step.is_optional.then(|| self.variables.clone());
        self.variables.extend(&shell.persisted);
        before.into_iter().for_each(|before| self.variables.merge(before));
        self.lost = shell.into_lost(Loss::EarlierStep);
    }

    pub fn finish(self) {
        if !self.has_run_terraform {
            let mut shell =
                Shell::new(self.reader, self.source, vec![self.top.to_owned()], self.variables);
            shell.course = self.course;
            shell.imply_terraform_in(None);
        }
    }
}
