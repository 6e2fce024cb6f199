//! Picks the reader for each file, and holds what readers share.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::spelling::words;
use super::{Invocation, compose, dockerfile, dotenv, github, gitlab, make, shell};
use crate::source::{FileId, Name, SourceFile, Sources, paths};

/// A reader fails with the reason why its file cannot be understood.
type ReadFile = fn(&mut Reader, &SourceFile) -> Result<(), String>;

/// What the scripts, jobs and environment files of a project say, whatever its modules hold.
#[derive(Default)]
pub struct Scripts {
    pub(super) invocations: Vec<Invocation>,
    /// Those that were skipped, and why.
    pub(super) notes: Vec<(PathBuf, String)>,
    pub(super) mentioned: FxHashSet<Name>,
    /// Those that run Terraform or speak of it.
    pub(super) runners: Vec<FileId>,
    /// Those of them that write configuration files.
    pub(super) writers: Vec<FileId>,
    pub(super) dotenv_files: Vec<FileId>,
    pub(super) companion_names: FxHashSet<Name>,
    pub(super) references: FxHashSet<Name>,
}

pub(super) struct Reader<'r> {
    pub root: &'r Path,
    pub sources: &'r Sources,
    pub invocations: Vec<Invocation>,
    /// Files that another file loads, and which so mean what that one makes of them.
    pub loaded: FxHashSet<PathBuf>,
    pub notes: Vec<(PathBuf, String)>,
    dotenv_files: Vec<FileId>,
}

fn reader_for(path: &Path) -> Option<ReadFile> {
    let name = paths::file_name(path);
    let extension = name.rsplit_once('.').map_or("", |it| it.1);
    Some(match (name, extension) {
        (_, "tpl" | "tftpl" | "md" | "tf" | "tofu" | "tfvars" | "hcl" | "json") => return None,
        (_, "example" | "sample" | "template" | "dist" | "ps1" | "bat" | "cmd" | "groovy") => skim,
        (".envrc", _) | (_, "sh" | "bash" | "zsh") => shell::read,
        ("Makefile" | "makefile" | "GNUmakefile", _) | (_, "mk") => make::read,
        (_, "yml" | "yaml") if paths::parent(path).ends_with(".github/workflows") => github::read,
        (_, "yml" | "yaml") if name.contains("gitlab-ci") => gitlab::read,
        (_, "yml" | "yaml")
            if name.starts_with("compose") || name.starts_with("docker-compose") =>
        {
            compose::read
        }
        _ if name
            .to_lowercase()
            .split('.')
            .any(|it| matches!(it, "dockerfile" | "containerfile")) =>
        {
            dockerfile::read
        }
        _ if dotenv::is_dotenv(name) => dotenv::read,
        _ if !name.contains('.') => shell::read_if_script,
        (_, "yml" | "yaml") => skim,
        _ => return None,
    })
}

/// For a file that is not understood, and counts only for the names that it mentions.
#[expect(clippy::unnecessary_wraps, reason = "every reader has this signature")]
fn skim(_: &mut Reader, _: &SourceFile) -> Result<(), String> {
    Ok(())
}

/// Whether a file of this name may pass values to Terraform.
pub fn is_source(path: &Path) -> bool {
    let name = paths::file_name(path);
    super::tfvars::is_variable_file(name) || is_companion(path) || reader_for(path).is_some()
}

/// Whether the file is in a language that can name a module's declarations, as tests do.
fn is_companion(path: &Path) -> bool {
    let name = paths::file_name(path);
    (path.extension().is_some_and(|it| it == "hcl") && !name.starts_with('.'))
        || [".tftest.json", ".tofutest.json"].iter().any(|it| name.ends_with(it))
}

/// A cheap test that spares parsing most files.
fn may_matter(text: &str) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    has(&["TF_VAR", "TF_var", "tf_var", "TF_Var", "TFVAR_", "-var", "TF_CLI_ARGS"])
        || (has(&["terraform", "tofu"])
            && has(&[".env", "env_file", "source ", "\n. ", "include "]))
}

/// The names that follow `TF_VAR_` or `-var`.
fn mentions(text: &str) -> impl Iterator<Item = Name> {
    let tails = ["TF_VAR_", "-var ", "-var="].into_iter().flat_map(|lead| text.split(lead).skip(1));
    tails.filter_map(|tail| words(tail.trim_start_matches(['"', '\'', ' '])).next()).map(Name::from)
}

