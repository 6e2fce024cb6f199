//! Finds the directory behind a module call's `source`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Decl, Module, Repository, version};
use crate::source::{paths, read_bytes};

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

/// Whether a module's `source` is a path.
pub fn is_local_source(source: &str) -> bool {
    matches!(source.split('/').next(), Some("." | ".."))
}

impl Repository {
    /// The directory of a call's module, and whether it surely holds what Terraform would use.
    pub fn locate_call(
        &self,
        module: &Module,
        call: &Decl,
        is_resolved: impl Fn(&Path) -> bool,
    ) -> Option<(PathBuf, bool)> {
        let source = call.value("source")?.as_text()?;
        match installed(module, call, source) {
            Some(dir) => Some((dir.canonicalize().ok()?, true)),
            None => self.locate_source(&module.dir, source, is_resolved),
        }
    }

    /// As [`Self::locate_call`], without regard to downloads. `is_resolved` spares a look at the
    /// disk for a directory that is known to have no link in its path.
    pub fn locate_source(
        &self,
        dir: &Path,
        source: &str,
        is_resolved: impl Fn(&Path) -> bool,
    ) -> Option<(PathBuf, bool)> {
        let is_local = is_local_source(source);
        let written = match () {
            () if is_local => dir.join(source),
            // A pinned revision is meant to differ from the checkout.
            () if source.contains("ref=") => return None,
            () => self.locate(source)?,
        };
        // A `..` after a link leads elsewhere than it reads.
        let is_plain = !source.trim_start_matches(['.', '/']).contains("..");
        let normal = Some(paths::normalize(&written)).filter(|it| is_plain && is_resolved(it));
        Some((normal.or_else(|| written.canonicalize().ok())?, is_local))
    }
}

impl Module<'_> {
    /// The directory that a call's local `source` names, if there is none.
    pub fn dangling_source(&self, call: &Decl) -> Option<PathBuf> {
        let source = call.value("source")?.as_text().filter(|it| is_local_source(it))?;
        let missing = paths::normalize(&Some(self.dir.join(source)).filter(|it| !it.exists())?);
        // An empty directory is what git leaves for a submodule that is not checked out.
        let mut nearest = missing.ancestors().find_map(|it| it.read_dir().ok())?;
        nearest.next().is_some().then_some(missing)
    }
}

/// What a past `init` downloaded for `call`, unless the call has changed since.
fn installed(module: &Module, call: &Decl, source: &str) -> Option<PathBuf> {
    if is_local_source(source) {
        return None;
    }
    let manifest: Manifest =
        serde_json::from_slice(&read_bytes(&module.dir.join(MANIFEST)).ok()?).ok()?;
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
