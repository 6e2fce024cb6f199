//! The settings that a rule takes. Each rule declares its own type for them.

use std::any::Any;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;

use super::Reporter;
use crate::rules::Rule;
use crate::source::{FileId, Span};

/// A value of some rule's type.
pub type Options = Arc<dyn Any + Send + Sync>;

/// Gives the options that are set for a rule in a file.
pub type OptionsOf<'o> = &'o (dyn Fn(&Rule, FileId) -> Option<Options> + Sync);

pub struct OptionsType {
    pub read: fn(toml::Table) -> Result<Options, toml::de::Error>,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
}

impl OptionsType {
    pub const fn of<T: DeserializeOwned + JsonSchema + Any + Send + Sync>() -> Self {
        Self { read: |table| Ok(Arc::new(table.try_into::<T>()?)), schema: T::json_schema }
    }
}

impl Reporter<'_, '_> {
    /// The options of this rule where `span` is.
    pub fn options<T: Any + Default + Send + Sync>(&self, span: Span) -> Arc<T> {
        let set = (self.checker.options)(self.rule(), span.file);
        set.and_then(|it| it.downcast().ok()).unwrap_or_default()
    }
}
