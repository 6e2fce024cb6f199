//! The strings that Terraform works out at `init`, before anything is planned.

use super::{Decl, DeclId, Module};
use crate::language::DeclKind;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Part};

/// How many references one string may follow in all.
const MAX_REFERENCES: usize = 32;

impl Module<'_> {
    /// The value of `expr`, if it is put together from text, locals and constant variables.
    pub(super) fn static_text(&self, expr: &Expr) -> Option<String> {
        self.follow(expr, &mut (0..MAX_REFERENCES))
    }

    /// The first thing that the expression at `span` in `decl` reads, perhaps through locals, and that `is_late`.
    pub fn late_read(
        &self,
        decl: DeclId,
        span: Span,
        is_late: impl Fn(&Decl) -> bool,
    ) -> Option<&Decl<'_>> {
        let read = self.upstream(self.uses_within(decl, span).map(|read| read.target));
        read.into_iter()
            .map(|id| self.decl(id))
            .find(|it| it.kind() != DeclKind::Local && is_late(it))
    }

    fn follow(&self, expr: &Expr, allowance: &mut impl Iterator) -> Option<String> {
        match &expr.kind {
            ExprKind::String(text) => Some(text.to_string()),
            ExprKind::Template(parts) => parts
                .iter()
                .map(|part| match part {
                    Part::Text(text, _) => Some(text.to_string()),
                    Part::Interpolation(inner) => self.follow(inner, allowance),
                    Part::If { .. } | Part::For { .. } => None,
                })
                .collect(),
            _ => {
                allowance.next()?;
                self.follow(self.written_behind(expr)?, allowance)
            }
        }
    }

    fn written_behind<'e>(&'e self, read: &'e Expr) -> Option<&'e Expr> {
        match self.named_by(read) {
            Some(decl) if decl.kind() == DeclKind::Variable && decl.flag("const") == Some(true) => {
                decl.value("default")
            }
            Some(decl) => decl.local(),
            None => {
                let (object, name) = read.as_attr()?;
                self.written_behind(object)?.item(&name.name)
            }
        }
    }
}
