//! What one terragrunt file says.

use std::path::{Path, PathBuf};

use super::reading::{Context, Log};
use crate::diag::Reason;
use crate::eval::Program;
use crate::source::FileKind;
use crate::syntax::{Attribute, Block, Body, Expr};
use crate::value::{Facts, Type, Value};

/// A `dependency` block. A flag that is not known is `None`.
pub(super) struct Link<'a> {
    pub block: &'a Block,
    /// That of its unit.
    pub dir: Option<PathBuf>,
    pub is_enabled: Option<bool>,
    pub skips_outputs: Option<bool>,
}

impl<'a> Link<'a> {
    pub fn reads_outputs(&self) -> bool {
        (self.is_enabled, self.skips_outputs) == (Some(true), Some(false))
    }

    /// The flag that surely keeps it from doing so.
    pub fn switch(&self) -> Option<&'a Expr> {
        match (self.is_enabled, self.skips_outputs) {
            (Some(false), _) => self.block.value("enabled"),
            (_, Some(true)) => self.block.value("skip_outputs"),
            _ => None,
        }
    }
}

pub(super) struct Config<'a> {
    pub path: PathBuf,
    pub body: &'a Body,
    /// Whether it includes a file that cannot be found or read.
    pub lacks_include: bool,
    pub includes: Vec<Config<'a>>,
    pub locals: Value,
    pub inputs: Option<(&'a Expr, Value)>,
    pub source: Option<&'a Expr>,
    /// Each value that it can have.
    pub sources: Vec<Value>,
    pub dependencies: Vec<Link<'a>>,
}

impl<'a> Config<'a> {
    pub fn read_unit(program: &Program<'a>, path: &Path, log: &Log<'a>) -> Result<Self, Reason> {
        Context::of(program, path, log).read(path)
    }

    /// The same without its inputs and dependencies.
    pub fn read_layout(program: &Program<'a>, path: &Path, log: &Log<'a>) -> Result<Self, Reason> {
        Context { wants_inputs: false, ..Context::of(program, path, log) }.read(path)
    }

    /// Whether it says which of its files are copied over its module.
    pub fn filters_copies(&self) -> bool {
        self.body.blocks_of("terraform").any(|block| {
            block.value("exclude_from_copy").or(block.value("include_in_copy")).is_some()
        })
    }

    /// The included files, then this one.
    pub fn chain(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.includes.iter().chain([self])
    }

    /// Whether it may pass values that are not in sight.
    pub fn is_open_ended(&self) -> bool {
        self.inputs.as_ref().is_some_and(|it| it.1.fields().is_none())
            || self.lacks_include
            || self.passes_more()
    }

    /// Whether it hands Terraform flags or files, which outrank its inputs.
    pub fn passes_more(&self) -> bool {
        self.body
            .blocks_of("terraform")
            .any(|it| it.nested("extra_arguments").any(passes_variables))
            || self.body.blocks_of("generate").any(|it| {
                it.value("path").and_then(Expr::as_text).is_none_or(|path| {
                    matches!(
                        FileKind::of(path.as_ref()),
                        FileKind::Variables(_) | FileKind::Configuration { is_override: true, .. }
                    )
                })
            })
    }

    /// Any strategy that is not known to be shallow counts.
    pub fn merges_deeply(&self) -> bool {
        let mut strategies =
            self.body.blocks_of("include").filter_map(|include| include.value("merge_strategy"));
        strategies.any(|strategy| !matches!(strategy.as_text(), Some("shallow" | "no_merge")))
    }

    /// What `read_terragrunt_config` and an exposed `include` give.
    pub fn exposed(&self) -> Value {
        let inputs = self
            .inputs
            .iter()
            .filter(|_| self.includes.is_empty())
            .map(|it| ("inputs".into(), it.1.clone()));
        Value::unknown(
            Type::Mapping,
            Facts {
                fields: inputs.chain([("locals".into(), self.locals.clone())]).collect(),
                ..Facts::never_null()
            },
        )
    }
}

fn passes_variables(extra: &Block) -> bool {
    let is_harmless = |it: &Attribute| match it.name() {
        "commands" => true,
        "arguments" => {
            it.value.is_literal()
                && it
                    .value
                    .descendants()
                    .iter()
                    .all(|it| !it.as_text().is_some_and(|it| it.contains("-var")))
        }
        _ => false,
    };
    !extra.body.attributes.iter().all(is_harmless)
}
