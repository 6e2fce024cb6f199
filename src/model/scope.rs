//! The walk over a module's expressions, and what each name in them means.

use super::{Address, Decl, DeclId, Form, Module, Named};
use crate::language::{BlockType, DeclKind, Others, Place, Role};
use crate::syntax::{Attribute, Block, Expr, ExprKind, Ident, Loop};

/// A name that a `for` or a `dynamic` block binds.
#[derive(Clone, Copy, Debug)]
pub enum Symbol<'a> {
    Loop(&'a Loop, &'a Ident),
    Iterator(&'a Block),
}

impl<'a> Symbol<'a> {
    pub fn name(self) -> &'a str {
        match self {
            Self::Loop(_, name) => &name.name,
            Self::Iterator(dynamic) => dynamic.iterator_name().unwrap_or_default(),
        }
    }
}

/// A block, with what the language makes of it there.
#[derive(Clone, Copy)]
pub struct Enclosing<'a> {
    pub block_type: &'static BlockType,
    pub block: &'a Block,
}

impl<'a> Enclosing<'a> {
    pub fn place(self) -> Place {
        self.block_type.place
    }

    pub fn as_dynamic(self) -> Option<&'a Block> {
        (self.place() == Place::Dynamic).then_some(self.block)
    }
}

/// Where a block stands.
#[derive(Clone, Copy)]
pub struct BlockScope<'s, 'a> {
    pub decl: &'s Decl<'a>,
    pub block: &'a Block,
    pub block_type: &'static BlockType,
    /// The blocks around it, outermost first.
    pub outer: &'s [Enclosing<'a>],
}

/// Where an expression stands.
pub struct Scope<'s, 'a> {
    pub decl: &'s Decl<'a>,
    /// The blocks around it, outermost first. Empty for a local value.
    pub blocks: &'s [Enclosing<'a>],
    pub attribute: &'a Attribute,
    pub role: Role,
    /// The expressions around it, outermost first.
    pub ancestors: Vec<&'a Expr>,
    /// Outermost first.
    pub symbols: Vec<Symbol<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    Symbol(Symbol<'a>),
    Declared(DeclId),
    Undeclared(Address<'a>),
    Builtin(&'a str, &'a str),
    /// `self`, or an action's `caller`.
    Own,
    /// Too few words to name anything.
    Incomplete,
}

#[derive(Clone, Copy, Debug)]
pub struct Reference<'a> {
    /// The first word.
    pub root: &'a str,
    /// The words that name the target.
    pub expr: &'a Expr,
    pub target: Target<'a>,
}

pub trait Visitor<'a> {
    fn block(&mut self, _scope: BlockScope<'_, 'a>) {}
    fn expression(&mut self, _scope: &Scope<'_, 'a>, _expr: &'a Expr) {}
    fn reference(&mut self, _scope: &Scope<'_, 'a>, _reference: Reference<'a>) {}
}

impl<'a> BlockScope<'_, 'a> {
    pub fn place(self) -> Place {
        self.block_type.place
    }

    /// The `dynamic` blocks around it, outermost first.
    pub fn dynamics(self) -> impl Iterator<Item = &'a Block> {
        self.outer.iter().filter_map(|outer| outer.as_dynamic())
    }
}

