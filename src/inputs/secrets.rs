//! Where secrets are written in the sources of values.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::FxHashSet;

use super::{Assignment, Environment, Inputs, dotenv};
use crate::diag::wording::nearest;
use crate::model::Project;
use crate::source::{SourceFile, Span, values_around};

/// The values in a script that are named as credentials, and may stand beside a finding.
fn credentials(script: &SourceFile) -> impl Iterator<Item = Span> {
    const WORDS: [&str; 4] = ["SECRET", "PASSWORD", "TOKEN", "_KEY"];
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        let word = WORDS.join("|");
        Regex::new(&format!(r#"(?:{word})[A-Z0-9_]*(?:=|: +)("[^"\n]*"|'[^'\n]*'|\S+)"#))
            .expect("the pattern is valid")
    });
    // The pattern is slow, so it is tried only on the lines that have one of its words.
    let lines: BTreeSet<_> = WORDS
        .into_iter()
        .flat_map(|word| memchr::memmem::find_iter(script.text.as_bytes(), word))
        .map(|at| script.line_of(at))
        .collect();
    lines.into_iter().flat_map(move |line| {
        let (start, text) = (script.lines(line..line + 1).start, script.line_text(line));
        let values = SETTING.captures_iter(text).filter_map(|setting| setting.get(1));
        values
            .filter(|value| !value.as_str().trim_start_matches('"').starts_with('$'))
            .map(move |value| script.span(start + value.start()..start + value.end()))
    })
}

impl Inputs<'_> {
    /// All of the `.env` files, and whatever is meant for a secret variable of any module.
    pub fn secrets(&self, project: &Project) -> Vec<Span> {
        let dotenv_files = self.scripts.dotenv_files.iter().map(|id| self.sources.file(*id));
        let mut secrets: Vec<_> = dotenv_files.flat_map(dotenv::secrets).collect();
        let lines = self.commands.iter().map(|command| command.line);
        let run = lines.flat_map(|line| line.course.regions.iter().chain([&line.span]));
        let given = self.environments.iter().flat_map(Environment::files);
        let sources: FxHashSet<_> = given.chain(run.map(|span| span.file)).collect();
        secrets.extend(
            sources
                .into_iter()
                .map(|id| self.sources.file(id))
                .filter(|file| !file.is_hcl())
                .flat_map(credentials),
        );
        if self.environments.is_empty() && self.variable_files.is_empty() {
            return secrets;
        }
        let names = project.secret_names();
        let mut seen = FxHashSet::default();
        for assignment in self.environments.iter().flat_map(|environment| &environment.assignments)
        {
            let is_new = seen.insert((&assignment.name, assignment.value_span, &assignment.parts));
            if is_new && self.is_meant_for(project, assignment, &names) {
                secrets.extend(assignment.places());
            }
        }
        for document in &self.variable_files {
            let attributes = document.body.attributes.iter();
            let named = attributes.filter(|attribute| names.contains(attribute.name()));
            secrets.extend(named.map(|attribute| attribute.value.span));
            // What does not parse cannot be told apart, so it may be any of the secrets.
            let text = &self.sources.file(document.file).text;
            if !document.errors.is_empty() && names.iter().any(|name| text.contains(name)) {
                secrets.extend(
                    document.errors.iter().map(|error| values_around(self.sources, error.span)),
                );
            }
        }
        secrets
    }

    /// A misspelt name still holds the secret.
    fn is_meant_for(
        &self,
        project: &Project,
        assignment: &Assignment,
        names: &FxHashSet<&str>,
    ) -> bool {
        let written = assignment.name.as_str();
        let is_meant =
            |name: &&str| name.eq_ignore_ascii_case(written) || nearest(written, [*name]).is_some();
        let is_declared = || {
            let mut roots = self.environments.iter().map(|environment| environment.root);
            roots.any(|root| project.variable(root, written).is_some())
        };
        names.contains(written) || (names.iter().any(is_meant) && !is_declared())
    }
}
