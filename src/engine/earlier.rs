//! Loads an earlier revision, by laying its texts over the files that have changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Workspace;
use super::check::{Check, targets};
use crate::config::{Earlier, Revision, Settings};
use crate::review::Snapshot;
use crate::source::{FileKind, FileSystem, is_configuration};

/// Stands for a configuration file whose text is not to be had, so that its module is not compared.
const UNREADABLE: &[u8] = b"{{";

impl Workspace {
    /// What `named` were at the revision of `settings`, if there is one and a rule asks for it.
    pub(super) fn earlier(
        &mut self,
        settings: &Settings,
        root: &Path,
        named: &[PathBuf],
    ) -> Option<Arc<Snapshot>> {
        let revision = settings.revision.as_ref()?;
        if let Some(known) = self.snapshots.get(root) {
            return Some(Arc::clone(known));
        }
        let snapshot = Arc::new(match &revision.flaw {
            Some(flaw) => Snapshot::missing(root, flaw),
            None => self.load_earlier(settings, revision, root, named),
        });
        self.snapshots.insert(root.to_owned(), Arc::clone(&snapshot));
        Some(snapshot)
    }

    fn load_earlier(
        &mut self,
        settings: &Settings,
        revision: &Revision,
        root: &Path,
        named: &[PathBuf],
    ) -> Snapshot {
        let files = self.sources().fs();
        let texts =
            revision.files.iter().filter(|(path, _)| !files.is_dir(path) && !files.is_link(path));
        let texts: Vec<_> =
            texts.filter_map(|(path, was)| Some((path, text(path, was)?))).collect();
        if texts.is_empty() {
            return Snapshot::default();
        }
        texts.iter().for_each(|(path, text)| self.set_text(path, Some(text.to_vec())));
        // The progress that is shown, and the mistakes that stop a run, are those of the present.
        let settings = &Settings { is_lenient: true, progress: Arc::default(), ..settings.clone() };
        let snapshot = self.with_project(settings, root, named, |loaded| {
            if !loaded.policies.possible_rules().iter().any(|rule| rule.reviews_changes()) {
                return Snapshot::default();
            }
            let absent = |path: &Path| matches!(revision.files.get(path), Some(Earlier::Absent));
            Check::new(loaded, &targets(loaded, named)).snapshot(&absent)
        });
        texts.iter().for_each(|(path, _)| self.set_text(path, None));
        snapshot.unwrap_or_else(|error| Snapshot::missing(root, &error.to_string()))
    }
}

/// What to lay over `path`. A file that was not there is left as it is, unless Terraform would load it.
fn text<'r>(path: &Path, was: &'r Earlier) -> Option<&'r [u8]> {
    let kind = FileKind::of(path);
    match was {
        _ if kind == FileKind::Settings => None,
        Earlier::Text(text) => Some(text),
        Earlier::Lost if is_configuration(path) => Some(UNREADABLE),
        Earlier::Absent if kind.is_configuration() || kind.is_variables() => {
            Some(if path.extension().is_some_and(|it| it == "json") { b"{}" } else { b"" })
        }
        _ => None,
    }
}