/// Whether a script spells out declarations, and sends some output to a `.tf` file.
fn writes_declarations(text: &str) -> bool {
    let is_configuration = |target: &str| {
        let path = target.split_whitespace().next().unwrap_or_default();
        Path::new(path.trim_matches(['"', '\''])).extension().is_some_and(|it| it == "tf")
    };
    ["locals {", "variable \"", "variable \\\""].iter().any(|it| text.contains(it))
        && text.split('>').skip(1).any(is_configuration)
}

/// The names that a sample of a variable file sets, as the real one probably does too.
fn sampled_names(text: &str) -> impl Iterator<Item = Name> {
    let names = text.lines().filter_map(|line| Some(line.split_once('=')?.0.trim_end()));
    names.filter(|it| crate::value::is_identifier(it)).map(Name::from)
}

impl Scripts {
    pub fn read(root: &Path, sources: &Sources, files: &[PathBuf]) -> Self {
        let companions =
            files.iter().filter(|it| is_companion(it)).filter_map(|it| sources.open(it).ok());
        let companion_names = companions.flat_map(|it| words(&it.text)).map(Name::from).collect();
        let mut scripts = Self { companion_names, ..Self::default() };

        let mut opener = Reader::new(root, sources);
        let opened = files.iter().filter_map(|it| Some((it, reader_for(it)?, opener.open(it)?)));
        // Many modules may link to one script, which says the same through each link.
        let mut seen = FxHashSet::default();
        let opened: Vec<_> =
            opened.filter(|(path, _, file)| seen.insert((file.id, path.file_name()))).collect();
        opened.iter().for_each(|it| scripts.skim(it.2));

        let follow = |&(path, read, file): &(&PathBuf, ReadFile, &SourceFile)| {
            let mut reader = Reader::new(root, sources);
            if may_matter(&file.text)
                && let Err(reason) = read(&mut reader, file)
            {
                reader.invocations.clear();
                reader.notes.push((path.clone(), reason));
            }
            reader
        };
        let readers: Vec<_> = opened.par_iter().map(follow).collect();
        let mut loaded = FxHashSet::default();
        for reader in readers.into_iter().chain([opener]) {
            scripts.invocations.extend(reader.invocations);
            scripts.notes.extend(reader.notes);
            scripts.dotenv_files.extend(reader.dotenv_files);
            loaded.extend(reader.loaded);
        }
        scripts.invocations.retain(|it| !loaded.contains(&it.source));
        scripts
    }

    fn skim(&mut self, file: &SourceFile) {
        if file.text.contains("TF_VAR_") || file.text.contains("-var") {
            self.mentioned.extend(mentions(&file.text));
        }
        if file.name().contains(".tfvars.") {
            self.mentioned.extend(sampled_names(&file.text));
        }
        if file.text.contains("terraform") || file.text.contains("tofu") {
            self.runners.push(file.id);
            let tails = ["local.", "var."].iter().flat_map(|it| file.text.split(it).skip(1));
            self.references.extend(tails.filter_map(|it| words(it).next()).map(Name::from));
            self.writers.extend(writes_declarations(&file.text).then_some(file.id));
        }
    }
}

impl<'r> Reader<'r> {
    fn new(root: &'r Path, sources: &'r Sources) -> Self {
        Self {
            root,
            sources,
            invocations: Vec::new(),
            loaded: FxHashSet::default(),
            notes: Vec::new(),
            dotenv_files: Vec::new(),
        }
    }
    fn open(&mut self, path: &Path) -> Option<&'r SourceFile> {
        let resolved = self.sources.resolve(path);
        let file = resolved.starts_with(self.root).then(|| self.sources.read(&resolved).ok())??;
        if [paths::file_name(path), file.name()].into_iter().any(dotenv::is_dotenv) {
            dotenv::conceal(self.sources, file);
            self.dotenv_files.push(file.id);
        }
        Some(file)
    }

    /// Opens a file that another one loads, trying `path` from each of `bases`.
    pub fn load(&mut self, path: &str, bases: &[PathBuf]) -> Option<&'r SourceFile> {
        let file = bases.iter().find_map(|base| self.open(&base.join(path)))?;
        self.loaded.insert(file.path.clone());
        Some(file)
    }
}
