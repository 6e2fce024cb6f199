//! Runs the binary on scratch projects.

#![allow(dead_code, reason = "each test crate uses a part of this")]

pub mod editor;
pub mod fetching;
pub mod hostile;
pub mod markdown;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde::Deserialize;

pub struct Project(tempfile::TempDir);

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Finding {
    pub rule: String,
    pub severity: String,
    pub message: String,
    pub path: String,
    pub start: Position,
    pub environments: Vec<String>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Fix {
    pub safety: String,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().expect("a scratch directory"));
        project.write("tfsift.toml", "");
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    pub fn copy_of(dir: impl AsRef<Path>) -> Self {
        let project = Self::new(&[]);
        for (path, bytes) in files_in(dir.as_ref()) {
            project.write(&path, bytes);
        }
        project
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().expect("a file"))
            .and_then(|()| fs::write(path, content))
            .expect("a writable directory");
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path().join(path)).expect("a readable file")
    }

    pub fn files(&self) -> Vec<(String, Vec<u8>)> {
        files_in(self.path())
            .into_iter()
            .filter(|(path, _)| !Path::new(path).starts_with(".git"))
            .collect()
    }

    pub fn git(&self, args: &[&str]) {
        let mut command = Command::new("git");
        command
            .args(["-c", "user.name=test", "-c", "user.email=test@example.test"])
            .args(args)
            .current_dir(self.path());
        let run = Run::of(command.env("GIT_CONFIG_GLOBAL", "/dev/null"));
        assert_eq!(run.code, 0, "{}", run.stderr);
    }

    /// Makes it a repository whose one commit has all files.
    pub fn committed(self) -> Self {
        for args in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "first"]] {
            self.git(args);
        }
        self
    }

    /// The whole JSON output of a check.
    pub fn json(&self, args: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.run(&[&["check", "--format", "json"], args].concat()).stdout)
            .expect("valid JSON")
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tfsift"));
        command.args(args).current_dir(self.path()).env_clear();
        // Without it, the user's own cache would have a say.
        command.env("TFSIFT_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// One for each place, whatever their causes.
    pub fn findings(&self, args: &[&str]) -> Vec<Finding> {
        self.run(&[&["check", "--format", "json", "--show-all"], args].concat()).findings()
    }

    /// Each finding as `path:line rule`.
    pub fn places(&self, args: &[&str]) -> Vec<String> {
        self.findings(args)
            .iter()
            .map(|it| format!("{}:{} {}", it.path, it.start.line, it.rule))
            .collect()
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the binary starts");
        let text = |bytes| String::from_utf8(bytes).expect("output in UTF-8");
        Self {
            code: output.status.code().expect("no signal"),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        #[derive(Deserialize)]
        struct Output {
            findings: Vec<Finding>,
        }
        assert!(self.code < 2 && self.stderr.is_empty(), "exit {}: {}", self.code, self.stderr);
        serde_json::from_str::<Output>(&self.stdout).expect("valid JSON").findings
    }
}

/// The path and content of each file below `dir`.
pub fn files_in(dir: &Path) -> Vec<(String, Vec<u8>)> {
    let files = walkdir::WalkDir::new(dir)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|it| it.file_type().is_file());
    let relative = |path: &Path| {
        let inside = path.strip_prefix(dir).expect("a path inside");
        inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    };
    files.map(|it| (relative(it.path()), fs::read(it.path()).expect("a readable file"))).collect()
}
