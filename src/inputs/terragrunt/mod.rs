//! Terragrunt units, whose `inputs` reach Terraform as `TF_VAR_` variables.

mod config;
mod generate;

use std::path::{Path, PathBuf};

use config::Config;
pub use generate::{generated, has_other_source};
use rustc_hash::FxHashMap;

use super::tfvars::{self, VariableFile};
use super::{Assignment, Channel, Content, Environment, Inputs, Tie};
use crate::eval::Program;
use crate::model::ModuleId;
use crate::source::paths;
use crate::syntax::{Expr, ExprKind};
use crate::value::Value;

pub const UNIT_FILE: &str = "terragrunt.hcl";

/// A read of `dependency.NAME.outputs.OUTPUT`.
pub struct Dependency<'a> {
    pub expr: &'a Expr,
    pub name: &'a str,
    pub output: &'a str,
    /// The module that the dependency runs.
    pub module: ModuleId,
    pub tie: Tie,
    /// The key in `mock_outputs` that stands in for it.
    pub mock: Option<&'a Expr>,
    pub is_caught: bool,
}

/// The environment of each unit among `files` whose module is in the project.
pub(super) fn units<'a>(
    program: &Program<'a>,
    files: &[PathBuf],
    inputs: &mut Inputs<'a>,
) -> Vec<Environment<'a>> {
    let mut units = Vec::new();
    for path in files.iter().filter(|it| it.ends_with(UNIT_FILE)) {
        match Config::read_unit(program, path) {
            Ok(config) => units.push((path, locate(program, paths::parent(path), &config), config)),
            Err(reason) => inputs.notes.push((path.clone(), reason)),
        }
    }
    let modules: FxHashMap<_, _> = units
        .iter()
        .filter_map(|(path, module, _)| Some((paths::parent(path), (*module)?)))
        .collect();
    let mut environments = Vec::new();
    for (path, module, config) in &units {
        inputs.dependencies.extend(dependencies(config, &modules));
        let Some((root, tie)) = *module else { continue };
        let mut assignments = assignments(config);
        // Terragrunt copies the unit's own files over the module.
        let beside = files.iter().filter(|it| {
            it.parent() == path.parent() && tfvars::is_automatic(paths::file_name(it))
        });
        let beside = beside.filter(|_| *program.project.folder(root).dir != *paths::parent(path));
        assignments.extend(
            beside
                .filter_map(|it| VariableFile::read(program.project, it))
                .flat_map(|it| it.assignments(true)),
        );
        let is_open_ended = config.chain().any(Config::is_open_ended);
        environments.push(Environment {
            is_open_ended,
            may_be_overridden: config.chain().any(Config::passes_more),
            is_deployment: true,
            ..Environment::new(root, Some((*path).clone()), assignments, tie)
        });
    }
    environments
}

fn locate(program: &Program, unit: &Path, config: &Config) -> Option<(ModuleId, Tie)> {
    let project = program.project;
    let Some(sources) = config.chain().map(|it| &it.sources).rfind(|it| !it.is_empty()) else {
        return project.module_in(unit).map(|id| (id, Tie::Sure));
    };
    let mut found = sources.iter().map(|source| {
        let (dir, is_exact) = match source.as_str() {
            Some(path) if path.starts_with(['.', '/']) => (unit.join(path), true),
            _ if source.is_known() || source.prefix().contains('?') => {
                (project.repository.locate(source.prefix())?, false)
            }
            _ => return None,
        };
        Some((
            project.module_in(&dir.canonicalize().ok()?)?,
            if is_exact { Tie::Sure } else { Tie::Likely },
        ))
    });
    let first = found.next()??;
    found.try_fold(first, |(id, tie), other| {
        other.filter(|it| it.0 == id).map(|it| (id, tie.min(it.1)))
    })
}

/// The inputs of a unit. Those of an included file come first, and are replaced.
fn assignments<'a>(unit: &Config<'a>) -> Vec<Assignment<'a>> {
    let mut all: Vec<Assignment> = Vec::new();
    for config in unit.chain() {
        let Some((expr, inputs)) = &config.inputs else { continue };
        let objects: Vec<_> = expr
            .args_of("merge")
            .unwrap_or(std::slice::from_ref(*expr))
            .iter()
            .filter_map(Expr::as_object)
            .collect();
        let fields = inputs.fields().or(inputs.facts().map(|it| &it.fields));
        for (name, value) in fields.into_iter().flat_map(crate::value::Fields::iter) {
            let item = objects.iter().copied().flatten().rfind(|it| it.key.as_text() == Some(name));
            let is_merged = all.iter().any(|it| it.name == *name)
                && unit.merges_deeply()
                && !value.ty().is_primitive();
            let value = if is_merged { Value::some(value.ty().outline()) } else { value.clone() };
            all.retain(|it| it.name != *name);
            let spans = item
                .map_or((expr.span, value.origin().map_or(expr.span, |it| it.span)), |it| {
                    (it.key.span, it.value.span)
                });
            let channel =
                Channel::Terragrunt { is_inherited: item.is_none() || !std::ptr::eq(config, unit) };
            let content =
                Content::Value(value.clone().marked(inputs.marks()), item.map(|it| &it.value));
            all.extend((!value.is_null()).then(|| Assignment {
                content,
                ..Assignment::text(name, channel, spans, String::new())
            }));
        }
    }
    all
}

fn dependencies<'a>(
    unit: &Config<'a>,
    modules: &FxHashMap<&Path, (ModuleId, Tie)>,
) -> Vec<Dependency<'a>> {
    let mut found = Vec::new();
    for (inputs, _) in unit.chain().filter_map(|it| it.inputs.as_ref()) {
        let all = inputs.descendants();
        let guards =
            all.iter().filter(|it| it.is_catcher() || matches!(it.kind, ExprKind::Conditional(_)));
        let guards: Vec<_> = guards.map(|it| it.span).collect();
        found.extend(all.into_iter().filter_map(|expr| {
            let (outputs, output) = match &expr.kind {
                ExprKind::Index(outputs, key) => (&**outputs, key.as_text()?),
                _ => expr.as_attr().map(|(outputs, it)| (outputs, it.name.as_str()))?,
            };
            let (root, name) =
                outputs.as_attr().filter(|it| it.1.name == "outputs")?.0.as_attr()?;
            let declared = unit
                .chain()
                .flat_map(|it| &it.dependencies)
                .rfind(|it| it.0.label(0) == Some(&name.name));
            let (block, dir) = declared.filter(|it| {
                root.as_name() == Some("dependency")
                    && it.0.value("skip_outputs").or(it.0.value("enabled")).is_none()
            })?;
            let &(module, tie) = modules.get(dir.as_deref()?)?;
            let mocks = block.value("mock_outputs").and_then(Expr::as_object).unwrap_or_default();
            let mock = mocks.iter().map(|it| &it.key).find(|it| it.as_text() == Some(output));
            let is_caught = guards.iter().any(|it| it.contains(expr.span));
            Some(Dependency { expr, name: &name.name, output, module, tie, mock, is_caught })
        }));
    }
    found
}
