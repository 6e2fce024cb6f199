//! Evaluates one expression as if it stood in a module.

use std::path::Path;

use super::load::Loaded;
use super::selection::with_callees;
use super::{Error, Workspace, walk};
use crate::analysis;
use crate::config::Settings;
use crate::diag::wording::abridge;
use crate::eval::{Bindings, Fault, FaultKind, Program, Reach, Run};
use crate::inputs::Inputs;
use crate::model::{Module, ModuleId, Named};
use crate::syntax::{Expr, Text, parse_expression};
use crate::value::Value;

impl Workspace {
    /// The value of `text` in the module in `dir`, with its variable files and, if asked, its
    /// defaults.
    pub fn evaluate(
        &mut self,
        settings: &Settings,
        dir: &Path,
        text: &str,
        with_defaults: bool,
    ) -> Result<Value, Error> {
        let dir = self.resolve(settings, dir)?;
        let root = walk::project_root(self.sources().fs(), &dir, &settings.working_dir);
        self.run(|this| {
            let work = |loaded: &Loaded| evaluate(loaded, &dir, text, with_defaults);
            this.with_project(settings, &root, std::slice::from_ref(&dir), work)?
        })
    }
}

fn evaluate(loaded: &Loaded, dir: &Path, text: &str, with_defaults: bool) -> Result<Value, Error> {
    let (project, sources) = (loaded.project, loaded.project.sources());
    let file = sources.add(Path::new("expression"), text.into());
    let expr = parse_expression(Text::file(file)).map_err(|it| {
        let column = file.position(it.span.start()).column;
        Error::Expression(format!("at column {column}: {}", it.problem))
    })?;
    let expr = project.documents.keep_expression(expr);
    let id = project.module_in(dir);
    let program = loaded.program(&with_callees(project, id.into_iter().collect()));
    if let Some(unknown) = undeclared(id.map(|it| project.module(it)), expr) {
        let name = program.quote(unknown.span);
        return Err(Error::Expression(format!("`{name}` is not declared in `{}`", dir.display())));
    }

    let bindings = id.map(|id| usual_bindings(&program, loaded.inputs, id, with_defaults));
    let bindings = bindings.transpose()?.unwrap_or_default();
    let run = id.map(|module| Run::whole(module, &bindings, Some(dir)));
    let (value, faults) = program.evaluate_in(run.as_ref(), expr);
    let is_refusal = |fault: &Fault| {
        fault.context.site.is_none()
            && fault.caught_by.is_none()
            && matches!(fault.kind, FaultKind::Objection(_))
    };
    if !value.is_failed() && !faults.iter().any(is_refusal) {
        return Ok(value);
    }
    // The expression's own failure comes last, after any in the module that it builds on.
    let fault = faults.iter().rfind(|it| it.reach == Reach::Always && it.caught_by.is_none());
    Err(Error::Expression(fault.map_or("the expression fails".to_owned(), |it| {
        let code = program.quote(it.expr.span).reworded(|text| abridge(text, 80));
        format!("`{code}` fails: {}", it.summary())
    })))
}

fn undeclared<'e>(module: Option<&Module>, expr: &'e Expr) -> Option<&'e Expr> {
    let all = expr.descendants();
    expr.free_names().into_iter().find_map(|name| {
        match all.iter().find_map(|it| Some((*it, Named::of(it).filter(|_| it.root().is(name))?))) {
            Some((read, Named::Decl(address))) => {
                module.and_then(|it| it.find(address)).is_none().then_some(read)
            }
            Some((read, Named::Builtin(root, _))) => {
                matches!(root, "each" | "count").then_some(read)
            }
            None => Some(name),
        }
    })
}

pub(super) fn usual_bindings<'a>(
    program: &Program<'a>,
    inputs: &Inputs<'a>,
    id: ModuleId,
    with_defaults: bool,
) -> Result<Bindings, Error> {
    let environment = inputs.usual(id);
    let settings = analysis::Settings::of(program, id, Some(&environment), |_| with_defaults);
    let name = |variable| program.project.module(id).decl(variable).name();
    match settings.refused().and_then(|variable| environment.effective(name(variable))) {
        Some(refused) => {
            Err(Error::Expression(format!("{} does not fit its variable", refused.noun())))
        }
        None => Ok(settings.bindings()),
    }
}
