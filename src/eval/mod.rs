//! Evaluation of expressions and modules with inputs that may be unknown. Knows no rules.

mod access;
mod blocks;
mod budget;
mod call;
mod catch;
mod comprehension;
mod conditional;
mod evaluator;
mod expr;
mod fault;
mod files;
mod funcs;
mod instances;
mod modules;
mod operators;
mod program;
mod resources;
mod stage;
mod template;
mod types;
mod variables;

pub use budget::Budget;
pub use evaluator::{Evaluation, Evaluator, Host, Record};
pub use fault::{Context, Fault, FaultKind, Operand, Reach, Sighting, SightingKind, Usage};
pub use funcs::{Class, Function};
pub use modules::Run;
pub use program::Program;
pub use variables::{Bindings, Variable};
