//! What a rule can ask about the tool that runs a module.

use super::Ctx;
use crate::diag::Doubt;
use crate::language::{Dialect, Since};
use crate::rules::Finding;

impl Ctx<'_, '_> {
    /// Whether code may count on `feature`. One that only OpenTofu has takes a sign of that tool, as
    /// it is otherwise more likely a slip.
    pub fn may_use(&self, feature: Since) -> bool {
        let shows_opentofu = || {
            self.module.dialect.is_some()
                || self.inputs.mentions_opentofu()
                || self.project.shows_opentofu(self.id)
        };
        self.module.may_have(feature)
            && (self.module.may_have_in(feature, Dialect::Terraform) || shows_opentofu())
    }

    /// Completes a finding on code that needs `feature`, though it may not count on that.
    pub fn explain_lack(&self, finding: &mut Finding, feature: Since) {
        if self.module.may_have(feature) {
            finding.doubt([Doubt::OtherDialect]).qualify("in Terraform");
        } else if feature.first(self.module.dialect).is_some() {
            finding.label(
                self.module.admits_lack_of(feature).map(|it| it.span),
                "this admits only releases that refuse it",
            );
        }
    }

    /// For what only Terraform refuses.
    pub fn doubt_of_opentofu(&self) -> Option<Doubt> {
        (self.module.dialect == Some(Dialect::OpenTofu)).then_some(Doubt::OtherDialect)
    }
}
