//! Tells when files change on the disk.

#![expect(clippy::disallowed_methods, reason = "only the disk can be watched")]

use std::path::{Path, PathBuf};

use notify::{ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;

use crate::source::paths;

/// Watches single directories, so that what the walk skips costs nothing.
pub struct Watcher {
    inner: RecommendedWatcher,
    watched: FxHashSet<PathBuf>,
}

/// What editors and git write beside the files that matter.
fn is_scratch(path: &Path) -> bool {
    let name = paths::file_name(path);
    let is_swap =
        name.starts_with('.') && name.rsplit('.').next().is_some_and(|it| it.starts_with("sw"));
    is_swap
        || name.ends_with(['~', '#'])
        || name.starts_with(".#")
        || matches!(name, "4913" | ".git")
}

impl Watcher {
    pub fn new(on_change: impl Fn(Vec<PathBuf>) + Send + 'static) -> notify::Result<Self> {
        let inner = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let paths: Vec<_> = match event {
                Ok(event) if matches!(event.kind, EventKind::Access(_)) => return,
                Ok(event) if !event.need_rescan() => {
                    event.paths.into_iter().filter(|it| !is_scratch(it)).collect()
                }
                // Events were lost, and every path starts with the empty one.
                _ => vec![PathBuf::new()],
            };
            if !paths.is_empty() {
                on_change(paths);
            }
        })?;
        Ok(Self { inner, watched: FxHashSet::default() })
    }

    pub fn follow(&mut self, dirs: Vec<PathBuf>) -> notify::Result<()> {
        for dir in dirs {
            // What cannot be listed cannot be watched, and the check says so if it matters.
            if self.watched.insert(dir.clone()) && dir.read_dir().is_ok() {
                match self.inner.watch(&dir, RecursiveMode::NonRecursive) {
                    Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => {
                        return Err(error);
                    }
                    // It has gone since, and its parent tells if it comes back.
                    Err(_) => _ = self.watched.remove(&dir),
                    Ok(()) => {}
                }
            }
        }
        Ok(())
    }

    /// A directory that was replaced has to be watched anew.
    pub fn forget(&mut self, changed: &[PathBuf]) {
        self.watched.retain(|dir| !changed.iter().any(|it| dir.starts_with(it)));
    }
}
