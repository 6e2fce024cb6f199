//! Evaluates a module under each set of inputs that matters, and judges how certain a fault is.

mod blame;
mod conditions;
mod settings;
mod switches;
mod untyped;
mod witness;
mod worlds;

pub use blame::Blame;
pub use settings::Settings;
pub use untyped::CollectionUse;
pub use worlds::{Basis, World};

use crate::diag::{Severity, Unchecked};
use crate::eval::{Bindings, Fault, FaultKind, Program, Reach, Record, Run};
use crate::inputs::Inputs;
use crate::model::{DeclId, ModuleId};
use crate::syntax::Expr;
use crate::value::Value;

pub struct Analysis<'a> {
    /// The value of each declaration while all inputs are open.
    pub values: Vec<Option<Value>>,
    /// The same for each expression.
    pub record: Record,
    /// The open world first.
    pub worlds: Vec<World<'a>>,
    /// Where a root's variables without a type are used as something other than a string.
    pub collection_uses: Vec<CollectionUse<'a>>,
    pub unchecked: Vec<Unchecked>,
}

impl<'a> Analysis<'a> {
    pub fn of(program: &Program<'a>, inputs: &Inputs<'a>, id: ModuleId) -> Self {
        let module = program.project.module(id);
        let is_root = inputs.is_root(program.project, id);
        // A module that is also called runs in its callers' directories too.
        let working_dir =
            (is_root && program.project.callers(id).is_empty()).then_some(module.dir.as_path());
        let bindings = Bindings::default();
        let run = Run::whole(id, &bindings, working_dir);
        let open = program.run(&run);
        let mut analysis = Self {
            collection_uses: if is_root {
                untyped::collection_uses(program, &run, &open)
            } else {
                Vec::new()
            },
            values: open.values,
            record: open.record,
            worlds: vec![World::open(open.faults, open.sightings)],
            unchecked: open.unchecked,
        };
        if is_root {
            let (further, unchecked) = worlds::of_root(program, inputs, &analysis, &run);
            analysis.worlds.extend(further);
            analysis.unchecked.extend(unchecked);
        }
        let (witnesses, unchecked) = witness::search(program, inputs, &analysis, &run);
        analysis.worlds.extend(witnesses);
        analysis.unchecked.extend(unchecked);
        analysis
    }

    /// The value of a declaration while all inputs are open.
    pub fn value_of(&self, decl: DeclId) -> Value {
        self.values[decl.index()].clone().unwrap_or_else(Value::anything)
    }

    /// How to report a fault of `world`, or `None` if it may never happen.
    pub fn severity(&self, world: &World, fault: &Fault) -> Option<Severity> {
        // A resource that already exists has its attributes, and an empty `fileset` is no failure.
        let is_soft = matches!(fault.kind, FaultKind::Deferred(_) | FaultKind::MisplacedFiles)
            || fault.needs_instance;
        if fault.reach == Reach::Always && fault.caught_by.is_none() {
            return Some(if is_soft { Severity::Warning } else { world.ceiling });
        }
        // With particular inputs, an unknown guard may be tied to the very value that fails.
        let is_intrinsic = world.basis == Basis::Open && fault.context.callers.is_empty();
        (is_intrinsic && self.fails_every_time(fault) && !is_asked_for(&self.record, fault))
            .then_some(Severity::Warning)
    }

    /// Whether the fault is more than one pass of a loop, which a guard may be there to skip.
    fn fails_every_time(&self, fault: &Fault) -> bool {
        let is_typical = |operand: &crate::eval::Operand| {
            self.record.get(operand.expr).is_none_or(|all| {
                all.ty() == operand.value.ty()
                    && all.facts().is_some() == operand.value.facts().is_some()
                    && all.length() == operand.value.length()
            })
        };
        let has_succeeded = self.record.get(fault.expr).is_some() && fault.operands.is_empty();
        fault.context.iteration.is_none()
            || (fault.operands.iter().all(is_typical) && !has_succeeded)
    }
}

/// Whether a guard looks up a key that is missing too, and so keeps the read from running.
fn is_asked_for(record: &Record, fault: &Fault) -> bool {
    let key = match (&fault.kind, &*fault.operands) {
        (FaultKind::Attribute(name), _) => Some(*name),
        (FaultKind::Index, [_, key]) => key.value.as_str(),
        _ => None,
    };
    let guards = fault.context.guards.iter().flat_map(|it| it.descendants());
    let mut lookups = guards.filter_map(|it| it.args_of("lookup").or(it.args_of("contains")));
    key.is_some()
        && lookups.any(|args| {
            let Some(asked) = args.get(1).and_then(Expr::as_text) else { return false };
            let fields = record.get(&args[0]).and_then(Value::possible_fields);
            key == Some(asked) || fields.is_some_and(|it| it.get(asked).is_none())
        })
}
