//! Hands each script, job and environment file of a project to its reader.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::mentions::Mentions;
use super::parsed::Parsed;
use super::reader::{Found, Reader};
use super::{Invocation, atlantis, ci, compose, copies, dockerfile, dotenv, make, shell};
use crate::diag::{Reason, Unchecked, contain};
use crate::model::Repository;
use crate::source::kind::Runner;
use crate::source::{FileId, FileKind, ReadError, Reads, SourceFile, Sources, Tracked, kind};

/// What those files say, whatever the project's modules hold.
#[derive(Default)]
pub struct Scripts {
    pub(super) invocations: Vec<Invocation>,
    pub(super) mentions: Mentions,
    pub(super) dotenv_files: Vec<FileId>,
    pub(super) unchecked: Vec<Unchecked>,
    pub(super) reads: Reads,
}

/// A cheap test that spares parsing most files.
fn may_matter(runner: Runner, text: &str) -> bool {
    const SETTERS: [&str; 7] =
        ["TF_VAR", "TF_var", "tf_var", "TF_Var", "TFVAR_", "-var", "TF_CLI_ARGS"];
    const LOADERS: [&str; 5] = [".env", "env_file", "source ", "\n. ", "include "];
    const FLAGS: [&str; 5] = ["-chdir", "-backend-config", "-target", "-replace", " output "];
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let names_tool = || has(&["terraform", "tofu"]);
    has(&SETTERS)
        || match runner {
            Runner::Atlantis | Runner::Azure => true,
            Runner::Github => {
                names_tool()
                    || has(&[
                        "Terraform",
                        "tf-via-pr",
                        "terragrunt",
                        "uses: ./",
                        "uses: \"./",
                        "uses: './",
                        ".sh",
                    ])
            }
            Runner::Gitlab => names_tool() || has(&["include:", ".sh"]),
            Runner::Opaque => false,
            _ => names_tool() && (has(&LOADERS) || has(&FLAGS) || text.starts_with(". ")),
        }
}

fn follow(mut reader: Reader, runner: Runner, file: &SourceFile) -> Found {
    let read = match runner {
        Runner::Shell | Runner::Envrc => shell::read(&mut reader, file),
        Runner::Program => shell::read_if_script(&mut reader, file),
        Runner::Make => make::read(&mut reader, file),
        Runner::Github => ci::github::read(&mut reader, file),
        Runner::Gitlab => ci::gitlab::read(&mut reader, file),
        Runner::Azure => ci::azure::read(&mut reader, file),
        Runner::Atlantis => atlantis::read(&mut reader, file),
        Runner::Compose => compose::read(&mut reader, file),
        Runner::Dockerfile => {
            dockerfile::read(&mut reader, file);
            Ok(())
        }
        Runner::Dotenv => {
            dotenv::read(&mut reader, file);
            Ok(())
        }
        Runner::Opaque => Ok(()),
    };
    if let Err(reason) = read {
        reader.found.invocations.clear();
        reader.skip(reason);
    }
    reader.found
}

impl Scripts {
    pub fn read(repository: &Repository, sources: &Sources, paths: &[PathBuf]) -> Self {
        let (root, mut scripts) = (&*repository.root, Self::default());
        let mut runners = scripts.open(root, sources, paths);
        runners.retain(|(_, runner, file)| may_matter(*runner, &file.text));
        let parsed = &Parsed::default();
        let follow = |&(path, runner, file): &(&Path, Runner, &SourceFile)| {
            let files = Tracked { sources, reads: &scripts.reads, reader: &file.path };
            let reader = Reader { root, repository, files, parsed, found: Found::default() };
            let found = contain(path, || follow(reader, runner, file));
            found.unwrap_or_else(|bug| Found { unchecked: vec![bug.why], ..Found::default() })
        };
        let results: Vec<_> = runners.par_iter().map(follow).collect();

        let mut loaded = FxHashSet::default();
        for ((path, ..), found) in runners.into_iter().zip(results) {
            scripts.invocations.extend(found.invocations);
            scripts.unchecked.extend(found.unchecked.into_iter().map(|why| why.at(path)));
            scripts.dotenv_files.extend(found.dotenv_files);
            loaded.extend(found.loaded);
        }
        scripts.invocations.retain(|invocation| !loaded.contains(&invocation.source));
        scripts
    }

    /// Notes what each file mentions, and returns those that have a reader.
    fn open<'s>(
        &mut self,
        root: &Path,
        sources: &'s Sources,
        paths: &'s [PathBuf],
    ) -> Vec<(&'s Path, Runner, &'s SourceFile)> {
        let (mut runners, mut seen) = (Vec::new(), FxHashSet::default());
        for path in paths {
            let runner = match FileKind::of(path) {
                FileKind::Runner(runner) if sources.resolve(path).starts_with(root) => runner,
                FileKind::Test { .. }
                | FileKind::Mock
                | FileKind::Companion
                | FileKind::Unit
                | FileKind::Includable => {
                    sources
                        .open(path)
                        .into_iter()
                        .for_each(|file| self.mentions.add_companion(file));
                    continue;
                }
                _ => continue,
            };
            let file = match sources.open(path) {
                Ok(file) => file,
                Err(ReadError::Missing | ReadError::NotAFile) => continue,
                // Without an extension it is more likely a binary than a script.
                Err(_) if runner == Runner::Program => continue,
                Err(error) => {
                    self.unchecked.push(Reason::from(error).at(&**path));
                    continue;
                }
            };
            if kind::is_dotenv(path) || kind::is_dotenv(&file.path) {
                self.dotenv_files.push(file.id);
            }
            // Many modules may link to one script, which says the same through each link.
            if seen.insert((file.id, path.file_name())) {
                self.mentions.add_runner(sources, file);
                self.mentions.copies.extend(copies::find(
                    Tracked { sources, reads: &self.reads, reader: path },
                    root,
                    file,
                ));
                let is_azure = runner == Runner::Opaque && ci::azure::is_pipeline(file);
                runners.push((&**path, if is_azure { Runner::Azure } else { runner }, file));
            }
        }
        runners
    }
}
