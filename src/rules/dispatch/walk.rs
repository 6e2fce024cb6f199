//! Asks the rules about each block, expression and reference that is written in a module.

use super::{Checker, Hooks};
use crate::analysis::{objections_to_ignored, objections_to_read};
use crate::eval::Objection;
use crate::language::{BlockType, Role};
use crate::model::{BlockScope, Enclosing, Reference, Scope, Visitor};
use crate::rules::{Ctx, Hook};
use crate::syntax::{Body, Expr};

struct Walk<'w, 'c, 'a> {
    cx: &'w Ctx<'c, 'a>,
    blocks: Hooks<'w>,
    expressions: Hooks<'w>,
    references: Hooks<'w>,
    objections: Vec<Objection>,
}

impl<'a> Checker<'_, 'a> {
    /// Returns the objections to the paths that it has come across.
    pub(super) fn walk(&self, cx: &Ctx<'_, 'a>) -> Vec<Objection> {
        let mut walk = Walk {
            cx,
            blocks: self.hooks(|hook| matches!(hook, Hook::Block(_) | Hook::Body(_))),
            expressions: self.hooks(|hook| matches!(hook, Hook::Expr(_) | Hook::Written(_))),
            references: self.hooks(|hook| matches!(hook, Hook::Reference(_))),
            objections: Vec::new(),
        };
        cx.module.decls.iter().for_each(|decl| cx.module.walk(decl, &mut walk));
        for test in cx.inputs.tests.owned_by(cx.id) {
            let Some(file) = cx.file_type(test.document) else { continue };
            cx.amend(
                || walk.test_blocks(file, &test.document.body),
                |finding| _ = finding.doubt(test.doubt),
            );
        }
        walk.objections
    }
}

impl<'a> Walk<'_, '_, 'a> {
    fn test_blocks(&self, outer: &BlockType, body: &'a Body) {
        for block in body.blocks.iter().filter(|block| block.broken.is_none()) {
            let Some(block_type) = outer.block(block.kind()) else { continue };
            self.ask(&self.blocks, |hook| {
                if let Hook::Body(check) = hook {
                    check(self.cx, Enclosing { block_type, block });
                }
            });
            self.test_blocks(block_type, &block.body);
        }
    }

    fn ask(&self, hooks: &Hooks, ask: impl Fn(&Hook)) {
        hooks.iter().for_each(|(rule, hook)| self.cx.ask(*rule, || ask(hook)));
    }
}

impl<'a> Visitor<'a> for Walk<'_, '_, 'a> {
    fn block(&mut self, scope: BlockScope<'_, 'a>) {
        self.objections.extend(objections_to_ignored(self.cx.project, self.cx.id, scope));
        self.ask(&self.blocks, |hook| match hook {
            Hook::Block(check) => check(self.cx, scope),
            Hook::Body(check) if !scope.block_type.name.is_empty() => {
                check(self.cx, Enclosing { block_type: scope.block_type, block: scope.block });
            }
            _ => {}
        });
    }

    fn expression(&mut self, scope: &Scope<'_, 'a>, expr: &'a Expr) {
        self.ask(&self.expressions, |hook| match hook {
            Hook::Expr(check) if scope.role == Role::Value => check(self.cx, scope, expr),
            Hook::Written(check) => check(self.cx, scope, expr),
            _ => {}
        });
    }

    fn reference(&mut self, scope: &Scope<'_, 'a>, reference: Reference<'a>) {
        for objection in objections_to_read(self.cx.project, self.cx.id, scope, reference) {
            self.objections.push(Objection {
                doubt: objection.doubt.or_else(|| self.cx.doubt_of_reference(scope)),
                ..objection
            });
        }
        self.ask(&self.references, |hook| match hook {
            Hook::Reference(check) if scope.role != Role::Special => {
                check(self.cx, scope, reference);
            }
            _ => {}
        });
    }
}
