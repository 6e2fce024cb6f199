//! Runs the user's own Terraform or OpenTofu, in a directory of its own.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tempfile::TempDir;

use crate::engine::Need;
use crate::language::{Dialect, Version};
use crate::providers::{PrintedSchema, PrintedSchemas};

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("cannot run `{}`: {source}; `--program` names another", program.display())]
    Start { program: PathBuf, source: io::Error },
    /// In the program's own words.
    #[error("{0}")]
    Refused(String),
    #[error("what it printed cannot be read: {0}")]
    Output(#[from] serde_json::Error),
    #[error("it said nothing of what it installed")]
    Silent,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A directory with a configuration of tfsift's making. It goes when this is dropped.
pub(super) struct Scratch {
    program: PathBuf,
    dir: TempDir,
}

/// One in which a provider has been installed.
pub(super) struct Installation(Scratch);

/// The tool that the project is for, or else the one that is there.
pub(super) fn program_for(dialect: Option<Dialect>) -> PathBuf {
    let starts = |name| Command::new(name).arg("-help").output().is_ok();
    let is_tofu = dialect.map_or_else(
        || !starts("terraform") && starts("tofu"),
        |dialect| dialect == Dialect::OpenTofu,
    );
    if is_tofu { "tofu" } else { "terraform" }.into()
}

impl Installation {
    pub fn of(need: &Need, program: &Path, plugin_dirs: &[PathBuf]) -> Result<Self, Failure> {
        let mut entry = json!({ "source": need.source });
        if !need.constraint.is_empty() {
            entry["version"] = need.constraint.as_str().into();
        }
        let configuration = json!({ "terraform": { "required_providers": { "wanted": entry } } });
        let scratch = Scratch::new(program, &std::env::temp_dir(), &configuration)?;
        let mut args: Vec<OsString> =
            ["init", "-input=false", "-no-color"].map(OsString::from).into();
        for dir in plugin_dirs {
            args.extend(["-plugin-dir".into(), std::path::absolute(dir)?.into()]);
        }
        scratch.run(&args)?;
        Ok(Self(scratch))
    }

    pub fn version(&self) -> Result<Version, Failure> {
        #[derive(Deserialize)]
        struct Printed {
            provider_selections: std::collections::BTreeMap<String, String>,
        }

        let Printed { provider_selections } = self.ask(&["version", "-json"])?;
        provider_selections
            .values()
            .find_map(|version| Version::parse(version))
            .ok_or(Failure::Silent)
    }

    pub fn schema(&self) -> Result<PrintedSchema, Failure> {
        let printed: PrintedSchemas = self.ask(&["providers", "schema", "-json"])?;
        printed.by_provider().map(|(_, schema)| schema).next().ok_or(Failure::Silent)
    }

    fn ask<T: DeserializeOwned>(&self, args: &[&str]) -> Result<T, Failure> {
        Ok(serde_json::from_slice(&self.0.run(args)?)?)
    }
}

impl Scratch {
    pub fn new(
        program: &Path,
        parent: &Path,
        configuration: &serde_json::Value,
    ) -> io::Result<Self> {
        let has_directory = program.components().count() > 1;
        let program =
            if has_directory { std::path::absolute(program)? } else { program.to_owned() };
        let dir = TempDir::with_prefix_in("tfsift-", parent)?;
        std::fs::write(dir.path().join("main.tf.json"), configuration.to_string())?;
        Ok(Self { program, dir })
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    pub fn run(&self, args: &[impl AsRef<std::ffi::OsStr>]) -> Result<Vec<u8>, Failure> {
        let mut command = Command::new(&self.program);
        command
            .args(args)
            .current_dir(&self.dir)
            .stdin(Stdio::null())
            .env("CHECKPOINT_DISABLE", "1");
        // They are meant for the project, and the first would lead there.
        command.env_remove("TF_DATA_DIR").env_remove("TF_WORKSPACE").env_remove("TF_CLI_ARGS");
        let output = command
            .output()
            .map_err(|source| Failure::Start { program: self.program.clone(), source })?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(Failure::Refused(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
        }
    }
}
