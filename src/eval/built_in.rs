//! What Terraform itself holds the values of arguments to.

use super::{Argument, Evaluator, FaultKind, Keeper, Operand, Reach};
use crate::language::{BlockType, DeclKind, Place, Takes};
use crate::model::Decl;
use crate::providers::{BlockSchema, Flags, Leaf};
use crate::syntax::{Block, ExprKind};
use crate::value::{Constraint, Marks, Type, Value};

impl<'a> Evaluator<'a, '_> {
    pub(super) fn check_built_in(
        &mut self,
        block: &Block,
        block_type: &BlockType,
        argument: &Argument<'a>,
    ) {
        let (name, expr) = (argument.attribute.name(), &argument.attribute.value);
        let entry = block_type.variant(block.label(0)).unwrap_or(block_type).argument(name);
        if let Some(Takes::Value(ty)) = entry.map(|entry| entry.takes) {
            self.fit(name, Operand { expr, value: argument.value(self.program) }, &ty.constraint());
        }
    }

    pub(super) fn fit(&mut self, name: &'a str, operand: Operand<'a>, to: &Constraint) -> Value {
        operand.value.convert(to).unwrap_or_else(|mismatch| {
            let reach = if mismatch.certain { Reach::Always } else { Reach::Maybe };
            self.fail_with(reach, operand.expr, FaultKind::Misfit(name, mismatch), vec![operand]);
            Value::failed(Type::Top)
        })
    }

    /// State holds all arguments of resources and data sources, but those that are write-only.
    pub(super) fn check_stored(
        &mut self,
        place: Place,
        schema: Option<&BlockSchema>,
        argument: &Argument<'a>,
    ) {
        let Some(value) = argument.computed.as_ref().filter(|value| is_ephemeral(value)) else {
            return;
        };
        let (name, kind) = (
            argument.attribute.name(),
            self.site().map(|site| self.program.project.decl(site).kind()),
        );
        let shapes = schema.into_iter().flat_map(|schema| schema.admitted(name));
        if matches!(place, Place::Resource | Place::Nested)
            && matches!(kind, Some(DeclKind::Resource | DeclKind::Data))
            && !name.ends_with("_wo")
            && !shapes.clone().any(|shape| shape.has(Flags::WRITE_ONLY))
        {
            let is_known = kind == Some(DeclKind::Data)
                || shapes.clone().any(|shape| shape.leaf != Leaf::Object);
            self.refuse_ephemeral(
                Keeper::Argument { name, is_known },
                Operand::new(&argument.attribute.value, value),
            );
        }
    }

    pub(super) fn refuse_ephemeral(&mut self, keeper: Keeper<'a>, operand: Operand<'a>) -> Value {
        self.fail(operand.expr, FaultKind::Ephemeral(keeper), vec![operand])
    }

    /// Reads the instance that an `import` block is for, or the call's that holds it, which must exist.
    pub(super) fn find_import_target(&mut self, import: &Decl<'a>) {
        let Some(module) = self.module().filter(|_| import.kind() == DeclKind::Import) else {
            return;
        };
        let mut steps = std::iter::successors(import.value("to"), |step| step.base());
        let instance = steps.find(|step| {
            matches!(&step.kind, ExprKind::Index(base, _) if module.named_by(base).is_some_and(|target| target.repetition().is_some()))
        });
        if let Some(instance) = instance {
            self.evaluate(instance);
        }
    }
}

pub(super) fn is_ephemeral(value: &Value) -> bool {
    value.deep_marks().contains(Marks::EPHEMERAL)
}
