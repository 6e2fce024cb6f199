//! Path arithmetic.

use std::path::{Component, Path, PathBuf};

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Removes `.` and `..` components.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                normal.pop();
            }
            other => normal.push(other),
        }
    }
    normal
}

/// An absolute `path` with its links resolved, as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let resolve = |part: &Path| Some(part.canonicalize().ok()?.join(path.strip_prefix(part).ok()?));
    normalize(&path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned()))
}

/// `path` if it is a directory, and else the one that holds it.
pub fn dir_of(path: &Path) -> &Path {
    if path.is_dir() { path } else { parent(path) }
}

/// The top of the git work tree that holds `path`.
pub fn repository(path: &Path) -> Option<&Path> {
    path.ancestors().find(|it| it.join(".git").exists())
}

/// `path` as seen from `base`, with forward slashes. Both are absolute.
pub fn relative(path: &Path, base: &Path) -> String {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| "..".into());
    let down = path.components().skip(shared).map(|it| it.as_os_str().to_string_lossy());
    let parts: Vec<_> = up.chain(down).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_climb_and_descend() {
        assert_eq!(relative(Path::new("/a/b/c.tf"), Path::new("/a/d")), "../b/c.tf");
        assert_eq!(relative(Path::new("/a"), Path::new("/a")), ".");
        assert_eq!(normalize(Path::new("/a/./b/../c")), Path::new("/a/c"));
    }
}
