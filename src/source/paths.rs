//! Path arithmetic. Nothing here looks at a file system.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Removes `.` and `..` components.
pub fn normalize(path: &Path) -> PathBuf {
    path_clean::clean(path)
}

/// `path` with forward slashes, as scripts and expressions take it.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Whether `path` starts at a root or, on Windows, at a drive.
pub fn is_rooted(path: &str) -> bool {
    Path::new(path).has_root()
}

/// `path` as seen from `base`, with forward slashes.
pub fn relative(path: &Path, base: &Path) -> String {
    let way = pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned());
    let parts: Vec<_> = way.iter().map(|part| part.to_string_lossy()).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_climb_and_descend() {
        assert_eq!(relative(Path::new("/a/b/c.tf"), Path::new("/a/d")), "../b/c.tf");
        assert_eq!(relative(Path::new("/a"), Path::new("/a")), ".");
    }
}
