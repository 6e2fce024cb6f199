//! A project with a cache of its own.

use std::process::Command;

use super::{Project, Run};

pub struct Fetching {
    pub project: Project,
    pub cache: Project,
}

impl Fetching {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self { project: Project::new(files), cache: Project::new(&[]) }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.project.command(args);
        command
            .env("TFSIFT_CACHE_DIR", self.cache.path())
            .env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    pub fn findings(&self) -> Vec<String> {
        let findings =
            self.run(&["check", "--format", "json", "--select", "correctness"]).findings();
        findings.iter().map(|found| format!("{} {}", found.severity, found.rule)).collect()
    }
}
