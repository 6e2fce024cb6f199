//! From hcl-edit's tree of the rewritten text to tfsift's tree of the original.

use std::ops::Range;

use hcl_edit::expr::{self as hcl, BinaryOperator, Expression, TraversalOperator, UnaryOperator};
use hcl_edit::structure::{self, Structure};
use hcl_edit::{Decorated, Span as Spanned};

use super::error::Failure;
use super::template::unescape;
use super::{
    Attribute, BinaryOp, Block, Body, Call, Expr, ExprKind, For, Ident, Item, Loop, Problem, Text,
    UnaryOp,
};
use crate::limits::Limit;
use crate::source::Span;
use crate::value::Number;

pub(super) type Lowered<T> = Result<T, Failure>;

pub(super) struct Lowering<'t> {
    pub text: Text<'t>,
    /// Where the piece that hcl-edit was given starts.
    offset: usize,
}

impl<'t> Lowering<'t> {
    pub fn new(text: Text<'t>, offset: usize) -> Self {
        Self { text, offset }
    }

    pub fn range(&self, node: &impl Spanned) -> Range<usize> {
        let range = node.span().unwrap_or_default();
        self.offset + range.start..self.offset + range.end
    }

    pub fn slice(&self, range: Range<usize>) -> &'t str {
        self.text.content.get(range).unwrap_or_default()
    }

    fn span(&self, node: &impl Spanned) -> Span {
        self.text.span(self.range(node))
    }

    /// The name of `length` bytes that ends where `range` does.
    fn name_ending(&self, range: &Range<usize>, length: usize) -> Ident {
        let range = range.end.saturating_sub(length)..range.end;
        Ident { name: self.slice(range.clone()).into(), span: self.text.span(range) }
    }

    fn ident(&self, ident: &Decorated<hcl_edit::Ident>) -> Ident {
        self.name_ending(&self.range(ident), ident.len())
    }

    /// Adds the items of `body` to `target`, all or none.
    pub fn top_level(&self, body: &structure::Body, target: &mut Body) -> Lowered<()> {
        let mut lowered = self.body(body)?;
        target.attributes.append(&mut lowered.attributes);
        target.blocks.append(&mut lowered.blocks);
        Ok(())
    }

    fn body(&self, body: &structure::Body) -> Lowered<Body> {
        let mut lowered = Body::default();
        for structure in body {
            match structure {
                Structure::Attribute(it) => {
                    lowered.attributes.push(Attribute {
                        key: self.ident(&it.key),
                        value: self.expression(&it.value)?,
                    });
                }
                Structure::Block(block) => lowered.blocks.push(self.block(block)?),
            }
        }
        lowered.attributes.shrink_to_fit();
        lowered.blocks.shrink_to_fit();
        Ok(lowered)
    }

    fn block(&self, block: &structure::Block) -> Lowered<Block> {
        let label = |label| {
            let written = self.slice(self.range(label));
            let unquoted = written.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
            Ident {
                name: unescape(unquoted.unwrap_or(written), true).into(),
                span: self.span(label),
            }
        };
        Ok(Block {
            kind: self.ident(&block.ident),
            labels: block.labels.iter().map(label).collect(),
            body: self.body(&block.body)?,
            span: self.span(block),
            broken: None,
        })
    }

    pub fn expression(&self, expr: &Expression) -> Lowered<Expr> {
        let range = self.range(expr);
        let written = self.slice(range.clone());
        let kind = match expr {
            Expression::Parenthesis(it) => return self.expression(it.inner()),
            Expression::Traversal(it) => {
                // Each step is a level of the tree, which later layers recurse over.
                if let Err(limit) = Limit::Traversal.admit(it.operators.len()) {
                    return Err((range, Problem::Limit(limit)));
                }
                return self.steps(self.expression(&it.expr)?, range.start, &it.operators);
            }
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(it) => ExprKind::Bool(*it.value()),
            Expression::Number(_) => match written.strip_prefix('-') {
                Some(digits) => {
                    let digits = digits.rsplit([' ', '\t', '\n', '/']).next().unwrap_or(digits);
                    let span = self.text.span(range.end - digits.len()..range.end);
                    ExprKind::Unary(UnaryOp::Negate, Box::new(Expr { span, kind: number(digits) }))
                }
                None => number(written),
            },
            Expression::String(_) => self.plain_string(range.clone()),
            Expression::StringTemplate(it) => self.string_template(it, range.clone())?,
            Expression::Array(items) if written.starts_with('{') => self.object(items)?,
            Expression::Array(items) => ExprKind::Tuple(self.expressions(items.iter())?),
            Expression::Variable(_) => ExprKind::Name(written.into()),
            Expression::FuncCall(call) => self.call(call)?,
            Expression::UnaryOp(it) => {
                let is_not = *it.operator.value() == UnaryOperator::Not;
                ExprKind::Unary(
                    if is_not { UnaryOp::Not } else { UnaryOp::Negate },
                    Box::new(self.expression(&it.expr)?),
                )
            }
            Expression::BinaryOp(it) => {
                let operands = [self.expression(&it.lhs_expr)?, self.expression(&it.rhs_expr)?];
                ExprKind::Binary(binary_op(*it.operator.value()), Box::new(operands))
            }
            Expression::Conditional(it) => ExprKind::Conditional(Box::new([
                self.expression(&it.cond_expr)?,
                self.expression(&it.true_expr)?,
                self.expression(&it.false_expr)?,
            ])),
            Expression::ForExpr(it) => self.comprehension(it)?,
            // The pre-pass leaves none of these.
            Expression::Object(_) | Expression::HeredocTemplate(_) => {
                return Err((range, Problem::Expected("an expression")));
            }
        };
        Ok(Expr { span: self.text.span(range), kind })
    }

    fn expressions<'e>(&self, all: impl Iterator<Item = &'e Expression>) -> Lowered<Box<[Expr]>> {
        all.map(|expr| self.expression(expr)).collect()
    }

    /// Whether Terraform takes the step for a part of a plain reference.
    fn is_static(&self, step: &TraversalOperator) -> bool {
        match step {
            TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_) => true,
            TraversalOperator::Index(key) => {
                matches!(key, Expression::String(_) | Expression::Bool(_) | Expression::Number(_))
                    && !self.slice(self.range(key)).starts_with(['-', '<'])
            }
            _ => false,
        }
    }

    fn object(&self, keys_and_values: &hcl::Array) -> Lowered<ExprKind> {
        let mut items = Vec::with_capacity(keys_and_values.len() / 2);
        let mut rest = keys_and_values.iter();
        while let (Some(key), Some(value)) = (rest.next(), rest.next()) {
            let is_ambiguous = matches!(key, Expression::Traversal(path) if path.expr.is_variable()
                && path.operators.iter().all(|it| self.is_static(it.value())));
            let key = match key {
                Expression::Variable(_) | Expression::Null(_) | Expression::Bool(_) => Expr {
                    span: self.span(key),
                    kind: ExprKind::Word(self.slice(self.range(key)).into()),
                },
                _ => self.expression(key)?,
            };
            items.push(Item { key, is_ambiguous, value: self.expression(value)? });
        }
        Ok(ExprKind::Object(items.into()))
    }

    fn call(&self, call: &hcl::FuncCall) -> Lowered<ExprKind> {
        let mut function = self.ident(&call.name.name);
        for part in call.name.namespace.iter().rev().map(|part| self.ident(part)) {
            function = Ident {
                name: format!("{}::{}", part.name, function.name).into(),
                span: part.span.to(function.span),
            };
        }
        let args = self.expressions(call.args.iter())?;
        Ok(ExprKind::Call(Box::new(Call { function, args, expands: call.args.expand_final() })))
    }

    pub fn loop_head(
        &self,
        key: Option<&Decorated<hcl_edit::Ident>>,
        value: &Decorated<hcl_edit::Ident>,
        collection: &Expression,
    ) -> Lowered<Loop> {
        Ok(Loop {
            key: key.map(|key| self.ident(key)),
            value: self.ident(value),
            collection: self.expression(collection)?,
        })
    }

    fn comprehension(&self, expr: &hcl::ForExpr) -> Lowered<ExprKind> {
        let intro = &expr.intro;
        Ok(ExprKind::For(Box::new(For {
            head: self.loop_head(
                intro.key_var.as_ref(),
                &intro.value_var,
                &intro.collection_expr,
            )?,
            key: expr.key_expr.as_ref().map(|key| self.expression(key)).transpose()?,
            value: self.expression(&expr.value_expr)?,
            groups: expr.grouping,
            filter: expr.cond.as_ref().map(|it| self.expression(&it.expr)).transpose()?,
        })))
    }

    /// Applies `steps` to `base`, which starts at `start`.
    fn steps(
        &self,
        mut base: Expr,
        start: usize,
        mut steps: &[Decorated<TraversalOperator>],
    ) -> Lowered<Expr> {
        while let [step, rest @ ..] = steps {
            let range = self.range(step);
            let source = Box::new(base);
            let mut taken = 0;
            let kind = match step.value() {
                TraversalOperator::GetAttr(name) => {
                    ExprKind::Attr(source, self.name_ending(&range, name.len()))
                }
                TraversalOperator::Index(key) => {
                    ExprKind::Index(source, Box::new(self.expression(key)?))
                }
                TraversalOperator::LegacyIndex(_) => {
                    let kind =
                        number(self.slice(range.clone()).trim_start_matches('.').trim_start());
                    ExprKind::Index(source, Box::new(Expr { span: self.span(step), kind }))
                }
                splat @ (TraversalOperator::FullSplat(_) | TraversalOperator::AttrSplat(_)) => {
                    // `[*]` takes every later step; `.*` only those written with a dot.
                    let is_taken = |it: &&Decorated<TraversalOperator>| {
                        matches!(splat, TraversalOperator::FullSplat(_))
                            || matches!(
                                it.value(),
                                TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_)
                            )
                    };
                    taken = rest.iter().take_while(is_taken).count();
                    let item =
                        Expr { span: self.text.span(start..range.end), kind: ExprKind::SplatItem };
                    ExprKind::Splat {
                        source,
                        each: Box::new(self.steps(item, start, &rest[..taken])?),
                    }
                }
            };
            base = Expr { span: self.text.span(start..self.range(&steps[taken]).end), kind };
            steps = &rest[taken..];
        }
        Ok(base)
    }
}

pub(super) fn number(text: &str) -> ExprKind {
    ExprKind::Number(Number::parse(text).ok().flatten().map(Box::new))
}

fn binary_op(operator: BinaryOperator) -> BinaryOp {
    match operator {
        BinaryOperator::Eq => BinaryOp::Equal,
        BinaryOperator::NotEq => BinaryOp::NotEqual,
        BinaryOperator::LessEq => BinaryOp::LessOrEqual,
        BinaryOperator::GreaterEq => BinaryOp::GreaterOrEqual,
        BinaryOperator::Less => BinaryOp::Less,
        BinaryOperator::Greater => BinaryOp::Greater,
        BinaryOperator::Plus => BinaryOp::Add,
        BinaryOperator::Minus => BinaryOp::Subtract,
        BinaryOperator::Mul => BinaryOp::Multiply,
        BinaryOperator::Div => BinaryOp::Divide,
        BinaryOperator::Mod => BinaryOp::Remainder,
        BinaryOperator::And => BinaryOp::And,
        BinaryOperator::Or => BinaryOp::Or,
    }
}
