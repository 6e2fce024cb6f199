//! The rules. Each asks the analysis and reports; none parses, walks, reads files or prints.

/// Registers the rule that a file defines, with its page from `rules/`.
macro_rules! rule {
    ($name:literal, $group:ident, $severity:ident, [$($hook:ident($check:expr)),+ $(,)?]) => {
        inventory::submit!($crate::rules::Rule {
            name: $name,
            group: $crate::rules::Group::$group,
            severity: $crate::diag::Severity::$severity,
            page: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/", $name, ".md")),
            hooks: &[$($crate::rules::Hook::$hook($check)),+],
        });
    };
}

mod context;
mod dispatch;
mod edit;
mod evidence;
mod rule;

mod files;
mod founding;
mod inputs;
mod names;
mod slips;
mod values;

use context::{Ctx, Reporter};
pub use context::{Finding, Options};
pub use dispatch::{Checker, watched_functions};
use rule::Hook;
pub use rule::{Group, Rule};
