//! What a configuration declares, and what refers to what. Nothing here evaluates.

mod address;
mod cycles;
mod declare;
mod folder;
mod graph;
mod layout;
mod module;
mod module_source;
mod overrides;
mod project;
mod providers;
mod repository;
mod resolver;
mod schema;
mod scope;
pub mod version;

pub use address::{Address, DeclKind, Named};
pub use cycles::Cycle;
pub use folder::{Dialect, Folder, FolderFile};
pub use graph::Use;
pub use layout::{Place, Role, iterator_name};
pub use module::{Decl, DeclId, Form, Generated, Module, ModuleFile};
pub use module_source::{ModuleSource, Remote, Vcs};
pub use project::{ModuleId, Project, Site};
pub use repository::{Repository, git_ignores};
pub use resolver::{Origin, Resolver};
pub use schema::Schema;
pub use scope::{BlockScope, Reference, Scope, Symbol, Target, Visitor};
