//! Expressions. Parentheses leave no node.

use crate::source::{Name, Span};
use crate::value::Number;

#[derive(Clone, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

/// Tells apart the nodes of all trees that are alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(usize);

#[derive(Clone, Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// `None` if it is too extreme to fold.
    Number(Option<Box<Number>>),
    /// A string without interpolations.
    String(Name),
    /// An object key without quotes.
    Word(Name),
    Template(Box<[Part]>),
    Tuple(Box<[Expr]>),
    Object(Box<[Item]>),
    Name(Name),
    Attr(Box<Expr>, Ident),
    Index(Box<Expr>, Box<Expr>),
    /// `each` is what follows the `[*]`, and starts from a [`ExprKind::SplatItem`].
    Splat {
        source: Box<Expr>,
        each: Box<Expr>,
    },
    SplatItem,
    Call(Box<Call>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// The condition and the two arms.
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub key: Expr,
    /// Whether the key is a path such as `a.b` without parentheses, which Terraform refuses.
    pub is_ambiguous: bool,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// With its namespace, as in `provider::aws::arn_parse`.
    pub function: Ident,
    pub args: Box<[Expr]>,
    /// Whether `...` follows the last argument.
    pub expands: bool,
}

/// The head of a `for` expression or directive.
#[derive(Clone, Debug)]
pub struct Loop {
    pub key: Option<Ident>,
    pub value: Ident,
    pub collection: Expr,
}

#[derive(Clone, Debug)]
pub struct For {
    pub head: Loop,
    /// Present when the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    pub groups: bool,
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Part {
    /// With escapes, strip markers and indentation dealt with.
    Text(Name, Span),
    Interpolation(Expr),
    If {
        condition: Expr,
        then: Box<[Part]>,
        otherwise: Box<[Part]>,
    },
    For {
        head: Box<Loop>,
        body: Box<[Part]>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

impl BinaryOp {
    pub fn is_arithmetic(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Remainder)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::And => "&&",
            Self::Or => "||",
        }
    }
}

impl Call {
    /// The function's name without the optional `core::`.
    pub fn name(&self) -> &str {
        self.function.name.strip_prefix("core::").unwrap_or(&self.function.name)
    }
}

impl Loop {
    pub fn symbols(&self) -> impl Iterator<Item = &Ident> {
        self.key.iter().chain([&self.value])
    }
}

impl Expr {
    pub fn id(&self) -> ExprId {
        ExprId(std::ptr::from_ref(self).addr())
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    pub fn as_name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    /// The text of a plain string or of an unquoted key.
    pub fn as_text(&self) -> Option<&str> {
        if let ExprKind::String(text) | ExprKind::Word(text) = &self.kind {
            Some(text)
        } else {
            None
        }
    }

    /// The word of an argument such as `when = destroy`, with or without quotes.
    pub fn as_keyword(&self) -> Option<&str> {
        self.as_name().or_else(|| self.as_text())
    }

    pub fn as_attr(&self) -> Option<(&Self, &Ident)> {
        if let ExprKind::Attr(base, name) = &self.kind { Some((base, name)) } else { None }
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let ExprKind::Call(call) = &self.kind { Some(call) } else { None }
    }

    /// The arguments, if this calls the function `name`.
    pub fn args_of(&self, name: &str) -> Option<&[Self]> {
        self.as_call().filter(|call| call.name() == name).map(|call| &*call.args)
    }

    /// Whether this is a `try` or `can`, which swallows the failures of its arguments.
    pub fn is_catcher(&self) -> bool {
        self.args_of("try").or(self.args_of("can")).is_some()
    }

    pub fn is_zero(&self) -> bool {
        matches!(&self.kind, ExprKind::Number(Some(number)) if number.is_zero())
    }

    /// Whether this is `[]` or `{}`.
    pub fn is_empty_collection(&self) -> bool {
        match &self.kind {
            ExprKind::Tuple(items) => items.is_empty(),
            ExprKind::Object(items) => items.is_empty(),
            _ => false,
        }
    }

    pub fn as_object(&self) -> Option<&[Item]> {
        if let ExprKind::Object(items) = &self.kind { Some(items) } else { None }
    }

    /// The expression that this one reads an attribute or element of.
    pub fn base(&self) -> Option<&Self> {
        match &self.kind {
            ExprKind::Attr(base, _) | ExprKind::Index(base, _) => Some(base),
            ExprKind::Splat { source, .. } => Some(source),
            _ => None,
        }
    }

    /// The start of a chain of attribute and element reads.
    pub fn root(&self) -> &Self {
        std::iter::successors(Some(self), |expr| expr.base()).last().unwrap_or(self)
    }

    pub fn is_scalar_literal(&self) -> bool {
        use ExprKind::{Bool, Null, Number, String, Word};
        matches!(self.kind, Null | Bool(_) | Number(_) | String(_) | Word(_))
    }

    /// Whether this is written out in full, with no reference, call or operator.
    pub fn is_literal(&self) -> bool {
        match &self.kind {
            ExprKind::Tuple(items) => items.iter().all(Self::is_literal),
            ExprKind::Object(items) => {
                items.iter().all(|it| it.key.is_literal() && it.value.is_literal())
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => operand.is_scalar_literal(),
            _ => self.is_scalar_literal(),
        }
    }

    /// Calls `visit` with each direct child, and with the loops in whose body it lies.
    pub fn for_each_child<'a>(&'a self, visit: &mut impl FnMut(&'a Self, &[&'a Loop])) {
        let mut plain = |children: &'a [Self]| children.iter().for_each(|child| visit(child, &[]));
        match &self.kind {
            ExprKind::Template(parts) => visit_parts(parts, &mut Vec::new(), visit),
            ExprKind::Tuple(items) => plain(items),
            ExprKind::Object(items) => {
                items.iter().flat_map(|it| [&it.key, &it.value]).for_each(|it| visit(it, &[]));
            }
            ExprKind::Attr(child, _) | ExprKind::Unary(_, child) => visit(child, &[]),
            ExprKind::Index(first, second) | ExprKind::Splat { source: first, each: second } => {
                visit(first, &[]);
                visit(second, &[]);
            }
            // The second argument of `convert` is a type, and no expression.
            ExprKind::Call(call) if call.name() == "convert" && call.args.len() == 2 => {
                plain(&call.args[..1]);
            }
            ExprKind::Call(call) => plain(&call.args),
            ExprKind::Binary(_, operands) => plain(&**operands),
            ExprKind::Conditional(operands) => plain(&**operands),
            ExprKind::For(it) => {
                visit(&it.head.collection, &[]);
                let body = it.key.iter().chain([&it.value]).chain(&it.filter);
                body.for_each(|child| visit(child, &[&it.head]));
            }
            _ => {}
        }
    }

