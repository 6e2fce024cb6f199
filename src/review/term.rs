//! Expressions, reduced to the words and references in them.

use super::address::Label;
use super::digest;
use crate::language::DeclKind;
use crate::model::{Address, Decl, Named};
use crate::source::Name;
use crate::syntax::{Expr, ExprKind, Part};

#[derive(Clone, Debug)]
pub(super) enum Token {
    /// A constant, or the text of a template.
    Literal(u64),
    /// The name of an attribute or a function.
    Word(u64),
    /// `each` or `count`.
    Iteration,
    Block(Label),
    /// A call, with the output that is read.
    Output(Label, Name),
    Variable(Name),
    /// A local or a data source, by its address.
    Local(Name),
}

/// Their order does not count.
#[derive(Clone, Debug, Default)]
pub(super) struct Term(pub Vec<Token>);

impl Token {
    pub fn word(text: &str) -> Self {
        Self::Word(digest::of_text(text))
    }

    pub fn naming(address: Address) -> Self {
        match (Label::of(address), address.kind) {
            (Some(label), _) => Self::Block(label),
            (_, DeclKind::Variable) => Self::Variable(address.name.into()),
            (_, DeclKind::Local | DeclKind::Data) => Self::Local(address.to_string().into()),
            _ => Self::word(&address.to_string()),
        }
    }
}

impl Term {
    pub fn of(expr: &Expr) -> Self {
        let mut term = Self::default();
        term.add(expr);
        term
    }

    /// What a local or a data source is made of.
    pub fn defining(decl: &Decl) -> Self {
        let mut term =
            Self(decl.block().map(|_| Token::word(decl.address.type_name)).into_iter().collect());
        let arguments = decl.block().into_iter().flat_map(|block| block.body.all_attributes());
        let own = arguments.filter(|it| it.name() != "count").map(|it| &it.value);
        decl.local().into_iter().chain(own).for_each(|expr| term.add(expr));
        term
    }

    pub fn add(&mut self, expr: &Expr) {
        match Named::of(expr) {
            Some(Named::Decl(address)) => return self.0.push(Token::naming(address)),
            Some(Named::Builtin("each" | "count", _)) => return self.0.push(Token::Iteration),
            Some(Named::Builtin(_, member)) => return self.0.push(Token::word(member)),
            None => {}
        }
        let mut add_literal = |text: &str| self.0.push(Token::Literal(digest::of_text(text)));
        match &expr.kind {
            ExprKind::Bool(flag) => add_literal(&flag.to_string()),
            ExprKind::Number(Some(number)) => add_literal(&number.to_string()),
            ExprKind::String(text) | ExprKind::Word(text) => add_literal(text),
            ExprKind::Template(parts) => {
                for part in parts {
                    if let Part::Text(text, _) = part {
                        add_literal(text);
                    }
                }
            }
            ExprKind::Call(call) => self.0.push(Token::word(call.name())),
            // `[0]` comes and goes with `count`.
            ExprKind::Index(base, key) if key.is_zero() => return self.add(base),
            ExprKind::Attr(base, member) => {
                let start = self.0.len();
                self.add(base);
                return match &self.0[start..] {
                    [Token::Block(call), ..] if call.is_call() => {
                        self.0[start] = Token::Output(call.clone(), member.name.clone());
                    }
                    _ => self.0.push(Token::word(&member.name)),
                };
            }
            _ => {}
        }
        expr.for_each_child(&mut |child, _| self.add(child));
    }
}
