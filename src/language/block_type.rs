//! What an entry in the table of blocks says.

use super::blocks::{DYNAMIC, FILE, FOREIGN, NESTED};
use super::terragrunt::UNIT;
use super::test_blocks::{MOCK_FILE, TEST_FILE};
use super::{Argument, Role, Since, Strings};
use crate::diag::wording::nearest;
use crate::source::FileKind;

/// What a block declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DeclKind {
    Variable,
    Local,
    Output,
    Resource,
    Data,
    Ephemeral,
    Action,
    Module,
    Provider,
    Check,
    Import,
    Moved,
    Removed,
    Settings,
}

/// What a block is to those that evaluate or check what stands in it.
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
    /// A block that holds nothing to evaluate.
    Foreign,
}

/// What a block takes besides what its entry lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Others {
    Nothing,
    /// Blocks that a later release may have added.
    Blocks,
    /// Any argument, as a value.
    Arguments,
    /// The arguments and blocks of a provider's schema, which `dynamic` may generate.
    Provided,
    /// tfsift does not judge the rest, and reads its arguments in this way.
    Unjudged(Role),
}

#[derive(Clone, Copy, Debug)]
pub struct BlockType {
    pub name: &'static str,
    pub place: Place,
    pub declares: Option<DeclKind>,
    /// What each label stands for.
    pub labels: &'static [&'static str],
    pub arguments: &'static [Argument],
    pub blocks: &'static [BlockType],
    pub others: Others,
    /// For the arguments that are not listed.
    pub strings: Strings,
    /// Arguments that exclude each other.
    pub exclusive: &'static [&'static str],
    /// Arguments or blocks of which it must have one.
    pub needs_one: &'static [&'static str],
    /// Names that other blocks take, and this one surely does not.
    pub reserved: &'static [&'static str],
    /// What it is in full, for each first label that it can have.
    pub variants: &'static [BlockType],
    /// Whether a block can hold only one of these.
    pub is_single: bool,
    /// Whether an override file must not hold it.
    pub is_final: bool,
    pub since: Since,
}

impl BlockType {
    /// A configuration file, whose blocks are the top-level ones.
    pub const FILE: &Self = &FILE;

    /// The same for a file of any kind. `None` if it holds only values.
    pub fn of_file(kind: FileKind) -> Option<&'static Self> {
        match kind {
            FileKind::Variables(_) => None,
            FileKind::Unit => Some(&UNIT),
            FileKind::Test { .. } => Some(&TEST_FILE),
            FileKind::Mock => Some(&MOCK_FILE),
            _ => Some(&FILE),
        }
    }

    pub fn top_level(name: &str) -> Option<&'static Self> {
        Self::FILE.block(name)
    }

    /// The inner type that an unknown one was most likely meant to be.
    pub fn meant_by(&self, name: &str) -> Option<&'static Self> {
        self.block(match name {
            "var" | "vars" | "input" => "variable",
            "datasource" | "data_source" => "data",
            _ => nearest(name, self.blocks.iter().map(|block| block.name))?,
        })
    }

    /// The first inner type that takes a block called `name`.
    pub fn holder_of(&self, name: &str) -> Option<&'static Self> {
        let takes = |outer: &&Self| {
            outer.block(name).is_some() || outer.inner(name).place == Place::Dynamic
        };
        self.blocks.iter().find(takes)
    }

    pub fn variant(&self, label: Option<&str>) -> Option<&'static Self> {
        self.variants.iter().find(|variant| Some(variant.name) == label)
    }

    /// Whether Terraform has a meaning of its own for `name` here.
    pub fn owns(&self, name: &str) -> bool {
        self.argument(name).is_some() || self.block(name).is_some() || self.reserved.contains(&name)
    }

    pub fn argument(&self, name: &str) -> Option<&'static Argument> {
        self.arguments.iter().find(|argument| argument.name == name)
    }

    /// The type of that name, if the entry lists it.
    pub fn block(&self, name: &str) -> Option<&'static Self> {
        self.blocks.iter().find(|block| block.name == name)
    }

    /// What a block called `name` is inside this one, listed or not.
    pub fn inner(&self, name: &str) -> &'static Self {
        self.block(name).unwrap_or(match self.others {
            Others::Provided if name == DYNAMIC.name => &DYNAMIC,
            Others::Provided => &NESTED,
            _ if self.place == Place::Dynamic => &NESTED,
            _ => &FOREIGN,
        })
    }

    pub fn role(&self, argument: &str) -> Role {
        match (self.argument(argument), self.others) {
            (Some(Argument { role, .. }), _) => *role,
            (None, Others::Unjudged(role)) => role,
            (None, Others::Arguments | Others::Provided) => Role::Value,
            (None, Others::Nothing | Others::Blocks) => Role::Special,
        }
    }

    pub fn is_meta_argument(&self, argument: &str) -> bool {
        self.argument(argument).is_some_and(|argument| argument.is_meta)
    }

    pub fn strings_of(&self, argument: &str) -> Strings {
        self.argument(argument).map_or(self.strings, |argument| argument.strings)
    }
}

impl DeclKind {
    pub fn block_type(self) -> &'static BlockType {
        BlockType::FILE.blocks.iter().find(|block| block.declares == Some(self)).unwrap_or(&FOREIGN)
    }

    pub fn is_resource(self) -> bool {
        matches!(self, Self::Resource | Self::Data | Self::Ephemeral | Self::Action)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Local => "local value",
            Self::Data => "data source",
            Self::Ephemeral => "ephemeral resource",
            Self::Module => "module call",
            _ => self.block_type().name,
        }
    }
}
