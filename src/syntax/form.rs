//! Expressions compared as trees.

use std::hash::{Hash, Hasher};
use std::mem::{Discriminant, discriminant};

use super::{BinaryOp, Expr, ExprKind, Loop, Part, UnaryOp};

/// An expression without its place, blanks, comments and parentheses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ExprForm<'a>(Vec<Piece<'a>>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Piece<'a> {
    Expr(Discriminant<ExprKind>),
    Part(Discriminant<Part>),
    End,
    Word(&'a str),
    Number(String),
    Flag(bool),
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// It is too extreme to compare, so it equals only itself.
    Unique(super::ExprId),
}

impl Expr {
    pub fn form(&self) -> ExprForm<'_> {
        let mut form = ExprForm(Vec::new());
        form.add(self);
        form
    }

    /// Whether the two have the same [`ExprForm`].
    pub fn is_like(&self, other: &Self) -> bool {
        self.form() == other.form()
    }
}

impl<'a> ExprForm<'a> {
    /// Stands for the form once its tree is gone.
    pub fn digest(&self) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        self.hash(&mut hasher);
        hasher.finish()
    }

    fn add_all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.add(expr));
    }

    fn add(&mut self, expr: &'a Expr) {
        // A lone interpolation passes its value through.
        if let Some(inner) = expr.as_lone_interpolation() {
            return self.add(inner);
        }
        self.0.push(Piece::Expr(discriminant(&expr.kind)));
        match &expr.kind {
            ExprKind::Null | ExprKind::SplatItem => {}
            ExprKind::Bool(flag) => self.0.push(Piece::Flag(*flag)),
            ExprKind::Number(Some(number)) => self.0.push(Piece::Number(number.to_string())),
            ExprKind::Number(None) => self.0.push(Piece::Unique(expr.id())),
            ExprKind::String(word) | ExprKind::Word(word) | ExprKind::Name(word) => {
                self.0.push(Piece::Word(word));
            }
            ExprKind::Template(parts) => self.add_parts(parts),
            ExprKind::Tuple(items) => self.add_all(items),
            ExprKind::Object(items) => {
                self.add_all(items.iter().flat_map(|item| [&item.key, &item.value]));
            }
            ExprKind::Attr(base, name) => {
                self.0.push(Piece::Word(&name.name));
                self.add(base);
            }
            ExprKind::Index(first, second) | ExprKind::Splat { source: first, each: second } => {
                self.add_all([&**first, &**second]);
            }
            ExprKind::Call(call) => {
                self.0.extend([Piece::Word(call.name()), Piece::Flag(call.expands)]);
                self.add_all(&call.args);
            }
            ExprKind::Unary(op, operand) => {
                self.0.push(Piece::Unary(*op));
                self.add(operand);
            }
            ExprKind::Binary(op, operands) => {
                self.0.push(Piece::Binary(*op));
                self.add_all(&**operands);
            }
            ExprKind::Conditional(operands) => self.add_all(&**operands),
            ExprKind::For(it) => {
                self.0.extend([Piece::Flag(it.groups), Piece::Flag(it.key.is_some())]);
                self.add_head(&it.head);
                self.add_all(it.key.iter().chain([&it.value]).chain(&it.filter));
            }
        }
        self.0.push(Piece::End);
    }

    fn add_head(&mut self, head: &'a Loop) {
        self.0.extend(head.symbols().map(|symbol| Piece::Word(&symbol.name)));
        self.add(&head.collection);
    }

    fn add_parts(&mut self, parts: &'a [Part]) {
        for part in parts {
            self.0.push(Piece::Part(discriminant(part)));
            match part {
                Part::Text(text, _) => self.0.push(Piece::Word(text)),
                Part::Interpolation(expr) => self.add(expr),
                Part::If { condition, then, otherwise } => {
                    self.add(condition);
                    self.add_parts(then);
                    self.add_parts(otherwise);
                }
                Part::For { head, body } => {
                    self.add_head(head);
                    self.add_parts(body);
                }
            }
        }
        self.0.push(Piece::End);
    }
}

#[cfg(test)]
mod tests {
    use crate::source::Sources;
    use crate::syntax::{Text, parse_expression};

    #[test]
    fn layout_does_not_count_but_all_else_does() {
        let sources = Sources::default();
        let parse = |text: &str| {
            parse_expression(Text::file(sources.add("a.tf".as_ref(), text.into()))).unwrap()
        };
        for (a, b) in [
            ("f(a,b)", "f(a, b)"),
            ("(a) /* c */ + 1", "a+1.0"),
            ("[for x in y : x]", "[for x in y:x]"),
        ] {
            assert!(parse(a).is_like(&parse(b)), "{a}");
        }
        for (a, b) in [
            ("f(a, b)", "f(b, a)"),
            ("f(a)", "f(a...)"),
            ("\"a b\"", "\"ab\""),
            ("[[a], b]", "[[a, b]]"),
            ("{ a = 1 }", "{ (a) = 1 }"),
            ("\"x${a}\"", "\"${a}x\""),
        ] {
            assert!(!parse(a).is_like(&parse(b)), "{a}");
        }
    }
}
