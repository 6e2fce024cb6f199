//! Terragrunt units, whose `inputs` reach Terraform as `TF_VAR_` variables.

mod config;
mod generate;
mod location;

use std::path::{Path, PathBuf};

use config::{Config, Log};
pub use generate::generated;
use location::Location;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tfvars::VariableFile;
use super::{Assignment, Channel, Content, Environment, Kind, Tie};
use crate::diag::{Reason, Unchecked, contain};
use crate::eval::{Fault, Program};
use crate::model::{ModuleId, Project};
use crate::source::{FileKind, paths};
use crate::syntax::{Document, Expr, ExprKind};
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
    /// One for each unit whose module is in the project, with the variable files that it copies there.
    pub environments: Vec<(Environment<'a>, Vec<VariableFile<'a>>)>,
    pub broken: Vec<&'a Document>,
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
        let mut units: Vec<_> = paths.filter_map(|path| found.read_unit(program, path)).collect();
        // A file that others include is not run by itself, whatever its name.
        let included: FxHashSet<_> = units
            .iter()
            .flat_map(|unit| unit.config.chain().rev().skip(1))
            .map(|file| file.path.clone())
            .collect();
        units.retain(|unit| !included.contains(unit.path));
        let mut automatic = FxHashMap::<_, Vec<_>>::default();
        for path in files.iter().filter(|path| FileKind::of(path).is_automatic()) {
            automatic.entry(paths::parent(path)).or_default().push(&**path);
        }
        let modules =
            units.iter().filter_map(|unit| Some((paths::parent(unit.path), unit.module?)));
        let modules: FxHashMap<_, _> = modules.collect();
        for unit in &units {
            found.dependencies.extend(dependencies(&unit.config, &modules));
            let beside = automatic.get(paths::parent(unit.path)).map_or(&[][..], Vec::as_slice);
            found.environments.extend(environment(program.project, unit, beside));
            if unit.module.is_none() && unit.config.chain().any(|file| file.inputs.is_some()) {
                found
                    .unchecked
                    .push(Reason::unread("its module is not in the project").at(unit.path));
            }
        }
        found
    }

    fn read_unit<'p>(&mut self, program: &Program<'a>, path: &'p Path) -> Option<Unit<'p, 'a>> {
        let (log, project) = (Log::default(), program.project);
        let read = contain(path, || {
            let file = project.sources().open(path).ok().filter(|file| !file.is_json());
            self.broken.extend(
                file.map(|file| project.documents.parse(file))
                    .filter(|document| !document.errors.is_empty()),
            );
            let config = Config::read_unit(program, path, &log).map_err(|why| why.at(path))?;
            let module = match Location::of(project, path, &config) {
                Location::At(dir, tie) => project.module_in(&dir).map(|id| (id, tie)),
                _ => None,
            };
            Ok(Unit { path, config, module })
        });
        self.unchecked.extend(log.unchecked.into_inner().into_iter().map(|why| why.at(path)));
        self.faults.extend(log.faults.into_inner());
        read.and_then(|unit| unit).map_err(|unchecked| self.unchecked.push(unchecked)).ok()
    }
}

/// `beside` are the variable files in the unit's directory that Terraform would load by itself.
fn environment<'a>(
    project: &Project<'a>,
    unit: &Unit<'_, 'a>,
    beside: &[&Path],
) -> Option<(Environment<'a>, Vec<VariableFile<'a>>)> {
    let ((root, tie), config) = (unit.module?, &unit.config);
    // Terragrunt copies the unit's own files over the module, but for hidden ones.
    let is_in_place = *project.folder(root).dir == *paths::parent(unit.path);
    let is_unsure =
        !is_in_place && !beside.is_empty() && config.chain().any(Config::filters_copies);
    let copied = beside
        .iter()
        .filter(|path| !is_in_place && !is_unsure && !paths::file_name(path).starts_with('.'));
    let environment = Environment {
        is_open_ended: is_unsure || config.chain().any(Config::is_open_ended),
        may_be_overridden: is_unsure || config.chain().any(Config::passes_more),
        is_deployment: true,
        ..Environment::new(root, Kind::Unit, Some(unit.path.to_owned()), assignments(config), tie)
    };
    Some((environment, copied.filter_map(|path| VariableFile::read(project, path)).collect()))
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
            let is_merged = (unit.lacks_include || all.iter().any(|earlier| earlier.name == *name))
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
