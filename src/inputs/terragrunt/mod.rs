//! Terragrunt's units: what they pass to Terraform, and what is wrong in their own files.

mod config;
mod dependencies;
mod environment;
mod functions;
mod generate;
mod location;
mod reading;

use std::path::{Path, PathBuf};

use config::Config;
pub use dependencies::{Dependency, Mock};
pub use generate::generated;
use location::Location;
use reading::Log;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tfvars::VariableFile;
use super::{Environment, Tie};
use crate::diag::{Doubt, Reason, Unchecked, contain};
use crate::eval::{Fault, FaultKind, Program, Reach};
use crate::language::Class;
use crate::model::{Cycle, ModuleId, Project, Request};
use crate::source::{FileId, FileKind, paths};
use crate::syntax::{Document, Expr};
use crate::value::Marks;

const STACK_FILE: &str = "terragrunt.stack.hcl";
/// Units in directories with such names are there to be copied.
const CATALOG_WORDS: [&str; 4] = ["units", "catalog", "template", "boilerplate"];

pub struct MissingPath<'a> {
    pub expr: &'a Expr,
    pub path: PathBuf,
    /// What should be there.
    pub what: &'static str,
    pub doubt: Option<Doubt>,
}

/// What the units of a project say.
#[derive(Default)]
pub struct Units<'a> {
    pub dirs: Vec<PathBuf>,
    /// Their own files, and those that they include.
    pub files: FxHashMap<FileId, &'a Document>,
    pub dependencies: Vec<Dependency<'a>>,
    pub unread_mocks: Vec<Mock<'a>>,
    pub faults: Vec<(Fault<'a>, Option<Doubt>)>,
    pub missing: Vec<MissingPath<'a>>,
    /// Among locals, and among units.
    pub cycles: Vec<Cycle>,
    /// The remote module of each unit's file that has one.
    pub requests: Vec<(PathBuf, Request)>,
    /// One for each unit whose module is in sight, with the variable files that it copies there.
    pub(super) environments: Vec<(Environment<'a>, Vec<VariableFile<'a>>)>,
    pub(super) unchecked: Vec<Unchecked>,
}

struct Unit<'p, 'a> {
    path: &'p Path,
    config: Config<'a>,
    location: Location,
    module: Option<(ModuleId, Tie)>,
    log: Log<'a>,
}

impl<'a> Units<'a> {
    pub(super) fn read(program: &Program<'a>, files: &[PathBuf]) -> Self {
        let (mut found, project) = (Self::default(), program.project);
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
        let stacks = files.iter().filter(|path| path.ends_with(STACK_FILE));
        let stacks: Vec<_> =
            stacks.filter_map(|path| Some(&*project.sources().open(path).ok()?.text)).collect();

        found.add_dependencies(project, &units);
        for unit in units {
            let beside = automatic.get(paths::parent(unit.path)).map_or(&[][..], Vec::as_slice);
            found.environments.extend(environment::environment(project, &unit, beside));
            found.add_source(project, &unit);
            let doubt = unit.runs_elsewhere(project, &stacks).then_some(Doubt::UnitRunsElsewhere);
            found.add_mistakes(unit, doubt);
        }
        found
    }

