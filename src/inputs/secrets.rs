//! Where secrets are written in the sources of values.

use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::FxHashSet;

use super::{Assignment, Environment, Inputs, dotenv};
use crate::diag::wording::nearest;
use crate::model::Project;
use crate::source::{SourceFile, Span, values_around};

/// The values in a script that are named as credentials, and may stand beside a finding.
fn credentials(script: &SourceFile) -> impl Iterator<Item = Span> {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"\b[A-Z_]*(?:SECRET|PASSWORD|TOKEN|_KEY)[A-Z_]*(?:=|: +)("[^"\n]*"|'[^'\n]*'|\S+)"#,
        )
        .expect("the pattern is valid")
    });
    let may_have =
        ["SECRET", "PASSWORD", "TOKEN", "_KEY"].iter().any(|word| script.text.contains(word));
    let values = SETTING
        .captures_iter(if may_have { &script.text } else { "" })
        .filter_map(|setting| setting.get(1));
    values
        .filter(|value| !value.as_str().trim_start_matches('"').starts_with('$'))
        .map(|value| script.span(value.range()))
}

impl Inputs<'_> {
    /// All of the `.env` files, and whatever is meant for a secret variable of any module.
    pub fn secrets(&self, project: &Project) -> Vec<Span> {
        let dotenv_files = self.scripts.dotenv_files.iter().map(|id| self.sources.file(*id));
        let mut secrets: Vec<_> = dotenv_files.flat_map(dotenv::secrets).collect();
        if self.environments.is_empty() && self.variable_files.is_empty() {
            return secrets;
        }

        let sources: FxHashSet<_> = self.environments.iter().flat_map(Environment::files).collect();
        secrets.extend(
            sources
                .into_iter()
                .map(|id| self.sources.file(id))
                .filter(|file| !file.is_hcl())
                .flat_map(credentials),
        );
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
