//! Work that is done once, as many pipelines share their steps and call the same files.

use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use tree_sitter::{Parser, Tree};

use super::reader::Found;
use super::yaml::Yaml;
use crate::diag::Reason;
use crate::source::{FileId, SourceFile};

#[derive(Default)]
pub(super) struct Parsed {
    scripts: Mutex<FxHashMap<String, Option<Tree>>>,
    documents: Mutex<FxHashMap<FileId, Result<Yaml, Reason>>>,
    calls: Mutex<FxHashMap<(FileId, String), Arc<Found>>>,
}

fn remembered<K: Hash + Eq, V: Clone>(
    all: &Mutex<FxHashMap<K, V>>,
    key: K,
    make: impl FnOnce() -> V,
) -> V {
    let lock = || all.lock().unwrap_or_else(PoisonError::into_inner);
    let known = lock().get(&key).cloned();
    known.unwrap_or_else(|| {
        let made = make();
        lock().insert(key, made.clone());
        made
    })
}

impl Parsed {
    /// `None` if the text is no shell script.
    pub fn shell(&self, text: &str) -> Option<Tree> {
        remembered(&self.scripts, text.to_owned(), || {
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
            parser.parse(text, None).filter(|tree| !tree.root_node().has_error())
        })
    }

    /// What a file does that is called with `arguments`.
    pub fn call(
        &self,
        file: FileId,
        arguments: String,
        follow: impl FnOnce() -> Found,
    ) -> Arc<Found> {
        remembered(&self.calls, (file, arguments), || Arc::new(follow()))
    }

    pub fn yaml(&self, file: &SourceFile) -> Result<Yaml, Reason> {
        remembered(&self.documents, file.id, || Yaml::parse(file))
    }
}
