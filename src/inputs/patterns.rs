//! The `var-files` of a configuration, with their placeholders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::spelling::{Filling, hole};
use super::tfvars::VariableFile;
use super::{Configured, Inputs};
use crate::model::{ModuleId, Project};
use crate::source::paths;

const MODULE: &str = "{module}";
const ENVIRONMENT: &str = "{env}";

/// Paths that start at a root's directory.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct FilePatterns(pub Vec<String>);

impl FilePatterns {
    /// One environment for each way in which all of the files exist.
    pub fn environments(&self, project: &Project, root: ModuleId) -> Vec<Configured> {
        let dir = &*project.folder(root).dir;
        let (files, top) = (project.resolver.files(dir), dir.ancestors().last().unwrap_or(dir));
        let mut ways = vec![(Filling::default(), Vec::new())];
        for pattern in &self.0 {
            let pattern = dir.join(
                pattern
                    .replace(MODULE, paths::file_name(dir))
                    .replace(ENVIRONMENT, &hole(ENVIRONMENT)),
            );
            let extend = |(filling, paths): (Filling, Vec<PathBuf>)| {
                let matches =
                    filling.matches(&files, &pattern, top).unwrap_or_default().into_iter();
                matches.map(move |(path, filling)| (filling, [&paths[..], &[path]].concat()))
            };
            ways = ways.into_iter().flat_map(extend).collect();
        }
        let telling = self.0.iter().rposition(|pattern| pattern.contains(ENVIRONMENT));
        let environment = |(_, files): (_, Vec<PathBuf>)| {
            let source = telling.and_then(|at| files.get(at)).or(files.last()).cloned();
            Configured { root, files, source }
        };
        ways.into_iter().map(environment).collect()
    }

    /// The patterns that would tie the stray variable files to roots, each with the directories of those.
    pub fn propose<'a>(project: &Project<'a>, inputs: &Inputs<'a>) -> BTreeMap<Self, Vec<PathBuf>> {
        let strays: Vec<_> =
            inputs.strays.iter().filter_map(|path| VariableFile::read(project, path)).collect();
        let roots: Vec<_> = project.module_ids().filter(|id| !project.is_library(*id)).collect();
        let name = |id: ModuleId| paths::file_name(&project.folder(id).dir);
        let mut proposals = BTreeMap::<_, Vec<_>>::new();
        for &root in &roots {
            let dir = &*project.folder(root).dir;
            let is_for_it = |file: &&VariableFile| {
                let is_named = |id: &ModuleId| {
                    parts(&paths::relative(&file.path, &project.root))
                        .any(|(_, part)| part == name(*id))
                };
                (is_named(&root) || !roots.iter().any(is_named)) && file.fits(project, root)
            };
            let own = strays.iter().filter(is_for_it).map(|file| paths::relative(&file.path, dir));
            let own: Vec<_> = own.map(|path| with_placeholder(&path, name(root))).collect();
            // Files that name no root are theirs only beside one that does, or if there is no other root.
            if let Some(patterns) = generalise(&own)
                .filter(|it| roots.len() == 1 || it.0.iter().any(|it| it.contains(MODULE)))
            {
                proposals.entry(patterns).or_default().push(dir.to_owned());
            }
        }
        proposals
    }
}

/// The names of the directories in `path` and the stem of its file, each with its offset.
fn parts(path: &str) -> impl Iterator<Item = (usize, &str)> {
    let stem_end = path.rfind(".tfvars").unwrap_or(path.len());
    let mut at = 0;
    let all = path[..stem_end].split('/').map(move |part| {
        at += part.len() + 1;
        (at - part.len() - 1, part)
    });
    all.filter(|(_, part)| *part != "..")
}

fn replaced(path: &str, (at, part): (usize, &str), placeholder: &str) -> String {
    format!("{}{placeholder}{}", &path[..at], &path[at + part.len()..])
}

fn with_placeholder(path: &str, module: &str) -> String {
    parts(path)
        .find(|(_, part)| *part == module)
        .map_or_else(|| path.to_owned(), |part| replaced(path, part, MODULE))
}

/// Finds the part in which the most `paths` differ, and lists the files that each environment has.
fn generalise(paths: &[String]) -> Option<FilePatterns> {
    let mut names = BTreeMap::<String, BTreeSet<&str>>::new();
    for path in paths {
        for part in parts(path).filter(|(_, part)| *part != MODULE) {
            names.entry(replaced(path, part, ENVIRONMENT)).or_default().insert(part.1);
        }
    }
    let (main, environments) =
        names.iter().max_by_key(|(pattern, names)| (pattern.contains(MODULE), names.len()))?;
    if environments.len() < 2 {
        return (paths.len() == 1).then(|| FilePatterns(paths.to_vec()));
    }
    let layers =
        names.iter().filter(|(pattern, names)| *pattern != main && names.is_superset(environments));
    let mut patterns: Vec<_> = layers.map(|(pattern, _)| pattern.clone()).collect();
    patterns
        .sort_by_key(|pattern| (pattern.contains(MODULE), Path::new(pattern).components().count()));
    patterns.push(main.clone());
    Some(FilePatterns(patterns))
}
