//! What is known of the expression at some place in a file.

use std::path::Path;

use super::inspect::usual_bindings;
use super::load::Loaded;
use super::selection::with_callees;
use super::{Error, Workspace, walk};
use crate::config::Settings;
use crate::eval::{Bindings, Evaluation, Evaluator, Run, argument_type};
use crate::inputs::Refusal;
use crate::model::{Decl, ModuleId, Project, Site};
use crate::source::{FileId, Span};
use crate::syntax::{Body, Expr};
use crate::value::{Marks, Type, Value};

pub struct Description {
    pub span: Span,
    /// Whatever the inputs.
    pub value: Value,
    /// With the defaults, and the variable files that Terraform loads by itself.
    pub usual_value: Option<Value>,
    /// What the provider takes, if it is the whole of an argument.
    pub takes: Option<Type>,
}

/// Something that has a value.
#[derive(Clone, Copy)]
enum Subject<'a> {
    Expr(&'a Expr),
    Decl(&'a Decl<'a>),
}

impl Workspace {
    pub fn describe(
        &mut self,
        settings: &Settings,
        path: &Path,
        offset: usize,
    ) -> Result<Option<Description>, Error> {
        let root = walk::project_root(self.sources().fs(), path, &settings.working_dir);
        self.run(|this| {
            this.with_project(settings, &root, &[path.to_owned()], |loaded| {
                describe(loaded, loaded.project.sources().find(path)?.id, offset)
            })
        })
    }
}

fn describe(loaded: &Loaded, file: FileId, offset: usize) -> Option<Description> {
    let (project, sources) = (loaded.project, loaded.project.sources());
    let (place, id) =
        (Span::new(file, offset..offset + 1), project.modules_with(file).first().copied());
    let source = Some(sources.file(file)).filter(|it| it.is_hcl() || id.is_some())?;
    let program = &loaded.program(&with_callees(project, id.into_iter().collect()));
    let evaluate = |bindings: &Bindings| {
        let working_dir = |id| Some(&*project.folder(id).dir).filter(|_| !project.is_library(id));
        id.map(|id| program.run(&Run::whole(id, bindings, working_dir(id)))).unwrap_or_default()
    };
    let open = evaluate(&Bindings::default());
    let usual =
        id.and_then(|id| usual_bindings(program, loaded.inputs, id)).map(|it| evaluate(&it));

    let declared =
        id.and_then(|id| project.module(id).decls.iter().find(|it| it.span.contains(place)));
    let written =
        around(&project.documents.parse(source).body, place).into_iter().rev().map(Subject::Expr);
    let value_in = |subject, found: &Evaluation| {
        let (span, value) = match subject {
            Subject::Decl(decl) => {
                (decl.span, found.declarations.values.get(decl.id.index())?.clone()?)
            }
            Subject::Expr(expr) => {
                let constant = || {
                    Refusal::of_constant(expr)
                        .is_none()
                        .then(|| Evaluator::new(program).evaluate(expr))
                };
                (expr.span, found.record.get(expr).cloned().or_else(constant)?)
            }
        };
        let is_secret = program.redactions.hide(span)
            || program.is_secret(&value)
            || matches!(subject, Subject::Decl(decl) if decl.is_secret());
        Some((span, if is_secret { value.marked(Marks::SECRET) } else { value }))
    };
    let mut subjects = declared.map(Subject::Decl).into_iter().chain(written);
    let (subject, (span, value)) = subjects.find_map(|it| Some((it, value_in(it, &open)?)))?;
    let takes = id.and_then(|id| taken(project, id, span));
    Some(Description {
        span,
        value,
        takes,
        usual_value: usual.and_then(|it| Some(value_in(subject, &it)?.1)),
    })
}

/// The type of the provider's argument whose value is at `span`.
fn taken(project: &Project, id: ModuleId, span: Span) -> Option<Type> {
    let (blocks, argument) =
        project.documents.parse(project.sources().file(span.file)).body.enclosing(span);
    let header = blocks.first()?.header();
    let decl = project.module(id).decls.iter().find(|decl| decl.span == header)?;
    let schema = project.schema_within(Site { module: id, decl: decl.id }, blocks)?;
    argument_type(&schema, argument.filter(|argument| argument.value.span == span)?.name())
}

/// The expressions at `place`, outermost first. A key stands for its value.
fn around<'a>(body: &'a Body, place: Span) -> Vec<&'a Expr> {
    let (_, outermost) = body.enclosing(place);
    let inner = |outer: &&'a Expr| {
        let items = outer.as_object().unwrap_or_default();
        let item = items.iter().find(|item| item.key.span.contains(place) && item.key.is_literal());
        let mut inner = item.map(|item| &item.value);
        outer.for_each_child(&mut |child, _| {
            inner = inner.or(child.span.contains(place).then_some(child));
        });
        inner
    };
    std::iter::successors(outermost.map(|attribute| &attribute.value), inner).collect()
}
