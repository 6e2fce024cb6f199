//! Evaluates one expression as if it stood in a module, in each of its environments.

mod place;
mod sources;

use std::path::{Path, PathBuf};

use place::Place;
pub use sources::{Source, SourceKind};

use super::load::Loaded;
use super::selection::with_callees;
use super::{Error, Workspace, walk};
use crate::analysis;
use crate::config::Settings;
use crate::eval::{Bindings, Program};
use crate::inputs::{Environment, Inputs, Kind};
use crate::model::ModuleId;
use crate::source::{FileKind, FileSystem, Name, kind, paths};
use crate::syntax::{Text, parse_expression};
use crate::value::Value;

pub struct Query<'q> {
    pub expression: &'q str,
    /// A module or a terragrunt unit.
    pub dir: &'q Path,
    /// The address of one instance of a call, in whose module the expression stands.
    pub call: Option<&'q str>,
    pub with_defaults: bool,
}

pub struct Answer {
    /// With what a run in the directory gets by itself, or from tfsift's flags.
    pub usual: Outcome,
    /// Empty if there is no other way to run it.
    pub environments: Vec<(Name, Outcome)>,
}

pub struct Outcome {
    pub value: Result<Value, String>,
    /// One for each variable of the root that the value depends on.
    pub sources: Vec<Source>,
}

impl Workspace {
    pub fn evaluate(&mut self, settings: &Settings, query: &Query) -> Result<Answer, Error> {
        let dir = self.resolve(settings, query.dir)?;
        let root = walk::project_root(self.sources().fs(), &dir, &settings.working_dir);
        self.run(|this| {
            let work = |loaded: &Loaded| answer(loaded, &dir, query);
            this.with_project(settings, &root, std::slice::from_ref(&dir), work)?
        })
    }
}

fn answer<'a>(loaded: &Loaded<'_, 'a>, dir: &Path, query: &Query) -> Result<Answer, Error> {
    let (project, inputs) = (loaded.project, loaded.inputs);
    let file = project.sources().add(Path::new("expression"), query.expression.into());
    let expr = parse_expression(Text::file(file)).map_err(|error| {
        let column = file.position(error.span.start()).column;
        Error::Expression(format!("at column {column}: {}", error.problem))
    })?;
    let is_here =
        |path: &PathBuf| paths::parent(path) == dir && FileKind::of(path) == FileKind::Unit;
    let unit = inputs
        .environments
        .iter()
        .find(|environment| environment.source.as_ref().is_some_and(is_here));
    let root = unit.map(|unit| unit.root).or(project.module_in(dir));
    if root.is_none() && project.sources().fs().is_file(&dir.join(kind::UNIT_FILE)) {
        return Err(Error::Expression(
            "the module of this unit is not in sight; `tfsift fetch` gets a remote one".to_owned(),
        ));
    }
    let program = &loaded.program(&with_callees(project, root.into_iter().collect()));
    let place =
        Place::find(program, root, query, project.documents.keep_expression(expr), unit.is_some())
            .map_err(Error::Expression)?;
    let Some(root) = root else {
        return Ok(Answer {
            usual: Outcome { value: place.evaluate(None), sources: Vec::new() },
            environments: Vec::new(),
        });
    };

    let outcome = |environment: &Environment<'_>, bindings: Result<Bindings, String>| Outcome {
        value: bindings.and_then(|bindings| place.evaluate(Some((bindings, environment)))),
        sources: sources::of(program, environment, &place.variables(), query.with_defaults),
    };
    let has_flags = inputs.of(root).any(|environment| environment.kind == Kind::Flags);
    let is_elsewhere = *project.folder(root).dir != *dir;
    let usual =
        unit.filter(|_| is_elsewhere && !has_flags).cloned().unwrap_or_else(|| inputs.usual(root));
    let mut named: Vec<_> =
        inputs.tied_to(root).filter(|environment| environment.source.is_some()).collect();
    if has_flags
        || is_elsewhere
        || matches!(*named, [only] if matches!(only.kind, Kind::Automatic | Kind::Unit | Kind::Configured))
    {
        named.clear();
    }
    let row = |environment: &Environment<'a>| {
        (
            environment.title(&project.root).into(),
            outcome(environment, bindings(program, environment, query.with_defaults)),
        )
    };
    let mut environments: Vec<(Name, _)> = named.into_iter().map(row).collect();
    environments.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(Answer {
        usual: outcome(&usual, bindings(program, &usual, query.with_defaults)),
        environments,
    })
}

pub(super) fn usual_bindings<'a>(
    program: &Program<'a>,
    inputs: &Inputs<'a>,
    id: ModuleId,
) -> Option<Bindings> {
    bindings(program, &inputs.usual(id), true).ok()
}

fn bindings<'a>(
    program: &Program<'a>,
    environment: &Environment<'a>,
    with_defaults: bool,
) -> Result<Bindings, String> {
    // A `TF_VAR_` of some script may replace an input, but that is an environment of its own.
    let mut environment = environment.clone();
    environment
        .assignments
        .iter_mut()
        .for_each(|given| given.is_certain |= environment.kind == Kind::Unit);
    let takes_defaults = with_defaults && !environment.is_open_ended;
    let settings =
        analysis::Settings::of(program, environment.root, Some(&environment), |_| takes_defaults);
    let name = |variable| program.project.module(environment.root).decl(variable).name();
    match settings.refused().and_then(|variable| environment.effective(name(variable))) {
        Some(refused) => Err(format!("{} does not fit its variable", refused.noun())),
        None => Ok(settings.bindings()),
    }
}
