//! What is known of the expression at some place in a file.

use std::path::Path;

use super::inspect::{bindings, conceal_around};
use super::workspace::Loaded;
use super::{Error, Workspace, walk};
use crate::config::Settings;
use crate::eval::{Bindings, Evaluation, Evaluator, Run};
use crate::inputs::Refusal;
use crate::model::Decl;
use crate::source::{FileId, Span};
use crate::syntax::{Body, Expr};
use crate::value::{Marks, Value};

pub struct Description {
    pub span: Span,
    /// Whatever the inputs.
    pub value: Value,
    /// With the defaults, and the variable files that Terraform loads by itself.
    pub usual_value: Option<Value>,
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
        let root = walk::project_root(path, &settings.working_dir);
        self.run(|this| {
            this.with_project(settings, &root, &[path.to_owned()], |loaded| {
                describe(loaded, loaded.program.project.sources().find(path)?.id, offset)
            })
        })
    }
}

fn describe(loaded: &Loaded, file: FileId, offset: usize) -> Option<Description> {
    let Loaded { program, inputs, .. } = *loaded;
    let (project, sources) = (program.project, program.project.sources());
    let (place, id) =
        (Span::new(file, offset..offset + 1), project.modules_with(file).first().copied());
    let source = Some(sources.file(file)).filter(|it| it.is_hcl() || id.is_some())?;
    conceal_around(loaded, id);
    let evaluate = |bindings: &Bindings| {
        let working_dir = |id| Some(&*project.folder(id).dir).filter(|_| !project.is_library(id));
        id.map(|id| program.run(&Run::whole(id, bindings, working_dir(id)))).unwrap_or_default()
    };
    let open = evaluate(&Bindings::default());
    let usual = id.and_then(|id| bindings(program, inputs, id, true).ok()).map(|it| evaluate(&it));

    let declared =
        id.and_then(|id| project.module(id).decls.iter().find(|it| it.span.contains(place)));
    let written =
        around(&project.documents.parse(source).body, place).into_iter().rev().map(Subject::Expr);
    let value_in = |subject, found: &Evaluation| {
        let (span, value) = match subject {
            Subject::Decl(decl) => (decl.span, found.values.get(decl.id.index())?.clone()?),
            Subject::Expr(expr) => {
                let constant = || {
                    Refusal::of_constant(expr)
                        .is_none()
                        .then(|| Evaluator::new(program).evaluate(expr))
                };
                (expr.span, found.record.get(expr).cloned().or_else(constant)?)
            }
        };
        let is_secret = sources.is_concealed(span)
            || value.origin().is_some_and(|it| sources.is_concealed(it.span))
            || matches!(subject, Subject::Decl(decl) if decl.is_secret());
        Some((span, if is_secret { value.marked(Marks::SECRET) } else { value }))
    };
    let mut subjects = declared.map(Subject::Decl).into_iter().chain(written);
    let (subject, (span, value)) = subjects.find_map(|it| Some((it, value_in(it, &open)?)))?;
    Some(Description {
        span,
        value,
        usual_value: usual.and_then(|it| Some(value_in(subject, &it)?.1)),
    })
}

/// The expressions at `place`, outermost first. A key stands for its value.
fn around(mut body: &Body, place: Span) -> Vec<&Expr> {
    while let Some(block) = body.blocks.iter().find(|it| it.span.contains(place)) {
        body = &block.body;
    }
    let outermost = body.attributes.iter().find(|it| it.span().contains(place));
    std::iter::successors(outermost.map(|it| &it.value), |outer| {
        let item =
            outer.as_object().and_then(|items| items.iter().find(|it| it.key.span.contains(place)));
        let mut inner = item.filter(|it| it.key.is_literal()).map(|it| &it.value);
        outer.for_each_child(&mut |child, _| {
            inner = inner.or(child.span.contains(place).then_some(child));
        });
        inner
    })
    .collect()
}
