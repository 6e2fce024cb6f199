//! Which module a unit runs.

use std::path::{Path, PathBuf};

use super::config::Config;
use crate::inputs::Tie;
use crate::model::{ModuleSource, Origin, Project};
use crate::source::{FileSystem, paths};
use crate::value::Value;

#[derive(Clone, PartialEq)]
pub(super) enum Location {
    At(PathBuf, Tie),
    /// In some repository, at a path that this one has too.
    Like(PathBuf),
    /// In another repository.
    Elsewhere,
    Unknown,
}

impl Location {
    pub fn of(project: &Project, unit: &Path, config: &Config) -> Self {
        let sources = config.chain().map(|file| &file.sources).rfind(|sources| !sources.is_empty());
        let Some(sources) = sources else {
            // An include that is out of sight may name a source, but seldom does beside a module.
            return Self::At(
                paths::parent(unit).to_owned(),
                if config.lacks_include { Tie::Likely } else { Tie::Sure },
            );
        };
        let each = sources.iter().map(|source| Self::of_source(project, unit, source));
        each.reduce(Self::or).unwrap_or(Self::Unknown)
    }

    fn of_source(project: &Project, unit: &Path, value: &Value) -> Self {
        let source = ModuleSource::parse(value.prefix());
        if !value.is_known()
            && !matches!(source, ModuleSource::Remote(remote) if remote.has_query())
        {
            return Self::Unknown;
        }
        match (project.resolver.unit_source(unit, value.prefix()), source) {
            (Some(found), _) => Self::At(
                found.dir,
                if matches!(found.origin, Origin::Path | Origin::Download) {
                    Tie::Sure
                } else {
                    Tie::Likely
                },
            ),
            (None, ModuleSource::Remote(remote)) => {
                let dir =
                    paths::normalize(&project.resolver.repository.top.join(remote.subdirectory));
                if project.sources().fs().is_dir(&dir) { Self::Like(dir) } else { Self::Elsewhere }
            }
            (None, _) => Self::Elsewhere,
        }
    }

    /// For a unit that has one source or the other.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::At(dir, tie), Self::At(other, other_tie)) if dir == other => {
                Self::At(dir, tie.min(other_tie))
            }
            (Self::At(dir, _), Self::Like(other)) | (Self::Like(other), Self::At(dir, _))
                if dir == other =>
            {
                Self::At(dir, Tie::Likely)
            }
            (a, b) if a == b => a,
            (a, b) => a
                .dir()
                .filter(|dir| b.dir() == Some(dir))
                .map_or(Self::Unknown, |dir| Self::Like(dir.to_owned())),
        }
    }

    pub fn dir(&self) -> Option<&Path> {
        if let Self::At(dir, _) | Self::Like(dir) = self { Some(dir) } else { None }
    }
}
