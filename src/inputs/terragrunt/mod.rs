//! Terragrunt units, whose `inputs` reach Terraform as `TF_VAR_` variables.

mod config;
mod generate;

use std::path::{Path, PathBuf};

use config::{Config, Log};
pub use generate::{generated, has_other_source};
use rustc_hash::FxHashMap;

use super::tfvars::VariableFile;
use super::{Assignment, Channel, Content, Environment, Kind, Tie};
use crate::diag::{Reason, Unchecked, contain};
use crate::eval::{Fault, Program};
use crate::model::{ModuleId, ModuleSource, Origin, Project};
use crate::source::{FileKind, paths};
use crate::syntax::{Expr, ExprKind};
use crate::value::Value;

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

/// What the units of a project say.
#[derive(Default)]
pub(super) struct Units<'a> {
    /// One for each unit whose module is in the project.
    pub environments: Vec<Environment<'a>>,
    pub dependencies: Vec<Dependency<'a>>,
    pub faults: Vec<Fault<'a>>,
    pub unchecked: Vec<Unchecked>,
}

struct Unit<'p, 'a> {
    path: &'p Path,
    config: Config<'a>,
    module: Option<(ModuleId, Tie)>,
}

impl<'a> Units<'a> {
    pub fn read(program: &Program<'a>, files: &[PathBuf]) -> Self {
        let mut found = Self::default();
        let paths = files.iter().filter(|path| FileKind::of(path) == FileKind::Unit);
        let units: Vec<_> = paths.filter_map(|path| found.read_unit(program, path)).collect();
        let modules =
            units.iter().filter_map(|unit| Some((paths::parent(unit.path), unit.module?)));
        let modules: FxHashMap<_, _> = modules.collect();
        for unit in &units {
            found.dependencies.extend(dependencies(&unit.config, &modules));
            found.environments.extend(environment(program.project, unit, files));
        }
        found
    }

    fn read_unit<'p>(&mut self, program: &Program<'a>, path: &'p Path) -> Option<Unit<'p, 'a>> {
        let log = Log::default();
        let read = contain(path, || {
            let config = Config::read_unit(program, path, &log).map_err(|why| why.at(path))?;
            Ok(Unit { path, module: locate(program.project, path, &config), config })
        });
        let exceeded = log.exceeded.into_inner().into_iter();
        self.unchecked.extend(exceeded.map(|limit| Reason::from(limit).at(path)));
        self.faults.extend(log.faults.into_inner());
        read.and_then(|unit| unit).map_err(|unchecked| self.unchecked.push(unchecked)).ok()
    }
}

fn environment<'a>(
    project: &Project<'a>,
    unit: &Unit<'_, 'a>,
    files: &[PathBuf],
) -> Option<Environment<'a>> {
    let ((root, tie), dir) = (unit.module?, paths::parent(unit.path));
    let mut assignments = assignments(&unit.config);
    // Terragrunt copies the unit's own files over the module.
    if *project.folder(root).dir != *dir {
        let beside = files
            .iter()
            .filter(|path| paths::parent(path) == dir && FileKind::of(path).is_automatic());
        let copied = beside.filter_map(|path| VariableFile::read(project, path));
        assignments.extend(copied.flat_map(|file| file.assignments(true)));
    }
    Some(Environment {
        is_open_ended: unit.config.chain().any(Config::is_open_ended),
        may_be_overridden: unit.config.chain().any(Config::passes_more),
        is_deployment: true,
        ..Environment::new(root, Kind::Unit, Some(unit.path.to_owned()), assignments, tie)
    })
}

/// The module that the unit with the file `unit` runs.
fn locate(project: &Project, unit: &Path, config: &Config) -> Option<(ModuleId, Tie)> {
    let Some(sources) =
        config.chain().map(|file| &file.sources).rfind(|sources| !sources.is_empty())
    else {
        return project.module_in(paths::parent(unit)).map(|id| (id, Tie::Sure));
    };
    let mut found = sources.iter().map(|value| {
        let source = ModuleSource::parse(value.prefix());
        if !value.is_known()
            && !matches!(source, ModuleSource::Remote(remote) if remote.has_query())
        {
            return None;
        }
        let resolved = project.resolver.unit_source(unit, source)?;
        let tie = if resolved.origin == Origin::Checkout { Tie::Likely } else { Tie::Sure };
        Some((project.module_in(&resolved.dir)?, tie))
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
