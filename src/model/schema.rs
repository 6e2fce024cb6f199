//! The arguments and blocks that the language's own blocks take, in Terraform or OpenTofu.

use super::Place;

#[derive(Clone, Copy, Default)]
pub struct Schema {
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
    pub blocks: &'static [&'static str],
    /// Whether any other argument is allowed too.
    pub has_open_arguments: bool,
    pub has_open_blocks: bool,
    /// Arguments that exclude each other.
    pub conflict: Option<[&'static str; 2]>,
}

impl Schema {
    /// `None` for a block that only a provider, or nothing here, defines.
    pub fn of(place: Place, block_type: &str, is_top_level: bool) -> Option<Self> {
        let closed =
            |required, optional, blocks| Self { required, optional, blocks, ..Self::default() };
        let repeated = Self {
            has_open_arguments: true,
            conflict: Some(["count", "for_each"]),
            ..Self::default()
        };
        Some(match (place, block_type) {
            (Place::Variable, _) => closed(
                &[],
                &[
                    "type",
                    "default",
                    "description",
                    "sensitive",
                    "nullable",
                    "ephemeral",
                    "deprecated",
                    "const",
                ],
                &["validation"],
            ),
            (Place::Output, _) => closed(
                &["value"],
                &["description", "sensitive", "ephemeral", "deprecated", "depends_on", "type"],
                &["precondition"],
            ),
            (Place::Resource, _) => {
                Self { blocks: &["lifecycle"], has_open_blocks: true, ..repeated }
            }
            (Place::ModuleCall, _) => {
                Self { required: &["source"], blocks: &["_", "lifecycle"], ..repeated }
            }
            (Place::Check, _) => closed(&[], &[], &["assert", "data"]),
            (Place::Import, _) => Self {
                conflict: Some(["id", "identity"]),
                ..closed(&["to"], &["id", "identity", "provider", "for_each"], &[])
            },
            (Place::Removed, _) => {
                closed(&["from"], &[], &["lifecycle", "provisioner", "connection"])
            }
            (Place::Condition, _) => closed(&["condition", "error_message"], &[], &[]),
            (Place::Lifecycle, _) => closed(
                &[],
                &[
                    "create_before_destroy",
                    "prevent_destroy",
                    "ignore_changes",
                    "replace_triggered_by",
                    "enabled",
                    "destroy",
                ],
                &["precondition", "postcondition", "action_trigger"],
            ),
            (Place::Foreign, "moved") if is_top_level => closed(&["from", "to"], &[], &[]),
            (Place::Foreign, "terraform") if is_top_level => closed(
                &[],
                &["required_version", "experiments", "language"],
                &[
                    "backend",
                    "cloud",
                    "required_providers",
                    "provider_meta",
                    "encryption",
                    "state_store",
                ],
            ),
            _ => return None,
        })
    }

    pub fn arguments(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.required.iter().chain(self.optional).copied()
    }
}
