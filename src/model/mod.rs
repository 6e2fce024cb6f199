//! What a configuration declares, and what refers to what. Nothing here evaluates.

mod address;
mod cycles;
mod declare;
mod folder;
mod graph;
mod layout;
mod locate;
mod module;
mod overrides;
mod project;
mod providers;
mod remote;
mod repository;
mod schema;
mod scope;
pub mod version;

pub use address::{Address, DeclKind, Named};
pub use cycles::Cycle;
pub use folder::{Dialect, Folder, FolderFile};
pub use graph::Use;
pub use layout::{Place, Role, iterator_name};
pub use locate::is_local_source;
pub use module::{Decl, DeclId, Form, Generated, Module, ModuleFile};
pub use project::{ModuleId, Project, Site};
pub use remote::{Checkout, is_registry_source};
pub use repository::{Repository, git_ignores};
pub use schema::Schema;
pub use scope::{BlockScope, Reference, Scope, Symbol, Target, Visitor};
