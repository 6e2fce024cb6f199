//! The rules. Each asks the analysis and reports; none parses, walks, reads files or prints.

/// Registers the rule that a file defines, with its page from `rules/`.
///
/// After its hooks may come the type of its `options`, and the name of its `tflint` counterpart.
macro_rules! rule {
    (
        $name:literal, $group:ident, $severity:ident, [$($hook:ident($check:expr)),+ $(,)?]
        $(, options = $options:ty)? $(, tflint = $tflint:literal)? $(,)?
    ) => {
        inventory::submit!($crate::rules::Rule {
            name: $name,
            group: $crate::rules::Group::$group,
            severity: $crate::diag::Severity::$severity,
            page: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/", $name, ".md")),
            options: optional!($($crate::rules::OptionsType::of::<$options>())?),
            tflint: optional!($($tflint)?),
            hooks: &[$($crate::rules::Hook::$hook($check)),+],
        });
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
mod edit;
mod evidence;
mod options;
mod rule;
mod selector;
mod vet;

mod comments;
mod files;
mod founding;
mod hygiene;
mod inputs;
mod names;
mod slips;
mod style;
mod values;

pub use context::Finding;
use context::{Ctx, Reporter};
pub use dispatch::{Checker, watched_functions};
pub use options::Options;
use options::{OptionsOf, OptionsType};
use rule::Hook;
pub use rule::{Group, Rule};
pub use selector::{Selector, UnknownRule};

// Lets the engine's tests bring about a panic.
#[cfg(test)]
inventory::submit!(Rule {
    name: "panics",
    group: Group::Correctness,
    severity: crate::diag::Severity::Error,
    page: "",
    options: None,
    tflint: None,
    hooks: &[Hook::Module(|cx| assert!(!cx.module.has_resource_type("tfsift_panic")))],
});
