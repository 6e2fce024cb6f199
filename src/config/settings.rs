//! What one run is told on its command line.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use etcetera::BaseStrategy;

use super::{Choice, FailOn};
use crate::eval::Budget;
use crate::inputs::Flag;

/// The usual name of a baseline.
pub const BASELINE_NAME: &str = "tfsift-baseline.json";

/// Which files a check is about.
#[derive(Clone, Default)]
pub enum Scope {
    /// Those at the paths that were named.
    #[default]
    Named,
    /// Those, without the little that shows in them only through a caller. That is much quicker.
    Alone,
    /// Those, and all that a change to them may affect.
    Affected,
    /// Those of them that a change to these files may affect. The files need not exist.
    Changed(Vec<PathBuf>),
}

/// An earlier state of a repository.
pub struct Revision {
    /// What each file that has changed since was then.
    pub files: BTreeMap<PathBuf, Earlier>,
    /// Why it is no ground for a review, if it is not.
    pub flaw: Option<String>,
}

pub enum Earlier {
    Absent,
    Text(Vec<u8>),
    /// A link or a submodule, for which the present one stands in.
    NoFile,
    /// The clone lacks it, or it is too large.
    Lost,
}

#[derive(Clone, Default)]
pub enum BaselineChoice {
    #[default]
    Configured,
    File(PathBuf),
    None,
}

/// How far a check has come, for another thread to watch or to end.
#[derive(Default)]
pub struct Progress {
    pub modules: AtomicUsize,
    pub done: AtomicUsize,
    /// Once set, the check ends soon, and what it reports is worthless.
    pub is_cancelled: Arc<AtomicBool>,
}

/// What the command line says. It wins over the configuration files.
#[derive(Clone, Default)]
pub struct Settings {
    /// Relative paths start here. Absolute, with links resolved.
    pub working_dir: PathBuf,
    /// The one configuration file to use, instead of looking for them.
    pub config: Option<PathBuf>,
    /// Whether a broken configuration or baseline is passed over, as an editor must go on.
    pub is_lenient: bool,
    pub choice: Choice,
    pub fail_on: Option<FailOn>,
    pub baseline: BaselineChoice,
    pub scope: Scope,
    /// What to review the change against.
    pub revision: Option<Arc<Revision>>,
    pub budget: Budget,
    /// Whether fixing leaves in what is unused, as it must while someone is still writing.
    pub keeps_unused: bool,
    /// Whether a check also notes each failure, whichever rules are chosen or silenced.
    pub traces_failures: bool,
    /// Files that no fix may edit.
    pub frozen: Vec<PathBuf>,
    /// Environment variables that Terraform would get too.
    pub environment: Vec<(String, String)>,
    /// Where `tfsift fetch` keeps what it learns.
    pub cache: Option<PathBuf>,
    /// Later ones win.
    pub flags: Vec<Flag>,
    pub progress: Arc<Progress>,
}

impl Settings {
    pub fn new(working_dir: PathBuf) -> Self {
        Self { working_dir, ..Self::default() }
    }

    /// Takes the cache that the environment of this process names, or else the user's.
    pub fn find_cache(&mut self) {
        let named = std::env::var_os("TFSIFT_CACHE_DIR")
            .filter(|dir| !dir.is_empty())
            .and_then(|dir| std::path::absolute(dir).ok());
        self.cache = named
            .or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("tfsift")));
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment
            .iter()
            .find(|(key, text)| key == name && !text.is_empty())
            .map(|(_, text)| text.as_str())
    }

    /// Takes the variables that bear on Terraform from the environment of this process.
    pub fn read_environment(&mut self) {
        let environment = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let is_read = |name: &str| {
            ["TF_VAR_", "TF_CLI_ARGS", "TF_DATA_DIR"].iter().any(|start| name.starts_with(start))
        };
        self.environment = environment.filter(|(name, _)| is_read(name)).collect();
    }
}
