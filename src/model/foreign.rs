//! Directories of `.tf` files that current releases are not meant to read as they are.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Decl, Module, ModuleId, Named, Project, Site};
use crate::language::{DeclKind, features};
use crate::source::{FileSystem, Span};
use crate::syntax::{Attribute, Block, Expr, ExprKind};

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
        template.or_else(|| self.sign_of_age(id).map(|sign| Foreign { why: Cause::Spelling, sign }))
    }

    /// In a module that is all in the old style, what current releases refuse, or a call of an old module.
    fn sign_of_age(&self, id: ModuleId) -> Option<Span> {
        let module = self.module(id);
        let is_old = |call: &&Decl| {
            let callee = self
                .exact_callee(Site { module: id, decl: call.id })
                .and_then(|callee| self.foreignness(callee));
            matches!(callee, Some(Foreign { why: Cause::Spelling | Cause::Constraint, .. }))
        };
        if !is_in_old_style(module) {
            return None;
        }
        refused_spelling(module).or_else(|| Some(module.all(DeclKind::Module).find(is_old)?.span))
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

fn arguments<'a>(module: &Module<'a>) -> impl Iterator<Item = &'a Attribute> {
    module.files.iter().flat_map(|file| file.document.body.all_attributes())
}

/// Before 0.12, every expression stood in a string.
fn is_in_old_style(module: &Module) -> bool {
    let is_bare = |value: &Expr| {
        matches!(
            value.kind,
            ExprKind::Attr(..) | ExprKind::Index(..) | ExprKind::Conditional(_) | ExprKind::For(_)
        )
    };
    let is_wrapped = |value: &Expr| value.as_lone_interpolation().is_some();
    let may_be_old = module.version_constraints().next().is_none()
        || module.admits_lack_of(features::NO_COLLECTION_FUNCTIONS).is_some();
    may_be_old
        && !arguments(module).any(|argument| is_bare(&argument.value))
        && arguments(module).any(|argument| is_wrapped(&argument.value))
}

/// What releases before 0.12 took, and current ones refuse.
fn refused_spelling(module: &Module) -> Option<Span> {
    module.decls.iter().find_map(|decl| {
        let block = decl.block()?;
        if decl.kind() == DeclKind::Variable {
            let quoted = block.value("type").filter(|ty| ty.as_text().is_some());
            return quoted
                .map(|ty| ty.span)
                .or_else(|| block.nested("default").next().map(Block::header));
        }
        let is_refused = |expr: &&Expr| match (Named::of(expr), expr.as_attr()) {
            (Some(Named::Builtin("count", _)), _) => decl.repetition().is_none(),
            (None, Some((base, _))) => {
                module.named_by(base).is_some_and(|read| read.value("count").is_some())
            }
            _ => expr.args_of("list").or(expr.args_of("map")).is_some(),
        };
        let mut parts =
            block.body.all_attributes().flat_map(|argument| argument.value.descendants());
        block.value("lifecycle").or_else(|| parts.find(is_refused)).map(|expr| expr.span)
    })
}
