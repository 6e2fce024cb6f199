//! Evaluates one expression as if it stood in a module.

use std::path::Path;

use super::{Error, on_workers, resolve, walk, with_project};
use crate::config::Settings;
use crate::eval::{Bindings, Program, Reach, Run};
use crate::inputs::{Channel, Inputs, Tie};
use crate::model::{DeclKind, Module, ModuleId, Named, Site};
use crate::syntax::{Documents, Expr, Text, parse_expression};
use crate::value::Value;

/// The value of `text` in the module in `dir`, with its variable files and, if asked, its defaults.
pub fn inspect(
    documents: &Documents,
    settings: &Settings,
    dir: &Path,
    text: &str,
    with_defaults: bool,
) -> Result<Value, Error> {
    let dir = resolve(settings, dir)?;
    let file = documents.sources.add(Path::new("expression"), text.into());
    on_workers(|| {
        let parsed = parse_expression(Text::file(file));
        let expr = parsed.map_err(|it| {
            Error::Expression(format!(
                "at column {}: {}",
                file.position(it.span.start()).column,
                it.problem
            ))
        })?;
        with_project(
            documents,
            settings,
            &walk::project_root(&dir, &settings.working_dir),
            std::slice::from_ref(&dir),
            |program, inputs, _| {
                let expr = program.project.documents.keep_expression(expr);
                let id = program.project.module_in(&dir);
                if let Some(unknown) = undeclared(id.map(|it| program.project.module(it)), expr) {
                    return Err(Error::Expression(format!(
                        "`{}` is not declared in `{}`",
                        documents.sources.text(unknown.span),
                        dir.display()
                    )));
                }
                let bindings = id
                    .map(|id| bindings(program, inputs, id, with_defaults))
                    .transpose()?
                    .unwrap_or_default();
                let run = id.map(|module| Run {
                    module,
                    bindings: &bindings,
                    working_dir: Some(&dir),
                    baseline: None,
                    only: None,
                    enters_calls: true,
                });
                let (value, faults) = program.evaluate_in(run.as_ref(), expr);
                if !value.is_failed() {
                    return Ok(value);
                }
                // The expression's own failure comes last, after any in the module that it builds on.
                let fault =
                    faults.iter().rfind(|it| it.reach == Reach::Always && it.caught_by.is_none());
                Err(Error::Expression(fault.map_or("the expression fails".to_owned(), |it| {
                    format!(
                        "`{}` fails: {}",
                        crate::diag::wording::abridge(&documents.sources.text(it.expr.span), 80),
                        it.summary()
                    )
                })))
            },
        )?
    })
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

fn bindings<'a>(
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
