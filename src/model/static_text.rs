//! The strings that Terraform works out at `init`, before anything is planned.

use super::Module;
use crate::language::DeclKind;
use crate::syntax::{Expr, ExprKind, Part};

/// How many references one string may follow in all.
const MAX_REFERENCES: usize = 32;

impl Module<'_> {
    /// The value of `expr`, if it is put together from text, locals and constant variables.
    pub(super) fn static_text(&self, expr: &Expr) -> Option<String> {
        self.follow(expr, &mut (0..MAX_REFERENCES))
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
                let items = self.written_behind(object)?.as_object()?;
                Some(&items.iter().rfind(|item| item.key.as_text() == Some(&name.name))?.value)
            }
        }
    }
}
