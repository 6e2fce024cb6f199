//! A team's own rules, written in HCL.

mod definition;
mod judge;
mod reading;
mod subject;

use std::sync::Arc;

pub use definition::{Definition, Example};
pub use reading::read;

use crate::rules::{Group, Hook, Rule};

/// What the name of each starts with.
pub const PREFIX: &str = "custom/";

/// One rule for all `definitions` of a name, of which each configuration may have its own.
pub fn rule(definitions: &[Arc<Definition>]) -> Rule {
    let hooks = definitions.iter().flat_map(|definition| {
        let (for_instances, for_declarations) = (Arc::clone(definition), Arc::clone(definition));
        [
            Hook::Instance(Box::new(move |cx, instance| {
                judge::instance(cx, &for_instances, instance);
            })),
            Hook::Declarations(Box::new(move |cx| judge::declarations(cx, &for_declarations))),
        ]
    });
    Rule {
        name: definitions[0].name.clone(),
        group: Group::Custom,
        severity: definitions[0].severity,
        page: definitions[0].page.clone().into(),
        options: None,
        tflint: None,
        hooks: hooks.collect(),
    }
}
