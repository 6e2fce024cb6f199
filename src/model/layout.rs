//! What the blocks and arguments of the language mean, wherever that is not up to a provider.

use super::DeclKind;
use crate::syntax::Block;

/// The kind of block that something stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Variable,
    Output,
    Resource,
    ModuleCall,
    Provider,
    Check,
    Import,
    Removed,
    Lifecycle,
    ActionTrigger,
    /// `validation`, `precondition`, `postcondition` or `assert`.
    Condition,
    Provisioner,
    Connection,
    Dynamic,
    /// A block whose schema is the provider's.
    Nested,
    /// A block whose contents tfsift does not judge.
    Foreign,
}

/// How an argument is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    /// It names declarations without reading them, as `depends_on` does.
    Address,
    /// It has rules of its own. What it seems to refer to counts as used, and nothing more.
    Special,
}

impl Place {
    pub fn of(kind: DeclKind) -> Self {
        match kind {
            DeclKind::Variable => Self::Variable,
            DeclKind::Output => Self::Output,
            DeclKind::Module => Self::ModuleCall,
            DeclKind::Provider => Self::Provider,
            DeclKind::Check => Self::Check,
            DeclKind::Import => Self::Import,
            DeclKind::Removed => Self::Removed,
            DeclKind::Local | DeclKind::Moved | DeclKind::Settings => Self::Foreign,
            DeclKind::Resource | DeclKind::Data | DeclKind::Ephemeral | DeclKind::Action => {
                Self::Resource
            }
        }
    }

    /// The place that a block of this type makes inside this one.
    pub fn inner(self, block_type: &str) -> Self {
        match (self, block_type) {
            (Self::Variable, "validation")
            | (Self::Output | Self::Lifecycle, "precondition")
            | (Self::Lifecycle, "postcondition")
            | (Self::Check, "assert") => Self::Condition,
            (Self::Resource | Self::ModuleCall | Self::Removed, "lifecycle") => Self::Lifecycle,
            (Self::Lifecycle, "action_trigger") => Self::ActionTrigger,
            (Self::Resource | Self::Removed, "provisioner") => Self::Provisioner,
            (Self::Resource | Self::Removed | Self::Provisioner, "connection") => Self::Connection,
            (_, "dynamic") if self.takes_provider_blocks() => Self::Dynamic,
            (Self::ModuleCall, "_") | (Self::Dynamic, _) => Self::Nested,
            _ if self.takes_provider_blocks() => Self::Nested,
            _ => Self::Foreign,
        }
    }

    fn takes_provider_blocks(self) -> bool {
        matches!(self, Self::Resource | Self::Provider | Self::Provisioner | Self::Nested)
    }

    pub fn role(self, argument: &str) -> Role {
        match (self, argument) {
            (Self::Resource | Self::ModuleCall | Self::Output, "depends_on")
            | (Self::Lifecycle, "replace_triggered_by")
            | (Self::ActionTrigger, "actions") => Role::Address,
            (Self::Output, "value")
            | (Self::Lifecycle, "enabled")
            | (Self::ActionTrigger, "condition") => Role::Value,
            (
                Self::Variable
                | Self::Output
                | Self::Lifecycle
                | Self::ActionTrigger
                | Self::Removed
                | Self::Foreign,
                _,
            )
            | (Self::Resource | Self::Import, "provider")
            | (Self::Import, "to")
            | (Self::ModuleCall, "source" | "version" | "providers")
            | (Self::Provider, "alias" | "version")
            | (Self::Provisioner, "when" | "on_failure")
            | (Self::Dynamic, "iterator") => Role::Special,
            _ => Role::Value,
        }
    }

    /// Whether Terraform itself consumes this argument of a resource or module call.
    pub fn is_meta_argument(self, argument: &str) -> bool {
        matches!(self, Self::Resource | Self::ModuleCall | Self::Provider | Self::Import)
            && (self.role(argument) != Role::Value
                || matches!(argument, "count" | "for_each")
                || (self == Self::ModuleCall && argument == "ignore_nested_deprecations"))
    }
}

/// The name by which a `dynamic` block's content reads the current element.
pub fn iterator_name(dynamic: &Block) -> Option<&str> {
    dynamic.value("iterator").map_or(dynamic.label(0), crate::syntax::Expr::as_keyword)
}
