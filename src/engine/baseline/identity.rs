//! What identifies a finding while lines move. Users keep fingerprints, so how one is made must not
//! change.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::entries::Identity;
use crate::source::{FileSystem, Redactions, Span, paths};
use crate::syntax::{Attribute, Documents};

/// Paths start at the baseline, so that it holds from any working directory and in any copy. If it
/// is kept apart from the project, they start at the top of the repository, or else at `root`.
fn start_of_paths<'p>(
    files: &dyn FileSystem,
    root: &'p Path,
    baseline: Option<&'p Path>,
) -> &'p Path {
    let repository = files.repository(root);
    let top = repository.unwrap_or(root);
    let is_near =
        |dir: &&Path| dir.starts_with(top) || (repository.is_none() && root.starts_with(dir));
    baseline.map(paths::parent).filter(is_near).unwrap_or(top)
}

/// Works out the identities of findings.
pub struct Identifier<'i> {
    documents: &'i Documents,
    redactions: &'i Redactions,
    /// Each project's root, and where paths start for it.
    bases: Vec<(PathBuf, PathBuf)>,
    paths: FxHashMap<&'i Path, String>,
}

impl<'i> Identifier<'i> {
    /// For the projects at `roots`, and the file `baseline` if the identities are for one.
    pub fn new(
        documents: &'i Documents,
        redactions: &'i Redactions,
        roots: &[PathBuf],
        baseline: Option<&Path>,
    ) -> Self {
        let base = |root: &PathBuf| {
            (root.clone(), start_of_paths(documents.sources.fs(), root, baseline).to_owned())
        };
        Self {
            documents,
            redactions,
            bases: roots.iter().map(base).collect(),
            paths: FxHashMap::default(),
        }
    }

    /// The files that a path in the baseline may stand for.
    pub(super) fn files(&self, path: &str) -> impl Iterator<Item = PathBuf> {
        self.bases.iter().map(move |(_, base)| paths::normalize(&base.join(path)))
    }

    pub(super) fn is_gone(&self, path: &str) -> bool {
        self.files(path).all(|file| !self.documents.sources.fs().exists(&file))
    }

    fn project_of(&self, path: &Path) -> (&Path, &Path) {
        let own = self.bases.iter().rfind(|(root, _)| path.starts_with(root));
        let found = own
            .or_else(|| self.bases.iter().rfind(|(_, base)| path.starts_with(base)))
            .or(self.bases.first());
        found.map_or((Path::new("/"), Path::new("/")), |(root, base)| (root, base))
    }

    /// How the baseline spells an environment of a finding at `span`.
    pub(super) fn environment(&self, span: Span, name: &str) -> String {
        let (root, base) = self.project_of(&self.documents.sources.file(span.file).path);
        paths::relative(&paths::normalize(&root.join(name)), base)
    }

    pub fn identify(&mut self, rule: &str, span: Span) -> Identity {
        let file = &*self.documents.sources.file(span.file).path;
        if !self.paths.contains_key(file) {
            self.paths.insert(file, paths::relative(file, self.project_of(file).1));
        }
        self.content(rule, span).at(&self.paths[file])
    }

    /// The message is left out, as its wording may change.
    pub(super) fn content<'r>(&self, rule: &'r str, span: Span) -> Content<'r> {
        self.content_under(self.redactions, rule, span)
    }

    /// The same as it was before any of it was known to be secret. It must not be stored.
    pub(super) fn former_content<'r>(&self, rule: &'r str, span: Span) -> Option<Content<'r>> {
        self.redactions.hide(span).then(|| self.content_under(&Redactions::default(), rule, span))
    }

    fn content_under<'r>(&self, redactions: &Redactions, rule: &'r str, span: Span) -> Content<'r> {
        let mut text = redactions.mask(&self.documents.sources, span).to_string();
        text.retain(|character| !character.is_whitespace() && character != '*');
        Content { rule, surroundings: surroundings(self.documents, span), text }
    }
}

/// All of an identity but the path.
pub(super) struct Content<'r> {
    rule: &'r str,
    surroundings: String,
    /// Without blanks or secrets.
    text: String,
}

impl Content<'_> {
    pub fn at(&self, path: &str) -> Identity {
        let digest = Sha256::digest([self.rule, path, &self.surroundings, &self.text].join("\0"));
        Identity {
            path: path.to_owned(),
            rule: self.rule.to_owned(),
            fingerprint: hex::encode(&digest[..10]),
        }
    }
}

/// The names of the blocks and the argument that `span` lies in.
pub fn surroundings(documents: &Documents, span: Span) -> String {
    let file = documents.sources.file(span.file);
    if !file.is_hcl() && !file.kind.is_configuration() {
        return String::new();
    }
    let (blocks, attribute) = documents.parse(file).body.enclosing(span);
    let words =
        blocks.into_iter().flat_map(|block| std::iter::once(&block.kind).chain(&block.labels));
    let names: Vec<_> =
        words.map(|word| word.name.as_str()).chain(attribute.map(Attribute::name)).collect();
    names.join(".")
}
