//! Names that files outside the modules mention, whether or not those files are understood.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::Inputs;
use super::copies::Copied;
use super::spelling::words;
use crate::language::DeclKind;
use crate::model::{Address, ModuleId};
use crate::source::{
    FileId, FileKind, FileSystem, Name, SourceFile, Sources, is_configuration, kind,
};
use crate::syntax::skim::Word;
use crate::value::is_identifier;

#[derive(Default)]
pub(super) struct Mentions {
    /// Each name that follows `TF_VAR_` or `-var`, or that a sample of a variable file sets.
    variables: FxHashSet<Name>,
    /// Each name that follows `local.` or `var.` in a script, as for `terraform console`.
    references: FxHashSet<Name>,
    /// Each name that follows `$TF_VAR_`.
    expanded: FxHashSet<Name>,
    /// Every word in test and terragrunt files.
    companion_words: FxHashSet<Name>,
    tests: Vec<FileId>,
    /// The scripts that run Terraform or speak of it.
    runners: Vec<FileId>,
    /// Those of them that write configuration files.
    writers: Vec<FileId>,
    has_opentofu: bool,
    has_upgrade: bool,
    pub copies: Vec<Copied>,
}

/// The first word after each of `leads`.
fn words_after<'t>(text: &'t str, leads: &'t [&str]) -> impl Iterator<Item = Name> + 't {
    let tails = leads.iter().flat_map(|lead| text.split(lead).skip(1));
    tails.filter_map(|tail| words(tail.trim_start_matches(['"', '\'', ' '])).next()).map(Name::from)
}

/// Whether a script spells out declarations, and sends some output to a configuration file.
fn writes_declarations(text: &str) -> bool {
    let is_to_module = |target: &str| {
        let path = target.split_whitespace().next().unwrap_or_default();
        is_configuration(path.trim_matches(['"', '\'']).as_ref())
    };
    ["locals {", "variable \"", "variable \\\""].iter().any(|start| text.contains(start))
        && text.split('>').skip(1).any(is_to_module)
}

impl Mentions {
    pub fn sets(&self, name: &str) -> bool {
        self.variables.contains(name)
    }

    pub fn add_companion(&mut self, file: &SourceFile) {
        self.tests.extend(
            matches!(file.kind, FileKind::Test { .. } | FileKind::Companion).then_some(file.id),
        );
        self.companion_words.extend(words(&file.text).map(Name::from));
    }

    pub fn add_runner(&mut self, sources: &Sources, file: &SourceFile) {
        let text = &file.text;
        if text.contains("TF_VAR_") || text.contains("-var") {
            self.variables.extend(words_after(text, &["TF_VAR_", "-var ", "-var="]));
            self.expanded.extend(words_after(text, &["$TF_VAR_", "${TF_VAR_", "$(TF_VAR_"]));
        }
        // Once the real file is there, its sample says nothing more.
        if kind::is_variables_sample(&file.path)
            && !sources.fs().exists(&file.path.with_extension(""))
        {
            let names = text
                .lines()
                .filter_map(|line| line.split_once('='))
                .map(|(name, _)| name.trim_end());
            self.variables.extend(names.filter(|name| is_identifier(name)).map(Name::from));
        }
        if text.contains("terraform") || text.contains("tofu") {
            self.runners.push(file.id);
            self.has_opentofu |=
                ["tofu ", "opentofu", "OpenTofu"].iter().any(|word| text.contains(word));
            self.has_upgrade |= text.contains(" -upgrade") || text.contains(" --upgrade");
            self.references.extend(words_after(text, &["local.", "var."]));
            if writes_declarations(text) {
                self.writers.push(file.id);
            }
        }
    }
}

impl Inputs<'_> {
    /// Whether some script, job or stray variable file may set the variable `name` of some module.
    pub fn mentions(&self, name: &str) -> bool {
        self.scripts.mentions.variables.contains(name) || self.untied_names.contains(name)
    }

    /// Whether a terragrunt file or a script may read `TF_VAR_name` for itself.
    pub fn may_read_from_environment(&self, name: &str) -> bool {
        let Mentions { companion_words, expanded, .. } = &self.scripts.mentions;
        companion_words.contains(&*format!("TF_VAR_{name}")) || expanded.contains(name)
    }

    /// Whether some script or job speaks of OpenTofu.
    pub fn mentions_opentofu(&self) -> bool {
        self.scripts.mentions.has_opentofu
    }

    /// Whether some script or job seems to run `init -upgrade`.
    pub fn mentions_upgrade(&self) -> bool {
        self.scripts.mentions.has_upgrade
    }

    /// Whether a variable may get a value that a test run does not show.
    pub fn may_set_for_test(&self, owner: ModuleId, name: &str) -> bool {
        let mut assignments = self.of(owner).flat_map(|environment| &environment.assignments);
        self.mentions(name)
            || assignments.any(|assignment| assignment.name == name)
            || self.has_unread_values(owner)
    }

    /// Whether some script or job writes a `.tf` file, and has `name` in its text.
    pub fn may_declare(&self, name: &str) -> bool {
        let mut writers = self.scripts.mentions.writers.iter().map(|id| self.sources.file(*id));
        writers.any(|script| words(&script.text).any(|word| word == name))
    }

    /// Whether a test of the module in `dir` reads a declaration.
    pub fn is_read_by_test(&self, dir: &Path, address: Address) -> bool {
        let mut tests = self.scripts.mentions.tests.iter().map(|id| self.sources.file(*id));
        let is_own = |test: &SourceFile| test.path.ancestors().take(3).any(|above| above == dir);
        tests.any(|test| is_own(test) && Word::new(&address.to_string()).may_be_in(test))
    }

    /// Whether anything but a module call may set the variable `name` of a module.
    pub fn may_set(&self, id: ModuleId, name: &str) -> bool {
        self.may_set_for_test(id, name) || self.scripts.mentions.companion_words.contains(name)
    }

    /// Whether a test, a script or generated code may refer to a declaration.
    pub fn may_read(&self, address: Address) -> bool {
        let Mentions { references, companion_words, .. } = &self.scripts.mentions;
        references.contains(address.name)
            || (companion_words.contains(address.name) && address.kind != DeclKind::Variable)
            || self.may_declare(address.name)
    }

    /// Whether a script or job that prepares a run in `dir` names a file, and so may write it.
    pub fn mentions_file(&self, dir: &Path, name: &str) -> bool {
        const COMMANDS: [&str; 3] = ["terraform ", "tofu ", "terragrunt "];
        let prepares = |script: &SourceFile| {
            script.path.starts_with(dir)
                || COMMANDS.iter().any(|command| script.text.contains(command))
        };
        let mut runners = self.scripts.mentions.runners.iter().map(|id| self.sources.file(*id));
        runners.any(|script| script.text.contains(name) && prepares(script))
    }
}
