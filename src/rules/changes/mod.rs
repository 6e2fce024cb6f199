//! What a change does to the state and to callers. These rules need an earlier revision.

mod breaking_interface_change;
mod guarded_resource_removed;
mod missing_moved_block;
mod shifted_instances;

use std::path::Path;

use crate::model::ModuleId;
use crate::rules::Reporter;
use crate::source::Span;

/// The place for what has gone from `file`: the start of that, or else of the module.
fn vacancy(cx: &Reporter, module: ModuleId, file: &Path) -> Span {
    let folder = cx.project.folder(module);
    let is_there = folder.files.iter().any(|it| it.source.path == file);
    cx.project.start_of(if is_there { file } else { &folder.dir })
}
