//! Directories of `.tf` files that current releases are not meant to read as they are.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Module, ModuleId, Project};
use crate::language::{DeclKind, features};
use crate::source::{FileSystem, Span};
use crate::syntax::{Block, Expr, ExprKind, Part};

/// Fewer arguments of the form `"${...}"` than this make no style.
const MIN_OLD_SPELLINGS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Foreign {
    pub why: Cause,
    /// What shows it.
    pub sign: Span,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Cause {
    #[error("it requires a Terraform before {}", features::CURRENT_SYNTAX)]
    Constraint,
    #[error("it seems to be written for a Terraform before {}", features::SENSITIVE_VALUES)]
    Spelling,
    #[error("it seems to be a template for a generator")]
    Template,
}

impl Project<'_> {
    pub(super) fn find_foreignness(&self, id: ModuleId) -> Option<Foreign> {
        let module = self.module(id);
        if !self.may_have(id, features::CURRENT_SYNTAX) {
            let constraint = module.version_constraints().next().map(|constraint| constraint.span);
            return Some(Foreign {
                why: Cause::Constraint,
                sign: constraint.unwrap_or_else(|| self.start_of(&module.dir)),
            });
        }
        let template = self.markup(module).map(|sign| Foreign { why: Cause::Template, sign });
        template.or_else(|| old_spelling(module).map(|sign| Foreign { why: Cause::Spelling, sign }))
    }

    /// A syntax error at the markup of ERB, Jinja or Go templates.
    fn markup(&self, module: &Module) -> Option<Span> {
        static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"^(?:[^"]|"[^"]*")*?(?:<%.*%>|\{%.*%\}|\{\{[^=]*\}\})"#)
                .expect("the pattern is valid")
        });
        let errors = module.files.iter().flat_map(|file| &file.document.errors);
        errors.map(|error| error.span).find(|span| {
            let file = self.sources().file(span.file);
            !file.is_json() && MARKUP.is_match(file.line_text(file.line_of(span.start())))
        })
    }

    /// Whether Terraspace puts further files into the module, or its files into others.
    pub(super) fn is_in_terraspace(&self, id: ModuleId) -> bool {
        let dir = &self.folder(id).dir;
        let marks = ["app/stacks", "app/modules", "config/terraform"];
        let top = dir
            .ancestors()
            .find(|above| marks.iter().any(|mark| above.ends_with(mark)))
            .and_then(|mark| mark.ancestors().nth(2));
        top.is_some_and(|top| self.resolver.files(dir).is_file(&top.join("config/app.rb")))
    }
}

/// The first spelling that current releases refuse, in a module that is all in the old style.
fn old_spelling(module: &Module) -> Option<Span> {
    let may_be_old = module.version_constraints().next().is_none()
        || module.admits_lack_of(features::NO_COLLECTION_FUNCTIONS).is_some();
    let arguments = || module.files.iter().flat_map(|file| file.document.body.all_attributes());
    // Before 0.12, every expression stood in a string.
    let is_bare = |value: &Expr| {
        matches!(
            value.kind,
            ExprKind::Attr(..) | ExprKind::Index(..) | ExprKind::Conditional(_) | ExprKind::For(_)
        )
    };
    if !may_be_old || arguments().any(|argument| is_bare(&argument.value)) {
        return None;
    }
    let variables = module.all(DeclKind::Variable);
    let quoted_types = variables
        .clone()
        .filter_map(|variable| variable.value("type"))
        .filter(|ty| ty.as_text().is_some());
    let default_blocks =
        variables.filter_map(|variable| variable.block()?.nested("default").next());
    let calls = arguments()
        .flat_map(|argument| argument.value.descendants())
        .filter(|expr| expr.args_of("list").or(expr.args_of("map")).is_some());
    let types: Vec<_> = module
        .all(DeclKind::Variable)
        .filter_map(|variable| variable.value("type"))
        .map(|ty| ty.span)
        .collect();
    let calls = calls.filter(|call| !types.iter().any(|ty| ty.contains(call.span)));
    let refused: Vec<_> = quoted_types
        .chain(calls)
        .map(|expr| expr.span)
        .chain(default_blocks.map(Block::header))
        .collect();

    let is_wrapped = |value: &Expr| matches!(&value.kind, ExprKind::Template(parts) if matches!(**parts, [Part::Interpolation(_)]));
    let wrapped = arguments().filter(|argument| is_wrapped(&argument.value)).count();
    if wrapped >= MIN_OLD_SPELLINGS { refused.first().copied() } else { None }
}
