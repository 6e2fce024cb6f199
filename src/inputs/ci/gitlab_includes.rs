//! Puts a GitLab pipeline together from its files, and fills in its `!reference` tags.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::inputs::reader::Reader;
use crate::inputs::spelling::{Filling, hole};
use crate::inputs::yaml::Yaml;
use crate::limits::Limit;

pub(super) struct Pipeline {
    pub tree: Yaml,
    /// False if it includes a file that is not in sight.
    pub is_whole: bool,
}

impl Pipeline {
    pub fn assemble(reader: &mut Reader, tree: &Yaml) -> Self {
        let mut pipeline = Self { tree: Yaml::Mapping(Arc::default()), is_whole: true };
        pipeline.add(reader, tree, &mut FxHashSet::default(), 0);
        pipeline
    }

    fn add(
        &mut self,
        reader: &mut Reader,
        tree: &Yaml,
        seen: &mut FxHashSet<PathBuf>,
        depth: usize,
    ) {
        for include in tree.list("include") {
            let path =
                include.get("local").unwrap_or(include).scalar().map(|path| path.text.as_str());
            let pattern = path.filter(|path| !path.contains("://")).map(with_holes);
            // It is followed into one level of directories only.
            self.is_whole &= path.is_none_or(|path| !path.contains("**"));
            let matches = pattern.and_then(|pattern| {
                Filling::default()
                    .matches(&reader.files, &reader.root.join(pattern), reader.root)
                    .ok()
            });
            let matches = matches
                .filter(|_| reader.admits(Limit::PipelineDepth, depth + 1))
                .unwrap_or_default();
            self.is_whole &= !matches.is_empty() && include.has_only(&["local"]);
            for (path, _) in matches {
                if !seen.insert(path.clone()) {
                    continue;
                }
                match reader.open_yaml(&path) {
                    Some((file, included)) => {
                        reader.found.loaded.insert(file.path.clone());
                        self.add(reader, &included, seen, depth + 1);
                    }
                    None => self.is_whole = false,
                }
            }
        }
        self.tree = merged(&self.tree, tree);
    }

    /// `node` with what its references stand for. One that leads nowhere stays.
    pub fn resolve(&self, node: &Yaml) -> Result<Yaml, Limit> {
        self.resolve_within(node, 0, &mut 0)
    }

    fn resolve_within(&self, node: &Yaml, depth: usize, size: &mut usize) -> Result<Yaml, Limit> {
        *size += 1;
        Limit::PipelineNodes.admit(*size)?;
        Limit::PipelineDepth.admit(depth)?;
        let mut inner = |node, depth| self.resolve_within(node, depth, size);
        Ok(match node {
            Yaml::Reference(keys) => {
                match keys.iter().try_fold(&self.tree, |node, key| node.get(&key.scalar()?.text)) {
                    Some(target) => inner(target, depth + 1)?,
                    None => node.clone(),
                }
            }
            Yaml::Sequence(items) => {
                let items =
                    items.iter().map(|item| inner(item, depth)).collect::<Result<Vec<_>, _>>()?;
                Yaml::Sequence(items.iter().flat_map(Yaml::items).cloned().collect())
            }
            Yaml::Mapping(entries) => Yaml::Mapping(
                entries
                    .iter()
                    .map(|(key, value)| Ok((key.clone(), inner(value, depth)?)))
                    .collect::<Result<_, Limit>>()?,
            ),
            Yaml::Scalar(_) | Yaml::Tagged => node.clone(),
        })
    }
}

/// Mappings are merged at every depth. Anything else is replaced.
pub(super) fn merged(base: &Yaml, over: &Yaml) -> Yaml {
    let (Yaml::Mapping(ours), Yaml::Mapping(theirs)) = (base, over) else { return over.clone() };
    let replaced: FxHashSet<_> = theirs.iter().map(|(key, _)| &key.text).collect();
    let kept = ours.iter().filter(|(key, _)| !replaced.contains(&key.text)).cloned();
    let added = theirs.iter().map(|(key, value)| {
        (key.clone(), base.get(&key.text).map_or_else(|| value.clone(), |old| merged(old, value)))
    });
    Yaml::Mapping(kept.chain(added).collect())
}

/// A hole of its own for each wildcard.
fn with_holes(pattern: &str) -> String {
    let pattern = pattern.trim_start_matches('/').replace("**", "*");
    let fill = |(at, character): (usize, char)| match character {
        '*' => hole(&at.to_string()),
        _ => character.into(),
    };
    pattern.char_indices().map(fill).collect()
}
