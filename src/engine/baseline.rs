//! The findings that a team has accepted for now, and what identifies one while lines move.
//!
//! Users keep these files, so what goes into a fingerprint must not change within one version.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::diag::Diagnostic;
use crate::source::{FileSystem, Redactions, Span, paths};
use crate::syntax::{Attribute, Documents};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Identity {
    /// As [`start_of_paths`] says.
    pub path: String,
    pub rule: String,
    pub fingerprint: String,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    identity: Identity,
    count: usize,
}

/// How many findings of each identity are known.
#[derive(Default)]
pub struct Baseline(BTreeMap<Identity, usize>);

impl Baseline {
    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        #[derive(Deserialize)]
        struct Body {
            findings: Vec<Entry>,
        }
        let text = text.trim_start_matches('\u{feff}');
        let refuse = |error: serde_json::Error| {
            format!("it is not a baseline (line {}, column {})", error.line(), error.column())
        };
        let Header { version } = serde_json::from_str(text).map_err(refuse)?;
        if version != VERSION {
            return Err(format!("its format has version {version}, which this tfsift cannot read"));
        }
        let mut baseline = Self::default();
        for entry in serde_json::from_str::<Body>(text).map_err(refuse)?.findings {
            baseline.add(entry.identity, entry.count);
        }
        Ok(baseline)
    }

    /// One line for each entry, so that changes merge well.
    pub fn text(&self) -> String {
        let mut text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [");
        for (at, (identity, &count)) in self.0.iter().enumerate() {
            let entry = serde_json::to_string(&Entry { identity: identity.clone(), count });
            let _ = write!(
                text,
                "{}\n    {}",
                if at == 0 { "" } else { "," },
                entry.unwrap_or_default()
            );
        }
        text + "\n  ]\n}\n"
    }

    /// Sets the count of each of these identities to how often it is among them.
    pub fn replace(&mut self, identities: impl Iterator<Item = Identity>) {
        let mut counted = Self::default();
        identities.for_each(|identity| counted.add(identity, 1));
        self.0.append(&mut counted.0);
    }

    fn add(&mut self, identity: Identity, count: usize) {
        let known = self.0.entry(identity).or_default();
        *known = known.saturating_add(count);
    }

    pub fn retain(&mut self, keeps: impl Fn(&Identity) -> bool) {
        self.0.retain(|identity, _| keeps(identity));
    }

    /// Uses up one known finding of this identity, if there is one left.
    pub(super) fn take(&mut self, identity: &Identity) -> bool {
        let Some(count) = self.0.get_mut(identity).filter(|it| **it > 0) else { return false };
        *count -= 1;
        true
    }
}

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
    /// Where paths start, for each project.
    bases: Vec<PathBuf>,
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
        let bases = roots
            .iter()
            .map(|root| start_of_paths(documents.sources.fs(), root, baseline).to_owned())
            .collect();
        Self { documents, redactions, bases, paths: FxHashMap::default() }
    }

    /// The files that the path of `identity` may stand for.
    pub fn files(&self, identity: &Identity) -> impl Iterator<Item = PathBuf> {
        self.bases.iter().map(|base| paths::normalize(&base.join(&identity.path)))
    }

    /// It is made of the rule, the file, the blocks and the argument around the finding, and its
    /// text without blanks or secrets. The message is left out, as its wording may change.
    pub fn identify(&mut self, finding: &Diagnostic) -> Identity {
        let (span, bases) = (finding.primary.span, &self.bases);
        let file = self.documents.sources.file(span.file);
        let path = self.paths.entry(&file.path).or_insert_with(|| {
            let base = bases.iter().rfind(|it| file.path.starts_with(it)).or(bases.first());
            paths::relative(&file.path, base.map_or(Path::new("/"), |it| it))
        });
        let text = self
            .redactions
            .mask(&self.documents.sources, span)
            .to_string()
            .replace(|it: char| it.is_whitespace() || it == '*', "");
        let parts = [finding.rule.as_str(), path, &surroundings(self.documents, span), &text];
        let fingerprint = hex::encode(&Sha256::digest(parts.join("\0"))[..10]);
        Identity { path: path.clone(), rule: finding.rule.to_string(), fingerprint }
    }
}

/// The names of the blocks and the argument that `span` lies in.
pub(super) fn surroundings(documents: &Documents, span: Span) -> String {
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
