//! Terraform's types and values, extended with what is known about values that are not.
//!
//! Every stored fact holds on every path. Questions answer with a [`Truth`].

mod compare;
mod constraint;
mod convert;
mod display;
mod facts;
mod fields;
mod join;
mod mismatch;
mod node;
mod number;
mod rendering;
mod set;
mod sketch;
mod tags;
mod truth;
mod types;
mod unify;

pub use compare::Change;
pub use constraint::{Constraint, Field};
pub use display::{is_identifier, quote};
pub use facts::{Attributes, Bounds, Facts, Nullable, Why};
pub use fields::Fields;
pub use mismatch::{Mismatch, Reason, Step};
pub use node::{Shape, Value};
pub use number::Number;
pub use rendering::Rendering;
pub use sketch::{Form, Piece, Reading, Sketch, Sketcher};
pub use tags::{Marks, Order, Origin, OriginKind, Repetition, SetOrigin};
pub use truth::Truth;
pub use types::{Kind, Type};
pub use unify::{Unified, unify};
