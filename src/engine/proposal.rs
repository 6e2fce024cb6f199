//! The `[[roots]]` that would give stray variable files a module.

use std::path::{Path, PathBuf};

use super::{Error, Workspace};
use crate::config::Settings;
use crate::inputs::FilePatterns;
use crate::model::Project;
use crate::source::paths;

/// The `paths` and the `var-files` of one entry.
type Proposal = (Vec<String>, Vec<String>);

impl Workspace {
    /// For a configuration file in `dir`.
    pub fn propose_roots(
        &mut self,
        settings: &Settings,
        dir: &Path,
    ) -> Result<Vec<Proposal>, Error> {
        let mut proposals = Vec::new();
        let settings = Settings { is_lenient: true, ..settings.clone() };
        self.for_each_project(&settings, &[dir.to_owned()], |loaded, _| {
            for (FilePatterns(files), mut roots) in
                FilePatterns::propose(loaded.project, loaded.inputs)
            {
                roots.retain(|root| root.starts_with(dir));
                proposals.extend(
                    (!roots.is_empty()).then(|| (globs(loaded.project, &roots, dir), files)),
                );
            }
            Ok(())
        })?;
        Ok(proposals)
    }
}

/// One glob if `roots` are all the modules in one directory.
fn globs(project: &Project, roots: &[PathBuf], dir: &Path) -> Vec<String> {
    let spelt = |path: &Path| globset::escape(&paths::relative(path, dir));
    let parent = paths::parent(&roots[0]);
    let siblings =
        project.module_ids().filter(|id| paths::parent(&project.folder(*id).dir) == parent);
    if roots.len() > 1
        && roots.iter().all(|root| paths::parent(root) == parent)
        && siblings.count() == roots.len()
    {
        return vec![format!("{}/*", spelt(parent)).trim_start_matches("./").to_owned()];
    }
    roots.iter().map(|root| spelt(root)).collect()
}
