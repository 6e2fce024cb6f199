//! What may stand in one block or object, and what may be read from it.

use std::fmt;
use std::sync::Arc;

use super::schema::{Body, Member, Schema};
use super::values::{Constrained, Constraints};
use super::{Flags, Layer, Leaf, Outlook, Provision, Releases, Ruling, Shape, TypeKind};
use crate::diag::wording::related;
use crate::source::Name;

#[derive(Clone)]
pub struct BlockSchema {
    provision: Arc<Provision>,
    schema: Arc<Schema>,
    kind: TypeKind,
    /// `None` for the type itself.
    nested_as: Option<Name>,
    /// Whether it is an object of an argument, though it may be written as a block.
    is_argument: bool,
    body: usize,
    /// The releases that have this block.
    within: Releases,
    constraints: Option<Arc<Constraints>>,
}

fn releases_where(member: &Member, holds: impl Fn(&Shape) -> bool) -> Releases {
    member.shapes.iter().filter(|(_, shape)| holds(shape)).map(|(releases, _)| *releases).collect()
}

impl Provision {
    /// `None` if no root gets a version that has the type.
    pub fn block(self: &Arc<Self>, kind: TypeKind, name: &str) -> Option<BlockSchema> {
        let schema = self.facts.schema(kind, name)?;
        let within = releases_where(&schema.root, |_| true);
        let body = schema.root.body.filter(|_| within.meets(self.schemas.picked))?;
        Some(BlockSchema {
            provision: Arc::clone(self),
            schema: Arc::clone(schema),
            kind,
            nested_as: None,
            is_argument: false,
            body,
            within,
            constraints: self.facts.values.as_ref().and_then(|values| values.of_type(kind, name)),
        })
    }

    /// On a type that some versions may lack.
    pub fn rule_on_type(&self, kind: TypeKind, name: &str) -> Option<Ruling> {
        let having = self
            .facts
            .schema(kind, name)
            .map_or(Releases::NONE, |schema| releases_where(&schema.root, |_| true));
        self.schemas.rule(self.schemas.candidates | having, having, || {
            // All types share a prefix, which would make any two short names alike.
            let own = |name| str::split_once(name, '_').map_or(name, |(_, own)| own);
            Outlook::of_name(own(name), self.facts.types_like(kind, name).into_iter().map(own))
        })
    }
}

impl BlockSchema {
    fn body(&self) -> &Body {
        &self.schema.bodies[self.body]
    }

    fn member(&self, name: &str) -> Option<&Member> {
        let members = &self.body().members;
        Some(&members[members.binary_search_by_key(&name, |member| &member.name).ok()?])
    }

