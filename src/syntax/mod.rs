//! HCL and JSON text, lowered to tfsift's own tree. The only layer that knows their parsers.

mod ast;
mod body;
mod documents;
mod error;
mod form;
mod ignores;
mod json;
pub mod layout;
mod lexemes;
mod lower;
mod parse;
mod path;
mod prepass;
mod recovery;
pub mod skim;
mod template;

pub use ast::{BinaryOp, Call, Expr, ExprId, ExprKind, For, Ident, Item, Loop, Part, UnaryOp};
pub use body::{Attribute, Block, Body};
pub use documents::{Document, Documents, is_sealed};
pub use error::{Problem, SyntaxError};
pub use form::ExprForm;
pub use ignores::{Directive, Ignore, ignores};
pub use parse::{Text, parse_expression, parse_template};
pub use path::Step;
pub use recovery::{parse_blocks, sketch};
