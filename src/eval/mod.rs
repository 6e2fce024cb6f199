//! Evaluation of expressions and modules with inputs that may be unknown. Knows no rules.

mod access;
mod arguments;
mod attributes;
mod blocks;
mod budget;
mod built_in;
mod call;
mod calls;
mod catch;
mod comprehension;
mod conditional;
mod context;
mod evaluated;
mod evaluator;
mod expr;
mod fault;
mod files;
mod objection;
mod run;
mod sharing;
mod stacks;

mod instances;
mod modules;
mod operators;
mod policy_document;
mod program;
mod relations;
mod resources;
mod stage;
mod template;
mod types;
mod values;
mod variables;

pub use arguments::argument_type;
pub use budget::Budget;
pub use context::{Context, Guard, Reach};
pub use evaluated::{Argument, EvaluatedBlock, Instance, Observer};
pub use evaluator::{Evaluation, Evaluator, Host, Record};
pub use fault::{Fault, FaultKind, Keeper, MissingFile, Operand, Sighting, SightingKind, Usage};
pub use objection::{Ground, Objection};
pub use program::Program;
pub use run::Run;
pub use sharing::Baseline;
pub use stacks::{Lender, STACK_READERS, StatePlace, reads_stack};
pub use variables::{Bindings, Variable};