    /// This expression and all inside it, outermost first.
    pub fn descendants(&self) -> Vec<&Self> {
        let mut all = vec![self];
        let mut next = 0;
        while let Some(&expr) = all.get(next) {
            expr.for_each_child(&mut |child, _| all.push(child));
            next += 1;
        }
        all
    }

    /// The names that this expression reads and no `for` in it binds.
    pub fn free_names(&self) -> Vec<&Self> {
        if self.as_name().is_some() {
            return vec![self];
        }
        let mut free = Vec::new();
        self.for_each_child(&mut |child, loops| {
            let is_bound = |name: &Self| {
                loops.iter().flat_map(|it| it.symbols()).any(|it| name.as_name() == Some(&it.name))
            };
            free.extend(child.free_names().into_iter().filter(|name| !is_bound(name)));
        });
        free
    }
}

fn visit_parts<'a>(
    parts: &'a [Part],
    loops: &mut Vec<&'a Loop>,
    visit: &mut impl FnMut(&'a Expr, &[&'a Loop]),
) {
    for part in parts {
        match part {
            Part::Text(..) => {}
            Part::Interpolation(expr) => visit(expr, loops),
            Part::If { condition, then, otherwise } => {
                visit(condition, loops);
                visit_parts(then, loops, visit);
                visit_parts(otherwise, loops, visit);
            }
            Part::For { head, body } => {
                visit(&head.collection, loops);
                loops.push(head);
                visit_parts(body, loops, visit);
                loops.pop();
            }
        }
    }
}
