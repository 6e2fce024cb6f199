//! What a data source reads of another stack's outputs.

use std::path::PathBuf;

use super::{EvaluatedBlock, Evaluator};
use crate::language::{DeclKind, REMOTE_STATE, STACK_READERS, WORKSPACE_OUTPUTS};
use crate::model::{Decl, ModuleId, Project};
use crate::source::{Extent, Name, Span};
use crate::value::{Facts, Fields, OriginKind, Type, Value};

/// Where a data source looks for a state.
pub enum StatePlace {
    File(PathBuf),
    /// With the settings of that backend, where `workspaces` is flattened into the rest.
    Backend(Name, Fields<Value>),
}

/// Knows which root keeps its state where.
pub trait Lender: Sync {
    /// The only root that keeps it at `place`, and what says so.
    fn root_at(&self, project: &Project, place: &StatePlace) -> Option<(ModuleId, Span)>;
}

pub fn reads_stack(decl: &Decl) -> bool {
    decl.kind() == DeclKind::Data && STACK_READERS.contains(&decl.address.type_name)
}

impl<'a> Evaluator<'a, '_> {
    /// The attributes of one instance of `decl` that hold those outputs.
    pub(super) fn borrow_outputs(
        &self,
        decl: &Decl,
        block: &EvaluatedBlock<'a>,
    ) -> Vec<(Name, Value)> {
        let project = self.program.project;
        let lender = self.lender.filter(|_| reads_stack(decl));
        let root =
            lender.and_then(|lender| lender.root_at(project, &self.state_place(decl, block)?));
        let Some((root, sign)) = root else { return Vec::new() };
        if let Some(top) = self.top {
            project.resolver.reads.record(
                &project.folder(top).dir,
                &project.folder(root).dir,
                Extent::Entries,
            );
        }

        let fields = self.program.output_types(root).clone();
        let may_have_more = project.completeness(root).doubt_of_names().is_some()
            || block.argument("defaults").is_some();
        let outputs = if may_have_more {
            Value::unknown(Type::Mapping, Facts { fields, ..Facts::never_null() })
        } else {
            Value::object(fields)
        };
        let outputs = outputs.made_at(sign, OriginKind::Stack);
        let names: &[&str] = if decl.address.type_name == REMOTE_STATE {
            &["outputs"]
        } else {
            &["values", "nonsensitive_values"]
        };
        names.iter().map(|name| (Name::from(*name), outputs.clone())).collect()
    }

    fn state_place(&self, decl: &Decl, block: &EvaluatedBlock<'a>) -> Option<StatePlace> {
        let argument = |name| Some(block.argument(name)?.value(self.program));
        if decl.address.type_name == WORKSPACE_OUTPUTS {
            let organization = argument("organization").map(|value| ("organization".into(), value));
            let settings =
                organization.into_iter().chain([("name".into(), argument("workspace")?)]);
            return Some(StatePlace::Backend("remote".into(), settings.collect()));
        }
        let (backend, config) = (argument("backend")?, argument("config")?);
        if backend.as_str()? == "local" {
            return self.locate(&config.field("path")?).map(StatePlace::File);
        }
        let workspaces = config.field("workspaces");
        let parts = [&config].into_iter().chain(&workspaces);
        let settings = parts.filter_map(Value::fields).flat_map(Fields::iter);
        let settings = settings.map(|(name, value)| (name.clone(), value.clone())).collect();
        Some(StatePlace::Backend(backend.as_str()?.into(), settings))
    }
}