    fn shapes_in<'s>(
        &'s self,
        member: Option<&'s Member>,
        releases: Releases,
    ) -> impl Iterator<Item = (Releases, &'s Shape)> + Clone {
        let all = member.into_iter().flat_map(|member| &member.shapes);
        all.map(move |(own, shape)| (*own & self.within & releases, shape))
            .filter(|(own, _)| !own.is_empty())
    }

    pub fn kind(&self) -> TypeKind {
        self.kind
    }

    pub fn type_name(&self) -> &str {
        &self.schema.root.name
    }

    /// What its values are held to.
    pub fn constraints(&self) -> Option<Constrained<'_>> {
        Some(Constrained::new(&self.provision, self.constraints.as_ref()?))
    }

    /// Whether `name` is later than all that is known of values.
    pub fn is_newer_than_constraints(&self, name: &str) -> bool {
        let probed = self.provision.values.newest();
        let at = self.provision.facts.samples.iter().position(|it| Some(it.version) == probed);
        let had = |at| self.releases_where(name, |_| true).meets(Releases::one(at));
        self.member(name).is_some() && !at.is_some_and(had)
    }

    pub fn is_nested(&self) -> bool {
        self.nested_as.is_some()
    }

    pub fn is_argument(&self) -> bool {
        self.is_argument
    }

    /// What `name` is in each release that has it.
    pub fn shapes(&self, name: &str) -> impl Iterator<Item = (Releases, &Shape)> + Clone {
        self.shapes_in(self.member(name), self.within)
    }

    /// The same in the releases that are admitted.
    pub fn admitted(&self, name: &str) -> impl Iterator<Item = &Shape> + Clone {
        self.shapes_in(self.member(name), self.provision.schemas.candidates).map(|(_, shape)| shape)
    }

    /// Its type, if all admitted releases that have it agree on that.
    pub fn agreed(&self, name: &str) -> Option<&Shape> {
        let mut shapes = self.admitted(name);
        let first = shapes.clone().next().filter(|_| !self.is_open())?;
        shapes
            .all(|shape| {
                !shape.has(Flags::APPROXIMATE)
                    && (&shape.layers, shape.leaf) == (&first.layers, first.leaf)
            })
            .then_some(first)
    }

    /// What it is in those that `init` would pick.
    pub fn picked(&self, name: &str) -> impl Iterator<Item = (Releases, &Shape)> + Clone {
        self.shapes_in(self.member(name), self.provision.schemas.picked)
    }

    /// The names that are so in a release that `init` would pick.
    pub fn names(&self, holds: impl Fn(&Shape) -> bool) -> impl Iterator<Item = &Name> {
        let members = self.body().members.iter();
        members
            .filter(move |member| {
                self.shapes_in(Some(member), self.provision.schemas.picked)
                    .any(|(_, shape)| holds(shape))
            })
            .map(|member| &member.name)
    }

    /// Whether an admitted release may hold names that are not known.
    pub fn is_open(&self) -> bool {
        self.body().open.meets(self.within & self.provision.schemas.candidates)
    }

    /// Whether `name` is there in every admitted release that has the block.
    pub fn surely_has(&self, name: &str) -> bool {
        self.releases_where(name, |_| true).covers(self.within & self.provision.schemas.candidates)
    }

    /// Those in which `name` is there, and is so.
    pub fn releases_where(&self, name: &str, holds: impl Fn(&Shape) -> bool) -> Releases {
        self.member(name)
            .map_or(Releases::NONE, |member| releases_where(member, holds) & self.within)
    }

    /// What `name` holds, in the releases in which it is so and holds objects.
    pub fn inner(&self, name: &str, holds: impl Fn(&Shape) -> bool) -> Option<Self> {
        let member = self.member(name)?;
        let within = self.within
            & releases_where(member, |shape| shape.leaf == Leaf::Object && holds(shape));
        let body = member.body.filter(|_| within.meets(self.provision.schemas.picked))?;
        let is_argument = releases_where(member, Shape::is_argument)
            .meets(within & self.provision.schemas.picked);
        Some(Self {
            nested_as: Some(member.name.clone()),
            is_argument,
            body,
            within,
            constraints: self.constraints.as_ref().and_then(|own| own.members.get(name).cloned()),
            ..self.clone()
        })
    }

    /// What a nested block of that type holds. One called `_` holds more of this one.
    pub fn of_block(&self, kind: &str) -> Option<Self> {
        if kind == "_" && !self.is_nested() {
            Some(self.clone())
        } else {
            self.inner(kind, |shape| shape.takes_blocks() && shape.is_settable())
        }
    }

    /// The same for what JSON, which writes a block as it does an object, has under `name`.
    pub fn of_json_block(&self, name: &str) -> Option<Self> {
        self.inner(name, |shape| !shape.is_argument() && shape.layers != [Layer::Map])
    }

    /// The same as [`Self::inner`] in just one release, picked or not, and of each key its shape.
    pub fn fields(&self, name: &str, release: Releases) -> Option<(Self, Vec<(&Name, &Shape)>)> {
        let body = self.member(name)?.body?;
        let members = self.schema.bodies[body].members.iter();
        let fields = members.filter_map(|member| {
            Some((&member.name, self.shapes_in(Some(member), release).next()?.1))
        });
        Some((Self { body, ..self.clone() }, fields.collect()))
    }

    /// Whether `name` is sensitive in any release, or seems to misspell what is.
    pub fn is_secret(&self, name: &str) -> bool {
        let is_sensitive =
            |shape: &Shape| shape.flags.intersects(Flags::SENSITIVE | Flags::WRITE_ONLY);
        match self.member(name) {
            Some(member) => member.shapes.iter().any(|(_, shape)| is_sensitive(shape)),
            None => related(name, self.names(is_sensitive).map(Name::as_str)).is_some(),
        }
    }

    pub fn is_deprecated(&self) -> bool {
        releases_where(&self.schema.root, |shape| shape.has(Flags::DEPRECATED))
            .covers(self.provision.schemas.picked & self.within)
    }

    /// On something that fails in the `refusing` releases.
    pub fn rule_against(&self, refusing: Releases, outlook: Outlook) -> Option<Ruling> {
        self.provision.schemas.rule(self.within, self.within - refusing, || outlook)
    }

    /// On something that works in the `accepting` releases, and in any that is not known in full.
    pub fn rule_for(&self, accepting: Releases, outlook: Outlook) -> Option<Ruling> {
        self.rule_against(self.within - accepting - self.body().open, outlook)
    }

    /// On a use of `name` that only some of its shapes allow. A misspelling makes `outlook` worse.
    pub fn rule_on_use(
        &self,
        name: &str,
        allows: impl Fn(&Shape) -> bool,
        outlook: Outlook,
    ) -> Option<Ruling> {
        let member = self.member(name);
        let accepting = member.map_or(Releases::NONE, |member| releases_where(member, allows))
            | self.body().open;
        self.provision.schemas.rule(self.within, accepting & self.within, || match member {
            Some(_) => outlook,
            None => outlook.min(Outlook::of_name(
                name,
                self.body().members.iter().map(|member| &*member.name),
            )),
        })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.schema, &other.schema)
            && Arc::ptr_eq(&self.provision, &other.provision)
            && (self.body, self.within) == (other.body, other.within)
    }
}

/// As the subject of a sentence.
impl fmt::Display for BlockSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.nested_as {
            write!(f, "`{name}` in ")?;
        }
        match self.kind {
            TypeKind::Provider => write!(f, "the {} provider", self.provision.address.name()),
            TypeKind::Resource => write!(f, "`{}`", self.type_name()),
            kind => write!(f, "the {} `{}`", kind.declares().noun(), self.type_name()),
        }
    }
}

impl fmt::Debug for BlockSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
