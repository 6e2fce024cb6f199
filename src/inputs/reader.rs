//! What the readers of scripts, jobs and environment files share.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Invocation;
use super::course::Course;
use super::parsed::Parsed;
use super::yaml::Yaml;
use crate::diag::Reason;
use crate::limits::Limit;
use crate::model::Repository;
use crate::source::{FileId, SourceFile, Tracked, kind, paths};

/// Follows one file, and those that it loads.
pub(super) struct Reader<'r> {
    pub root: &'r Path,
    pub repository: &'r Repository,
    pub files: Tracked<'r, 'r>,
    pub parsed: &'r Parsed,
    pub found: Found,
}

#[derive(Default)]
pub(super) struct Found {
    pub invocations: Vec<Invocation>,
    /// Files that another file loads, and which so mean what that one makes of them.
    pub loaded: FxHashSet<PathBuf>,
    pub dotenv_files: Vec<FileId>,
    /// Why parts of the file were not followed.
    pub unchecked: Vec<Reason>,
    /// How many steps of a pipeline have been followed.
    pub steps: usize,
}

impl<'r> Reader<'r> {
    pub fn open(&mut self, path: &Path) -> Option<&'r SourceFile> {
        let file = self.files.open_within(self.root, path).ok()?;
        if kind::is_dotenv(path) || kind::is_dotenv(&file.path) {
            self.found.dotenv_files.push(file.id);
        }
        Some(file)
    }

    /// Opens a file that another one loads, trying `path` from each of `bases`.
    pub fn load(&mut self, path: &str, bases: &[PathBuf]) -> Option<&'r SourceFile> {
        let file = bases.iter().find_map(|base| self.open(&base.join(path)))?;
        self.found.loaded.insert(file.path.clone());
        Some(file)
    }

    /// Takes what a called file does as done by the job of `outer` in `source`.
    pub fn adopt(&mut self, called: &Found, source: &SourceFile, outer: &Course) {
        self.found.steps += called.steps;
        if !self.admits(Limit::PipelineSteps, self.found.steps) {
            return;
        }
        for mut invocation in called.invocations.iter().cloned() {
            invocation.source.clone_from(&source.path);
            invocation.job = outer.job.as_ref().map(|job| job.name.clone());
            invocation.is_modelled &= !outer.is_displaced;
            invocation.line.iter_mut().for_each(|line| line.course.put_within(outer));
            self.found.invocations.push(invocation);
        }
        self.found.loaded.extend(called.loaded.iter().cloned());
        self.found.dotenv_files.extend(&called.dotenv_files);
        called.unchecked.iter().for_each(|why| self.skip(why.clone()));
    }

    /// Opens a part of a pipeline.
    pub fn open_yaml(&mut self, path: &Path) -> Option<(&'r SourceFile, Yaml)> {
        let file = self.open(&paths::normalize(path))?;
        Some((file, self.parsed.yaml(file).ok()?))
    }

    pub fn skip(&mut self, why: impl Into<Reason>) {
        let why = why.into();
        if !self.found.unchecked.contains(&why) {
            self.found.unchecked.push(why);
        }
    }

    /// Whether `amount` is within `limit`. If not, that is recorded.
    pub fn admits(&mut self, limit: Limit, amount: usize) -> bool {
        limit.admit(amount).map_err(|limit| self.skip(limit)).is_ok()
    }
}
