//! Finds the directory behind a module call's `source`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::model::{Decl, Module, Repository, version};

/// Where `terraform init` records the modules that it downloaded.
const MANIFEST: &str = ".terraform/modules/modules.json";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<Installed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Installed {
    key: String,
    source: String,
    #[serde(default)]
    version: String,
    dir: PathBuf,
}

pub(super) struct Locator {
    repository: Repository,
}

impl Locator {
    pub fn new(root: &Path) -> Self {
        Self { repository: Repository::at(root) }
    }

    /// The directory, and whether it surely holds what Terraform would use.
    pub fn locate(&self, module: &Module, call: &Decl) -> Option<(PathBuf, bool)> {
        let source = call.value("source")?.as_text()?;
        let (dir, is_exact) = if source.starts_with("./")
            || source.starts_with("../")
            || matches!(source, "." | "..")
        {
            (module.dir.join(source), true)
        } else {
            let installed = installed(module, call, source).map(|dir| (dir, true));
            // A pinned revision is meant to differ from the checkout.
            installed.or_else(|| {
                Some((self.repository.locate(source).filter(|_| !source.contains("ref="))?, false))
            })?
        };
        Some((dir.canonicalize().ok()?, is_exact))
    }
}

/// The directory that a local `source` names, if there is none.
pub(super) fn dangling(module: &Module, call: &Decl) -> Option<PathBuf> {
    let source = call
        .value("source")?
        .as_text()
        .filter(|it| it.starts_with("./") || it.starts_with("../"))?;
    let missing = Some(module.dir.join(source)).filter(|it| !it.exists())?;
    let missing = crate::source::paths::normalize(&missing);
    // An empty directory is what git leaves for a submodule that is not checked out.
    let mut nearest = missing.ancestors().find_map(|it| it.read_dir().ok())?;
    nearest.next().is_some().then_some(missing)
}

/// What a past `init` downloaded for `call`, unless the call has changed since.
fn installed(module: &Module, call: &Decl, source: &str) -> Option<PathBuf> {
    let path = Some(module.dir.join(MANIFEST)).filter(|it| it.is_file())?;
    let manifest: Manifest = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
    let entry = manifest.modules.into_iter().find(|it| it.key == call.name())?;
    // The record spells out the registry's host and the protocol.
    let is_same_source = entry
        .source
        .replace(".git", "")
        .ends_with(source.replace(".git", "").trim_start_matches("git::"));
    let is_same_version = call.value("version").is_none_or(|wanted| {
        wanted
            .as_text()
            .zip(version::parse(&entry.version))
            .and_then(|(wanted, found)| version::admits(wanted, found))
            == Some(true)
    });
    (is_same_source && is_same_version).then(|| module.dir.join(entry.dir))
}
