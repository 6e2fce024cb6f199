//! The files whose findings may change when some files do.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::selection::{fed_modules, with_callers};
use super::walk::is_configuration;
use super::workspace::Loaded;
use crate::config::FILE_NAME;
use crate::inputs::Tie;
use crate::model::ModuleId;
use crate::source::paths;

/// The `changed` files that exist, and every file of their modules and of those modules' callers,
/// with the files that set their environments apart.
pub(super) fn files(loaded: &Loaded, changed: &[PathBuf]) -> Vec<PathBuf> {
    let project = loaded.program.project;
    let changed: BTreeSet<_> = changed.iter().map(PathBuf::as_path).collect();
    let mut modules: BTreeSet<_> = changed.iter().flat_map(|it| modules_of(loaded, it)).collect();
    if changed.iter().any(|it| !is_configuration(it)) {
        modules.extend(fed_modules(loaded, |path| changed.contains(path)));
    }
    let modules = with_callers(project, modules);
    let tied =
        modules.iter().flat_map(|id| loaded.inputs.of(*id)).filter(|it| it.tie > Tie::Candidate);
    let automatic = tied.clone().flat_map(|it| &it.assignments).filter(|it| !it.is_text());
    let automatic = automatic.map(|it| &project.sources().file(it.span.file).path);
    let sources = tied.filter_map(|it| it.source.as_ref()).chain(automatic);
    let sources = sources.filter_map(|it| Some(project.sources().find(it)?.path.as_path()));
    let own = modules.iter().flat_map(|id| &project.folder(*id).files);
    let own = own.filter(|it| it.is_listed).map(|it| it.source.path.as_path());
    let exists = |path: &&Path| path.is_file() || project.sources().unsaved().contains(*path);
    let files: BTreeSet<_> =
        changed.iter().copied().filter(exists).chain(own).chain(sources).collect();
    files.into_iter().map(Path::to_owned).collect()
}

fn modules_of(loaded: &Loaded, path: &Path) -> Vec<ModuleId> {
    let project = loaded.program.project;
    let (dir, name) = (paths::parent(path), paths::file_name(path));
    let all = |holds: &dyn Fn(ModuleId) -> bool| {
        project.module_ids().filter(|id| holds(*id)).collect::<Vec<_>>()
    };
    match project.module_in(dir) {
        _ if loaded.policies.rest_on(path) => all(&|_| true),
        _ if path.is_dir() => all(&|id| project.folder(id).dir.starts_with(path)),
        _ if name == FILE_NAME => all(&|id| project.folder(id).dir.starts_with(dir)),
        Some(own) if is_configuration(path) => {
            let sharers =
                project.sources().find(path).map_or(&[][..], |it| project.modules_with(it.id));
            [sharers, &[own]].concat()
        }
        // The module is gone, and its callers are left with the name of its directory.
        None if is_configuration(path) => project.modules_naming(paths::file_name(dir)),
        _ => project.possible_readers(path).into_iter().chain(project.module_around(dir)).collect(),
    }
}
