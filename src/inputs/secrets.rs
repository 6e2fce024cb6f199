//! Where secrets are written in the sources of values.

use rustc_hash::FxHashSet;

use super::{Assignment, Inputs, dotenv};
use crate::diag::wording::nearest;
use crate::model::Project;
use crate::source::{Span, values_around};

impl Inputs<'_> {
    /// All of the `.env` files, and whatever is meant for a secret variable of any module.
    pub fn secrets(&self, project: &Project) -> Vec<Span> {
        let dotenv_files = self.scripts.dotenv_files.iter().map(|id| self.sources.file(*id));
        let mut secrets: Vec<_> = dotenv_files.flat_map(dotenv::secrets).collect();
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
