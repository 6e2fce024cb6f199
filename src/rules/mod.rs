//! The rules. Each asks the analysis and reports; none parses, walks, reads files or prints.

/// Registers the rule that a file defines, with its page from `rules/`.
///
/// After its hooks may come the type of its `options`, and the name of its `tflint` counterpart.
macro_rules! rule {
    (
        $name:literal, $group:ident, $severity:ident, [$($hook:ident($check:expr)),+ $(,)?]
        $(, options = $options:ty)? $(, tflint = $tflint:literal)? $(,)?
    ) => {
        inventory::submit!($crate::rules::set::Builtin(|| $crate::rules::Rule {
            name: $crate::source::Name::new_static($name),
            group: $crate::rules::Group::$group,
            severity: $crate::diag::Severity::$severity,
            page: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/", $name, ".md")).into(),
            options: optional!($($crate::rules::OptionsType::of::<$options>())?),
            tflint: optional!($($tflint)?),
            hooks: vec![$($crate::rules::Hook::$hook($check)),+],
        }));
    };
}

macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

mod context;
mod dispatch;
mod finding;
mod rule;
mod selector;
mod set;

mod changes;
mod cloud;
mod collections;
mod comments;
mod conventions;
mod copies;
mod files;
mod inputs;
mod instances;
mod modules;
mod providers;
mod references;
mod settings;
mod state;
mod syntax;
mod tests;
mod values;

pub use context::{Ctx, Options, Reporter};
use context::{OptionsType, Written, edit, evidence};
pub use dispatch::Checker;
pub use evidence::origin;
pub use finding::{Finding, Occasion};
pub use rule::{Group, Hook, Rule};
pub use selector::Selector;
pub use set::{RuleSet, UnknownRule};
