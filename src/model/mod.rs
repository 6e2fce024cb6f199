//! What a configuration declares, and what refers to what. Nothing here evaluates.

mod address;
mod completeness;
mod configurations;
mod contradictions;
mod cycles;
mod declare;
mod demands;
mod endpoint;
mod folder;
mod foreign;
mod generated;
mod graph;
mod moves;
mod requirements;
mod static_text;

mod module;
mod module_source;
mod overrides;
mod project;
mod providers;
mod repository;
mod resolver;

mod scope;
mod version;

pub use address::{Address, Named};
pub use completeness::Completeness;
pub use configurations::Configuration;
pub use contradictions::{Contradiction, Pin};
pub use cycles::Cycle;
pub use endpoint::{Endpoint, Key, Leg, Malformed, Trail};
pub use folder::{Folder, FolderFile};
pub use foreign::{Cause, Foreign};
pub use generated::{Additions, Generated};
pub use graph::Use;
pub use module::{Decl, DeclId, Form, Module, ModuleFile};
pub use module_source::{ModuleSource, Remote, Vcs};
pub use moves::Move;
pub use project::{ModuleId, Project, Site};
pub use repository::{Repository, git_ignores};
pub use resolver::{Origin, Resolver};
pub use scope::{BlockScope, Enclosing, Reference, Scope, Symbol, Target, Visitor};
