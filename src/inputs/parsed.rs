//! Trees that are made once, as many pipelines share their steps and call the same files.

use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use tree_sitter::{Parser, Tree};

use super::yaml::Yaml;
use crate::diag::Reason;
use crate::source::{FileId, SourceFile};

#[derive(Default)]
pub(super) struct Parsed {
    scripts: Mutex<FxHashMap<String, Option<Tree>>>,
    documents: Mutex<FxHashMap<FileId, Result<Yaml, Reason>>>,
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

    pub fn yaml(&self, file: &SourceFile) -> Result<Yaml, Reason> {
        remembered(&self.documents, file.id, || Yaml::parse(file))
    }
}