impl<'a> Scope<'_, 'a> {
    pub fn place(&self) -> Option<Place> {
        self.blocks.last().map(|innermost| innermost.place())
    }

    pub fn within(&self, place: Place) -> Option<&'a Block> {
        self.blocks.iter().rfind(|outer| outer.place() == place).map(|outer| outer.block)
    }

    /// The `dynamic` blocks around it, outermost first.
    pub fn dynamics(&self) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter_map(|outer| outer.as_dynamic())
    }

    /// Whether it takes a provider's schema to tell if the argument is one, in a file that spells
    /// nested blocks as it does objects.
    pub fn may_be_block(&self) -> bool {
        self.blocks.last().is_some_and(|Enclosing { block_type, .. }| {
            block_type.others == Others::Provided
                && block_type.argument(self.attribute.name()).is_none()
        })
    }

    /// Whether this stands inside a `try` or `can`.
    pub fn is_caught(&self) -> bool {
        self.ancestors.iter().any(|it| it.is_catcher())
    }

    /// Whether this is the `count` or `for_each` of the declaration itself.
    pub fn is_repetition(&self) -> bool {
        self.blocks.len() == 1 && matches!(self.attribute.name(), "count" | "for_each")
    }

    /// The expression that directly holds `expr`, which is the visited one or lies around it.
    pub fn parent_of(&self, expr: &Expr) -> Option<&'a Expr> {
        let depth =
            self.ancestors.iter().position(|it| it.is(expr)).unwrap_or(self.ancestors.len());
        self.ancestors[..depth].last().copied()
    }

    /// The attribute read, index or splat that is applied to `expr`.
    pub fn step_after(&self, expr: &Expr) -> Option<&'a Expr> {
        self.parent_of(expr).filter(|parent| parent.base().is_some_and(|base| base.is(expr)))
    }

    pub fn symbol(&self, name: &str) -> Option<Symbol<'a>> {
        self.symbols.iter().rev().find(|symbol| symbol.name() == name).copied()
    }

    /// Whether the built-in object `each`, `count` or `self` exists here.
    pub fn defines(&self, name: &str) -> bool {
        let is_removed = self.within(Place::Removed).is_some();
        match name {
            "each" => {
                is_removed || (self.decl.value("for_each").is_some() && !self.is_repetition())
            }
            "count" => is_removed || (self.decl.value("count").is_some() && !self.is_repetition()),
            "self" => self.blocks.iter().any(|outer| match outer.place() {
                Place::Provisioner | Place::Connection | Place::ActionTrigger => true,
                _ => outer.block_type.name == "postcondition",
            }),
            _ => true,
        }
    }

    fn resolve(&self, module: &Module<'a>, name: &'a Expr, root: &'a str) -> Reference<'a> {
        if let Some(symbol) = self.symbol(root) {
            return Reference { root, expr: name, target: Target::Symbol(symbol) };
        }
        let steps = std::iter::successors(self.step_after(name), |expr| self.step_after(expr));
        let (expr, target) = match steps.take(2).find_map(|expr| Some((expr, Named::of(expr)?))) {
            Some((expr, Named::Builtin(root, name))) => (expr, Target::Builtin(root, name)),
            Some((expr, Named::Decl(address))) => (
                expr,
                module
                    .find(address)
                    .map_or(Target::Undeclared(address), |it| Target::Declared(it.id)),
            ),
            None if matches!(root, "self" | "caller") => (name, Target::Own),
            None => (name, Target::Incomplete),
        };
        Reference { root, expr, target }
    }
}

struct Walk<'w, 'a, V> {
    module: &'w Module<'a>,
    decl: &'w Decl<'a>,
    visitor: &'w mut V,
}

impl<'a> Module<'a> {
    /// Visits every block, expression and reference of `decl`.
    pub fn walk(&self, decl: &Decl<'a>, visitor: &mut impl Visitor<'a>) {
        let mut walk = Walk { module: self, decl, visitor };
        match decl.form {
            Form::Block(block) => {
                walk.block(block, BlockType::FILE.inner(block.kind()), &mut Vec::new());
            }
            Form::Local(attribute) => walk.attribute(attribute, Role::Value, &[]),
            Form::Broken | Form::Generated(_) => {}
        }
    }
}

impl<'a, V: Visitor<'a>> Walk<'_, 'a, V> {
    fn block(
        &mut self,
        block: &'a Block,
        block_type: &'static BlockType,
        blocks: &mut Vec<Enclosing<'a>>,
    ) {
        self.visitor.block(BlockScope { decl: self.decl, block, block_type, outer: blocks });
        blocks.push(Enclosing { block_type, block });
        for attribute in &block.body.attributes {
            self.attribute(attribute, block_type.role(attribute.name()), blocks);
        }
        for inner in &block.body.blocks {
            let inner_type = block_type.inner(inner.kind());
            // A check's data source is a declaration of its own.
            if inner_type.declares.is_none() {
                self.block(inner, inner_type, blocks);
            }
        }
        blocks.pop();
    }

    fn attribute(&mut self, attribute: &'a Attribute, role: Role, blocks: &[Enclosing<'a>]) {
        // A dynamic block's own `for_each` is outside its iterator.
        let outside = usize::from(attribute.name() == "for_each" && !blocks.is_empty());
        let dynamics =
            blocks[..blocks.len() - outside].iter().filter_map(|outer| outer.as_dynamic());
        let symbols = dynamics.map(Symbol::Iterator).collect();
        let mut scope =
            Scope { decl: self.decl, blocks, attribute, role, ancestors: Vec::new(), symbols };
        self.expression(&mut scope, &attribute.value);
    }

    fn expression(&mut self, scope: &mut Scope<'_, 'a>, expr: &'a Expr) {
        self.visitor.expression(scope, expr);
        if let Some(root) = expr.as_name() {
            return self.visitor.reference(scope, scope.resolve(self.module, expr, root));
        }
        if expr.is_scalar_literal() {
            return;
        }
        scope.ancestors.push(expr);
        expr.for_each_child(&mut |child, loops| {
            let (outer, role) = (scope.symbols.len(), scope.role);
            // The keys in the target of an `import` are evaluated.
            if scope.decl.kind() == DeclKind::Import
                && matches!(&expr.kind, ExprKind::Index(_, key) if key.is(child))
            {
                scope.role = Role::Value;
            }
            for head in loops {
                scope.symbols.extend(head.symbols().map(|name| Symbol::Loop(head, name)));
            }
            self.expression(scope, child);
            scope.symbols.truncate(outer);
            scope.role = role;
        });
        scope.ancestors.pop();
    }
}
