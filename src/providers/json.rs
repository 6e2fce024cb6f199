//! Reads what `terraform providers schema -json` prints. `scripts/providers/schema.py` names the keys
//! that the bundled facts add.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

use super::merge::Bodies;
use super::schema::{Body, Member, Schema};
use super::{Flags, Layer, Leaf, ProviderAddress, Releases, Shape, Syntax, TypeKind};
use crate::source::Name;

#[derive(Deserialize)]
pub struct PrintedSchemas {
    provider_schemas: BTreeMap<String, PrintedSchema>,
}

/// One release of one provider.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PrintedSchema {
    provider: Option<Nested>,
    resource_schemas: BTreeMap<Name, Nested>,
    data_source_schemas: BTreeMap<Name, Nested>,
    ephemeral_resource_schemas: BTreeMap<Name, Nested>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Nested {
    block: Block,
    nesting_mode: String,
    min_items: usize,
    max_items: usize,
    approximate: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
#[expect(clippy::struct_field_names, reason = "Terraform names them")]
struct Block {
    attributes: BTreeMap<Name, Attribute>,
    block_types: BTreeMap<Name, Nested>,
    /// For the `nested_type` of an attribute.
    nesting_mode: String,
    deprecated: bool,
    open: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
#[expect(clippy::struct_excessive_bools, reason = "Terraform prints them so")]
struct Attribute {
    #[serde(rename = "type")]
    ty: Json,
    nested_type: Option<Block>,
    required: bool,
    optional: bool,
    sensitive: bool,
    deprecated: bool,
    write_only: bool,
    approximate: bool,
    required_keys: Vec<String>,
}

impl PrintedSchemas {
    pub fn by_provider(self) -> impl Iterator<Item = (ProviderAddress, PrintedSchema)> {
        self.provider_schemas
            .into_iter()
            .filter_map(|(source, schema)| Some((ProviderAddress::parse(&source)?, schema)))
    }
}

impl PrintedSchema {
    /// The most members that one block has. Each unknown name is compared with them all.
    pub fn width(&self) -> usize {
        let bodies = self.types().flat_map(|(_, schema)| schema.bodies);
        bodies.map(|body| body.members.len()).max().unwrap_or_default()
    }

    /// Sorted by kind and name, for a release that is the first.
    pub(super) fn types(&self) -> impl Iterator<Item = (TypeKind, Schema)> {
        let own = self.provider.iter().map(|nested| (TypeKind::Provider, Name::default(), nested));
        let tables =
            [&self.resource_schemas, &self.data_source_schemas, &self.ephemeral_resource_schemas];
        let named = TypeKind::OF_RESOURCES.into_iter().zip(tables).flat_map(|(kind, table)| {
            table.iter().map(move |(name, nested)| (kind, name.clone(), nested))
        });
        own.chain(named).map(|(kind, name, nested)| {
            let mut bodies = Bodies::default();
            let root = nested.member(name, &mut bodies);
            (kind, bodies.under(root))
        })
    }
}

fn layer(word: &str) -> Option<Layer> {
    match word {
        "list" => Some(Layer::List),
        "set" => Some(Layer::Set),
        "map" => Some(Layer::Map),
        _ => None,
    }
}

fn flags<const N: usize>(each: [(bool, Flags); N]) -> Flags {
    each.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect()
}

fn member(name: Name, shape: Shape, body: Option<usize>) -> Member {
    Member { name, shapes: vec![(Releases::one(0), shape)], body }
}

impl Nested {
    fn member(&self, name: Name, bodies: &mut Bodies) -> Member {
        let layer = layer(&self.nesting_mode);
        let shape = Shape {
            syntax: Syntax::Block,
            layers: Vec::from_iter(layer),
            leaf: Leaf::Object,
            flags: flags([
                (self.min_items > 0, Flags::REQUIRED),
                (self.min_items == 0, Flags::OPTIONAL),
                (self.block.deprecated, Flags::DEPRECATED),
                (self.approximate, Flags::APPROXIMATE),
            ]),
            min: self.min_items,
            max: if layer.is_none() {
                Some(1)
            } else {
                Some(self.max_items).filter(|max| *max > 0)
            },
        };
        member(name, shape, Some(self.block.body(bodies)))
    }
}

impl Block {
    fn body(&self, bodies: &mut Bodies) -> usize {
        let mut members: Vec<_> = self
            .attributes
            .iter()
            .map(|(name, attribute)| attribute.member(name.clone(), bodies))
            .collect();
        members.extend(
            self.block_types.iter().map(|(name, nested)| nested.member(name.clone(), bodies)),
        );
        members.sort_by(|a, b| a.name.cmp(&b.name));
        bodies
            .add(Body { members, open: if self.open { Releases::one(0) } else { Releases::NONE } })
    }
}

impl Attribute {
    fn member(&self, name: Name, bodies: &mut Bodies) -> Member {
        let flags = flags([
            (self.required, Flags::REQUIRED),
            (self.optional, Flags::OPTIONAL),
            (self.sensitive, Flags::SENSITIVE),
            (self.deprecated, Flags::DEPRECATED),
            (self.write_only, Flags::WRITE_ONLY),
            (self.approximate, Flags::APPROXIMATE),
        ]);
        let Some(nested) = &self.nested_type else {
            return typed(name, &self.ty, flags, &self.required_keys, bodies);
        };
        let layers = Vec::from_iter(layer(&nested.nesting_mode));
        let shape = Shape {
            syntax: Syntax::NestedArgument,
            layers,
            leaf: Leaf::Object,
            flags,
            min: 0,
            max: None,
        };
        member(name, shape, Some(nested.body(bodies)))
    }
}

/// An argument of a type such as `["list", ["object", { "port": "number" }]]`.
fn typed(
    name: Name,
    mut ty: &Json,
    flags: Flags,
    required_keys: &[String],
    bodies: &mut Bodies,
) -> Member {
    let mut layers = Vec::new();
    while let Some(outer) = ty[0].as_str().and_then(layer) {
        layers.push(outer);
        ty = &ty[1];
    }
    let body = ty[1].as_object().map(|fields| {
        let field = |(key, ty): (&String, &Json)| {
            let presence =
                if required_keys.contains(key) { Flags::REQUIRED } else { Flags::OPTIONAL };
            let is_settable = flags.intersects(Flags::REQUIRED | Flags::OPTIONAL);
            typed(key.into(), ty, if is_settable { presence } else { Flags::empty() }, &[], bodies)
        };
        let mut members: Vec<_> = fields.iter().map(field).collect();
        members.sort_by(|a, b| a.name.cmp(&b.name));
        bodies.add(Body { members, open: Releases::NONE })
    });
    let leaf = match ty.as_str() {
        Some("bool") => Leaf::Bool,
        Some("number") => Leaf::Number,
        Some("string") => Leaf::String,
        _ if body.is_some() => Leaf::Object,
        _ => Leaf::Any,
    };
    // A third element lists the keys that an object may lack.
    let flags = if ty[2].is_null() { flags } else { flags | Flags::APPROXIMATE };
    member(name, Shape { syntax: Syntax::Argument, layers, leaf, flags, min: 0, max: None }, body)
}