    fn read_unit<'p>(&mut self, program: &Program<'a>, path: &'p Path) -> Option<Unit<'p, 'a>> {
        let (log, project) = (Log::default(), program.project);
        let read = contain(path, || {
            let config = Config::read_unit(program, path, &log).map_err(|why| why.at(path))?;
            Ok((Location::of(project, path, &config), config))
        });
        let files = log.files.take().into_iter();
        let is_readable = |file: &&Document| {
            file.errors.is_empty() || !project.sources().file(file.file).is_json()
        };
        self.files.extend(files.filter(is_readable).map(|document| (document.file, document)));
        let (location, config) =
            read.and_then(|unit| unit).map_err(|unchecked| self.unchecked.push(unchecked)).ok()?;
        let module = match &location {
            Location::At(dir, tie) => project.module_in(dir).map(|id| (id, *tie)),
            _ => None,
        };
        Some(Unit { path, config, location, module, log })
    }

    fn add_source(&mut self, project: &Project, unit: &Unit<'_, 'a>) {
        let file = unit.config.chain().rfind(|file| file.source.is_some());
        let text =
            file.and_then(|file| if let [only] = &*file.sources { only.as_str() } else { None });
        let request = text.and_then(Request::of_unit);
        let dangling = text
            .filter(|_| unit.location == Location::Elsewhere)
            .and_then(|text| project.resolver.dangling_for_unit(unit.path, text));
        if let Some((expr, path)) = file.and_then(|file| file.source).zip(dangling) {
            unit.log.missing.borrow_mut().push(MissingPath {
                expr,
                path,
                what: "module",
                doubt: None,
            });
        } else if unit.module.is_none() && unit.config.chain().any(|file| file.inputs.is_some()) {
            let why = match &request {
                Some(request) => Reason::RemoteModule(Some(request.to_string())),
                None => Reason::unread("its module is not in the project"),
            };
            self.unchecked.push(why.at(unit.path));
        }
        self.requests.extend(request.map(|request| (unit.path.to_owned(), request)));
    }

    fn add_mistakes(&mut self, Unit { path, log, .. }: Unit<'_, 'a>, doubt: Option<Doubt>) {
        self.dirs.push(paths::parent(path).to_owned());
        self.unchecked.extend(log.unchecked.take().into_iter().map(|why| why.at(path)));
        self.cycles.extend(log.cycles.take());
        self.missing
            .extend(log.missing.take().into_iter().map(|missing| MissingPath { doubt, ..missing }));
        for (mut fault, stops_unit) in log.faults.take() {
            // What is secret is not known yet when units are read.
            for operand in &mut fault.operands {
                operand.value = operand.value.clone().marked(Marks::HIDDEN);
            }
            let own = match () {
                () if !stops_unit || !fails_alike(&fault) => Some(Doubt::OtherTool),
                () => (fault.reach == Reach::Maybe).then_some(Doubt::MayNeverRun),
            };
            self.faults.push((fault, own.or(doubt)));
        }
    }
}

impl Unit<'_, '_> {
    /// Whether it seems to be there for others to include, or for one of the `stacks` to copy.
    fn runs_elsewhere(&self, project: &Project, stacks: &[&str]) -> bool {
        let dir = paths::parent(self.path);
        let has_nothing_to_run = self.module.is_none()
            && !self.config.lacks_include
            && self.config.chain().all(|file| file.source.is_none());
        let inside = paths::relative(dir, &project.root);
        let reads_values = || {
            let mut names = self.config.body.all_attributes().flat_map(|it| it.value.free_names());
            names.any(|name| name.as_name() == Some("values"))
        };
        has_nothing_to_run
            || CATALOG_WORDS.iter().any(|word| inside.contains(word))
            || stacks.iter().any(|text| text.contains(&format!("/{}", paths::file_name(dir))))
            || reads_values()
    }
}

/// Terragrunt has the same language, but functions of an older Terraform, and other working directories.
fn fails_alike(fault: &Fault) -> bool {
    match &fault.kind {
        FaultKind::MissingFile(_) => ["find_in_parent_folders", "read_terragrunt_config"]
            .iter()
            .any(|name| fault.expr.args_of(name).is_some()),
        FaultKind::Call { class, .. } => *class == Class::Parameter,
        FaultKind::Attribute(_)
        | FaultKind::Index
        | FaultKind::Null(_)
        | FaultKind::Operand(_)
        | FaultKind::UnknownName
        | FaultKind::UnknownFunction
        | FaultKind::ArgumentCount(_) => fault.context.template_call.is_none(),
        _ => false,
    }
}
