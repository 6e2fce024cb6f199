//! Evaluates one expression as if it stood in a module.

use std::path::Path;

use super::selection::with_callees;
use super::workspace::Loaded;
use super::{Error, Workspace, conceal, walk};
use crate::config::Settings;
use crate::eval::{Bindings, Program, Reach, Run};
use crate::inputs::{Channel, Inputs, Tie};
use crate::model::{DeclKind, Module, ModuleId, Named, Site};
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
        let root = walk::project_root(&dir, &settings.working_dir);
        self.run(|this| {
            let work = |loaded: &Loaded| evaluate(loaded, &dir, text, with_defaults);
            this.with_project(settings, &root, std::slice::from_ref(&dir), work)?
        })
    }
}

fn evaluate(loaded: &Loaded, dir: &Path, text: &str, with_defaults: bool) -> Result<Value, Error> {
    let Loaded { program, inputs, .. } = *loaded;
    let (project, sources) = (program.project, program.project.sources());
    let file = sources.add(Path::new("expression"), text.into());
    let expr = parse_expression(Text::file(file)).map_err(|it| {
        let column = file.position(it.span.start()).column;
        Error::Expression(format!("at column {column}: {}", it.problem))
    })?;
    let expr = project.documents.keep_expression(expr);
    let id = project.module_in(dir);
    if let Some(unknown) = undeclared(id.map(|it| project.module(it)), expr) {
        let name = sources.text(unknown.span);
        return Err(Error::Expression(format!("`{name}` is not declared in `{}`", dir.display())));
    }
    conceal_around(loaded, id);
    let bindings = id.map(|id| bindings(program, inputs, id, with_defaults));
    let bindings = bindings.transpose()?.unwrap_or_default();
    let run = id.map(|module| Run::whole(module, &bindings, Some(dir)));
    let (value, faults) = program.evaluate_in(run.as_ref(), expr);
    if !value.is_failed() {
        return Ok(value);
    }
    // The expression's own failure comes last, after any in the module that it builds on.
    let fault = faults.iter().rfind(|it| it.reach == Reach::Always && it.caught_by.is_none());
    Err(Error::Expression(fault.map_or("the expression fails".to_owned(), |it| {
        let code = crate::diag::wording::abridge(&sources.text(it.expr.span), 80);
        format!("`{code}` fails: {}", it.summary())
    })))
}

pub(super) fn conceal_around(loaded: &Loaded, id: Option<ModuleId>) {
    let project = loaded.program.project;
    let involved = with_callees(project, id.into_iter().collect());
    involved.into_iter().for_each(|id| conceal::secrets(project, loaded.inputs, id));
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

pub(super) fn bindings<'a>(
    program: &Program<'a>,
    inputs: &Inputs<'a>,
    id: ModuleId,
    with_defaults: bool,
) -> Result<Bindings, Error> {
    let mut bindings = Bindings::default();
    for decl in program.project.module(id).all(DeclKind::Variable) {
        let site = Site { module: id, decl: decl.id };
        // What was passed to tfsift, or else what Terraform loads by itself.
        let passed =
            inputs.of(id).filter(|it| it.is_given).find_map(|it| it.effective(decl.name()));
        let mut loaded = inputs
            .of(id)
            .filter(|it| it.tie == Tie::Sure)
            .flat_map(|it| it.assignments.iter().rev());
        let assignment = passed.or_else(|| {
            loaded.find(|it| {
                it.name == decl.name() && it.channel == Channel::File { is_automatic: true }
            })
        });
        let value = match assignment {
            Some(it) => Some(it.received_by(program, site).map_err(|_| {
                Error::Expression(format!("{} does not fit its variable", it.noun()))
            })?),
            None => {
                program.variable(site).and_then(|it| it.default.clone()).filter(|_| with_defaults)
            }
        };
        bindings.variables.extend(value.map(|value| (decl.id, value)));
    }
    Ok(bindings)
}
