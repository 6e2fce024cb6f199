//! A configuration file, with those that it extends and the rules that they bring.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::GlobBuilder;
use toml::Spanned;

use super::file::{Config, Written};
use super::{ConfigError, Settings};
use crate::custom::{self, Definition};
use crate::rules::RuleSet;
use crate::source::fs::Next;
use crate::source::{FileId, FileSystem, SourceFile, paths};
use crate::syntax::Documents;

pub struct Chain {
    /// The one that is extended comes before the one that extends it.
    pub(super) parts: Vec<(FileId, Config)>,
    pub path: PathBuf,
    pub definitions: Vec<Arc<Definition>>,
}

/// Reads chains. Those that share a file of rules share its definitions.
pub struct ChainReader<'r> {
    settings: &'r Settings,
    documents: &'r Documents,
    builtin: &'r RuleSet,
    definitions: Vec<Arc<Definition>>,
}

impl Chain {
    pub(super) fn own(&self) -> &Config {
        &self.parts[self.parts.len() - 1].1
    }

    pub(super) fn configs(&self) -> impl DoubleEndedIterator<Item = &Config> + Clone {
        self.parts.iter().map(|(_, config)| config)
    }

    /// The parts that lie at or above its own directory, and so speak of its paths.
    pub(super) fn local(&self) -> impl DoubleEndedIterator<Item = &(FileId, Config)> {
        self.parts.iter().filter(|(_, config)| self.own().dir.starts_with(&config.dir))
    }

    pub(super) fn files(&self) -> impl Iterator<Item = FileId> {
        self.parts
            .iter()
            .map(|(file, _)| *file)
            .chain(self.definitions.iter().map(|definition| definition.file))
    }
}

/// `builtin`, and the rules that `definitions` make.
pub fn rules_with<'d>(
    builtin: &RuleSet,
    definitions: impl Iterator<Item = &'d Arc<Definition>>,
) -> RuleSet {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut all: Vec<_> =
        definitions.filter(|definition| seen.insert(Arc::as_ptr(definition))).cloned().collect();
    all.sort_by_key(|definition| definition.name.clone());
    all.chunk_by(|a, b| a.name == b.name).map(custom::rule).fold(builtin.clone(), RuleSet::with)
}

impl<'r> ChainReader<'r> {
    pub fn new(settings: &'r Settings, documents: &'r Documents, builtin: &'r RuleSet) -> Self {
        Self { settings, documents, builtin, definitions: Vec::new() }
    }

    fn error(&self, file: &SourceFile, word: &Spanned<String>, message: String) -> ConfigError {
        ConfigError::new(file, (word.span(), message), &self.settings.working_dir)
    }

    pub fn read(&mut self, path: &Path) -> Result<Chain, ConfigError> {
        let (sources, base) = (&self.documents.sources, &self.settings.working_dir);
        let first =
            sources.open(path).map_err(|error| ConfigError::unreadable(path, &error, base))?;
        let (mut files, mut next) = (
            Vec::<(&SourceFile, PathBuf, Written)>::new(),
            Some((first, paths::parent(path).to_owned())),
        );
        while let Some((file, dir)) = next.take() {
            let written =
                Written::read(file).map_err(|mistake| ConfigError::new(file, mistake, base))?;
            if let Some(word) = &written.extend {
                let refuse = |why: String| {
                    self.error(file, word, format!("cannot extend `{}`: {why}", word.get_ref()))
                };
                let extended = sources
                    .open(&dir.join(word.get_ref()))
                    .map_err(|error| refuse(error.to_string()))?;
                if extended.id == file.id
                    || files.iter().any(|(earlier, ..)| earlier.id == extended.id)
                {
                    return Err(refuse("it leads back to this file, in a cycle".to_owned()));
                }
                next = Some((extended, paths::parent(&extended.path).to_owned()));
            }
            files.insert(0, (file, dir, written));
        }

        let mut definitions = Vec::new();
        for (file, dir, written) in &files {
            for pattern in &written.custom_rules {
                for rules in self
                    .matching(dir, pattern.get_ref())
                    .map_err(|why| self.error(file, pattern, why))?
                {
                    self.add_rules(rules, &mut definitions)?;
                }
            }
        }
        let known = rules_with(self.builtin, definitions.iter());
        let part = |(file, dir, written): (&SourceFile, PathBuf, Written)| {
            Ok((
                file.id,
                Config::new(written, dir, &known)
                    .map_err(|mistake| ConfigError::new(file, mistake, base))?,
            ))
        };
        Ok(Chain {
            parts: files.into_iter().map(part).collect::<Result<_, _>>()?,
            path: path.to_owned(),
            definitions,
        })
    }

    fn matching(&self, dir: &Path, pattern: &str) -> Result<Vec<&'r SourceFile>, String> {
        let sources = &self.documents.sources;
        let fixed = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
        let (start, rest) =
            pattern.split_at(pattern[..fixed].rfind('/').map_or(0, |slash| slash + 1));
        let glob = GlobBuilder::new(rest)
            .literal_separator(true)
            .build()
            .map_err(|error| error.to_string())?
            .compile_matcher();
        let (top, mut found) = (paths::normalize(&dir.join(start)), Vec::new());
        sources.fs().walk(&top, &mut |entry| {
            let Ok(entry) = entry else { return Next::Skip };
            let is_match = glob.is_match(paths::relative(&entry.path, &top))
                && sources.fs().is_file(&entry.path);
            let goes_deeper = entry.depth <= rest.matches('/').count() || rest.contains("**");
            found.extend(is_match.then_some(entry.path));
            if goes_deeper { Next::Enter } else { Next::Skip }
        });
        found.sort();
        if found.is_empty() {
            return Err(format!("`{pattern}` matches no file"));
        }
        found
            .iter()
            .map(|path| {
                sources.open(path).map_err(|error| {
                    format!("cannot read `{}`: {error}", paths::relative(path, dir))
                })
            })
            .collect()
    }

    fn add_rules(
        &mut self,
        file: &SourceFile,
        chain: &mut Vec<Arc<Definition>>,
    ) -> Result<(), ConfigError> {
        let is_of_file = |definition: &&Arc<Definition>| definition.file == file.id;
        if chain.iter().any(|definition| definition.file == file.id) {
            return Ok(());
        }
        let refuse =
            |(span, message)| ConfigError::at(file, span, message, &self.settings.working_dir);
        if !self.definitions.iter().any(|definition| definition.file == file.id) {
            self.definitions.extend(
                custom::read(file, self.documents.parse(file))
                    .map_err(refuse)?
                    .into_iter()
                    .map(Arc::new),
            );
        }
        for definition in self.definitions.iter().filter(is_of_file) {
            if let Some(earlier) = chain.iter().find(|earlier| earlier.name == definition.name) {
                let place = self.documents.sources.file(earlier.file).name();
                return Err(refuse((
                    definition.header,
                    format!("there is a rule `{}` already, in `{place}`", definition.name),
                )));
            }
            chain.push(Arc::clone(definition));
        }
        Ok(())
    }
}
