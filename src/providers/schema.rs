//! One type of resource through all sampled releases. Each fact says which of them it holds for.

use serde::{Deserialize, Serialize};

use super::Releases;
use crate::language::DeclKind;
use crate::source::Name;

/// What a provider has schemas for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum TypeKind {
    /// Its own block, whose type has no name.
    Provider,
    Resource,
    Data,
    Ephemeral,
}

impl TypeKind {
    pub const OF_RESOURCES: [Self; 3] = [Self::Resource, Self::Data, Self::Ephemeral];

    pub fn of(kind: DeclKind) -> Option<Self> {
        [Self::Provider].into_iter().chain(Self::OF_RESOURCES).find(|own| own.declares() == kind)
    }

    pub fn declares(self) -> DeclKind {
        match self {
            Self::Provider => DeclKind::Provider,
            Self::Resource => DeclKind::Resource,
            Self::Data => DeclKind::Data,
            Self::Ephemeral => DeclKind::Ephemeral,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Schema {
    /// The type itself, as a block.
    pub root: Member,
    /// Equal ones are shared. Each comes after those that it holds.
    pub bodies: Vec<Body>,
}

/// What a block or an object holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Body {
    /// Sorted by name.
    pub members: Vec<Member>,
    /// The releases for which that is not known.
    pub open: Releases,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Member {
    pub name: Name,
    /// No release has two.
    pub shapes: Vec<(Releases, Shape)>,
    /// For the releases in which its leaf is an object.
    pub body: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    pub syntax: Syntax,
    /// The collections around the leaf, outermost first.
    pub layers: Vec<Layer>,
    pub leaf: Leaf,
    pub flags: Flags,
    /// How many blocks there must be, and may be.
    pub min: usize,
    pub max: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Syntax {
    /// Its objects need all of their keys.
    Argument,
    /// An argument whose objects need only the keys that are required.
    NestedArgument,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Layer {
    List,
    Set,
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Leaf {
    Any,
    Bool,
    Number,
    String,
    Object,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Flags: u8 {
        const REQUIRED = 1;
        const OPTIONAL = 1 << 1;
        const SENSITIVE = 1 << 2;
        const DEPRECATED = 1 << 3;
        const WRITE_ONLY = 1 << 4;
        /// Its type is not known for sure, nor for an argument whether it may be blocks.
        const APPROXIMATE = 1 << 5;
    }
}

impl Shape {
    pub fn has(&self, flag: Flags) -> bool {
        self.flags.contains(flag)
    }

    pub fn is_settable(&self) -> bool {
        self.flags.intersects(Flags::REQUIRED | Flags::OPTIONAL)
    }

    pub fn is_argument(&self) -> bool {
        self.syntax != Syntax::Block
    }

    /// Terraform takes blocks for an argument that is a list or a set of objects too.
    pub fn takes_blocks(&self) -> bool {
        let has_objects =
            self.leaf == Leaf::Object && matches!(*self.layers, [Layer::List | Layer::Set]);
        !self.is_argument()
            || self.has(Flags::APPROXIMATE)
            || (self.syntax == Syntax::Argument && has_objects)
    }
}

impl Schema {
    /// Whether each body is there, and none holds itself. A file in the cache may be damaged.
    pub fn is_sound(&self) -> bool {
        let comes_before = |member: &Member, end| member.body.is_none_or(|body| body < end);
        comes_before(&self.root, self.bodies.len())
            && self
                .bodies
                .iter()
                .enumerate()
                .all(|(at, body)| body.members.iter().all(|member| comes_before(member, at)))
    }
}
