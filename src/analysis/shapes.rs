//! Holds the names and the nesting of a block against its provider's schema. Values are the
//! evaluator's concern.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use super::entries::{Content, Entry, Written};
use crate::diag::wording::{related, slip_for};
use crate::diag::{Doubt, Verdict};
use crate::eval::{Ground, Objection};
use crate::model::{Decl, Module, Project, Site};
use crate::providers::{BlockSchema, Flags, Layer, Leaf, Outlook, Shape, TypeKind};
use crate::source::{Name, Span};
use crate::syntax::{Block, Expr, ExprKind};
use crate::value::Value;

struct Walk<'w, 'a> {
    analysis: &'w Analysis<'a>,
    project: &'w Project<'a>,
    module: &'w Module<'a>,
    decl: &'w Decl<'a>,
    /// Why a file out of sight may add what is missing.
    doubt_of_absence: Option<Doubt>,
    known_kinds: FxHashMap<&'a str, bool>,
    found: Vec<Objection>,
}

impl<'a> Analysis<'a> {
    pub fn objections_to_shape(&self, project: &Project<'a>, site: Site) -> Vec<Objection> {
        let (module, decl) = (project.module(site.module), project.decl(site));
        let Some((block, schema)) = decl.block().zip(project.schema(site.module, site)) else {
            return Vec::new();
        };
        let doubt_of_absence = project.completeness(site.module).doubt_of_names();
        let mut walk = Walk {
            analysis: self,
            project,
            module,
            decl,
            doubt_of_absence,
            known_kinds: FxHashMap::default(),
            found: Vec::new(),
        };
        let entries = Written::Block(block).entries(Some(decl.kind().block_type()));
        // Terraform does not look at an empty `provider` block.
        if !entries.is_empty() || schema.kind() != TypeKind::Provider {
            walk.body(schema, &entries, decl.span);
        }
        walk.found
    }
}

fn doubt_all(objections: &mut [Objection], doubt: Option<Doubt>) {
    for objection in objections {
        objection.doubt = objection.doubt.or(doubt);
    }
}

impl<'a> Walk<'_, 'a> {
    fn is_json(&self, span: Span) -> bool {
        self.project.sources().file(span.file).is_json()
    }

    /// The names that Terraform itself takes in the block of `schema`.
    fn terraforms_own(&self, schema: &BlockSchema) -> impl Iterator<Item = &'static str> + use<> {
        let own = (!schema.is_nested()).then(|| self.decl.kind().block_type());
        own.into_iter().flat_map(|own| {
            own.arguments
                .iter()
                .map(|argument| argument.name)
                .chain(own.blocks.iter().map(|block| block.name))
        })
    }

    fn body(&mut self, schema: &BlockSchema, entries: &[Entry<'a>], header: Span) {
        let mut present: FxHashSet<Name> = entries.iter().map(|entry| entry.name.into()).collect();
        let mut misspelt = Vec::new();
        let (mut generated, mut arguments) = (FxHashSet::default(), FxHashMap::default());
        for entry in entries {
            if let Some(objection) = self.to_name(schema, entry, &present) {
                misspelt.extend(meant_by(&objection));
                self.found.push(objection);
            } else {
                let first = self.found.len();
                self.entry(schema, entry);
                self.found.extend(
                    arguments
                        .get(entry.name)
                        .and_then(|earlier| self.to_repeat(schema, entry, *earlier)),
                );
                // Terraform gives up on the blocks of a type at the first that is not known.
                doubt_all(
                    &mut self.found[first..],
                    generated.contains(entry.name).then_some(Doubt::BesideUnknown),
                );
            }
            arguments.extend(
                matches!(entry.content, Content::Value(_)).then_some((entry.name, entry.span)),
            );
            generated.extend(matches!(entry.content, Content::Dynamic(_)).then_some(entry.name));
        }
        let mut counted = FxHashSet::default();
        for entry in entries.iter().filter(|entry| counted.insert(entry.name)) {
            self.count(schema, entry.name, entries);
        }
        // What is misspelt is one mistake, and not missing as well.
        present.extend(misspelt);
        let first = self.found.len();
        for name in
            schema.names(|shape| shape.has(Flags::REQUIRED)).filter(|name| !present.contains(*name))
        {
            self.found.extend(to_absence(schema, name, header));
        }
        if self.found.len() > first {
            let is_unseen = schema.is_argument() && !self.is_known_around(header);
            doubt_all(
                &mut self.found[first..],
                self.doubt_of_absence.or(is_unseen.then_some(Doubt::BesideUnknown)),
            );
        }
    }

    /// Whether all is known of the outermost nested block around `span`, and of those of its type. Only
    /// then does a provider look into them.
    fn is_known_around(&mut self, span: Span) -> bool {
        let Some(body) = self.decl.block().map(|block| &block.body) else { return false };
        let kind = body.block_at(span).map_or("", Block::generated_type);
        let is_known = |value: &Expr| {
            value.is_scalar_literal()
                || self.analysis.record.get(value).is_some_and(Value::is_known)
        };
        *self.known_kinds.entry(kind).or_insert_with(|| {
            let alike = body.blocks.iter().filter(|block| block.generated_type() == kind);
            alike
                .flat_map(|block| block.body.all_attributes())
                .all(|argument| is_known(&argument.value))
        })
    }

    /// If `entry` has a name that the schema lacks, or has only in another syntax.
    fn to_name(
        &self,
        schema: &BlockSchema,
        entry: &Entry<'a>,
        present: &FxHashSet<Name>,
    ) -> Option<Objection> {
        let Entry { name, span, content } = *entry;
        let (is_value, may_be_blocks) = match content {
            Content::Value(value) => {
                (true, self.is_json(span) && Written::in_json(value).is_some())
            }
            Content::Block(_) | Content::Dynamic(_) => (false, true),
        };
        let allows = |shape: &Shape| {
            (is_value && shape.is_argument()) || (may_be_blocks && shape.takes_blocks())
        };
        let shape = schema.picked(name).map(|(_, shape)| shape).find(|shape| !allows(shape));
        let lacks_required =
            || schema.names(|shape| shape.has(Flags::REQUIRED)).any(|name| !present.contains(name));
        let terraforms = || self.terraforms_own(schema);
        let outlook = match shape {
            // Blocks have become arguments in a later version, but a string or a map never a block.
            Some(shape) if shape.leaf != Leaf::Object => Outlook::Hopeless,
            Some(_) => Outlook::Possible,
            None if schema.shapes(name).next().is_some() => Outlook::Open,
            None if slip_for(name, terraforms().chain(["dynamic"])).is_some() => Outlook::Hopeless,
            // It likely stands in for what is missing.
            None if lacks_required() => Outlook::Possible,
            None => Outlook::Open,
        };
        let known = || {
            let is_free = |other: &&Name| {
                !present.contains(*other) || (!is_value && schema.of_block(other).is_some())
            };
            schema
                .names(Shape::is_settable)
                .filter(is_free)
                .cloned()
                .chain(terraforms().map(Name::from))
                .collect()
        };
        Objection::new(schema, name, span, schema.rule_on_use(name, allows, outlook), || {
            match (shape, is_value) {
                (Some(_), true) => Ground::ArgumentForBlock,
                (Some(_), false) => Ground::BlockForArgument,
                (None, true) => Ground::UnknownArgument(known()),
                (None, false) => Ground::UnknownBlock(known()),
            }
        })
    }

    /// If `entry` follows an argument of its name. In HCL, a second argument is a syntax error.
    fn to_repeat(&self, schema: &BlockSchema, entry: &Entry, earlier: Span) -> Option<Objection> {
        let is_reported = matches!(entry.content, Content::Value(_)) && !self.is_json(entry.span);
        let ruling =
            schema.rule_on_use(entry.name, |shape| !shape.is_argument(), Outlook::Hopeless);
        Objection::new(schema, entry.name, entry.span, ruling.filter(|_| !is_reported), || {
            Ground::SetTwice(earlier)
        })
    }

    fn entry(&mut self, schema: &BlockSchema, entry: &Entry<'a>) {
        let Entry { name, span, content } = *entry;
        let object = |allows: fn(&Shape) -> bool, outlook, ground| {
            Objection::new(schema, name, span, schema.rule_on_use(name, allows, outlook), || ground)
        };
        if !matches!(content, Content::Value(value) if matches!(value.kind, ExprKind::Null)) {
            self.found.extend(super::reads::to_deprecated(schema, name, span));
        }
        match content {
            Content::Value(value) => {
                let Some(inner) = self.is_json(span).then(|| schema.of_json_block(name)).flatten()
                else {
                    return;
                };
                for (written, place) in Written::in_json(value).into_iter().flatten() {
                    self.body(
                        &inner,
                        &written.entries(None),
                        place.with_range(place.start()..place.start() + 1),
                    );
                }
            }
            Content::Block(block) => {
                let takes_labels =
                    schema.picked(name).any(|(_, shape)| shape.layers == [Layer::Map]);
                self.found.extend(if block.labels.is_empty() || takes_labels {
                    object(Shape::is_settable, Outlook::Possible, Ground::ReadOnly)
                } else {
                    object(|_| false, Outlook::Hopeless, Ground::Labelled)
                });
                // That is a `dynamic` block gone wrong, and is reported as such.
                let is_meant_dynamic = block.attribute("for_each").is_some()
                    && block.nested("content").next().is_some();
                if let Some(inner) = schema.of_block(name).filter(|_| !is_meant_dynamic) {
                    self.body(&inner, &Written::Block(block).entries(None), block.header());
                }
            }
            Content::Dynamic(dynamic) => {
                let Some((inner, content)) =
                    schema.of_block(name).zip(dynamic.nested("content").next())
                else {
                    return;
                };
                let first = self.found.len();
                self.body(&inner, &Written::Block(content).entries(None), dynamic.header());
                if self.found.len() > first {
                    self.doubt_content(first, dynamic);
                }
            }
        }
    }

    /// Adds the doubts about the objections from the `first` on, which lie in `dynamic`.
    fn doubt_content(&mut self, first: usize, dynamic: &Block) {
        let of_shape = self.analysis.doubt_of_shape(self.module, self.decl, dynamic);
        let of_content = self.analysis.doubt_of_content(std::iter::once(dynamic));
        for objection in &mut self.found[first..] {
            // Until it generates them, Terraform neither counts them nor shows them to the provider.
            let needs_content = matches!(
                objection.ground,
                Ground::TooManyBlocks { .. }
                    | Ground::TooFewBlocks { found: 1.., .. }
                    | Ground::ReadOnly
            );
            objection.doubt = objection.doubt.or(if needs_content { of_content } else { of_shape });
        }
    }

    /// The evaluator counts those to which a `dynamic` block adds.
    fn count(&mut self, schema: &BlockSchema, name: &str, entries: &[Entry<'a>]) {
        if schema.picked(name).all(|(_, shape)| shape.is_argument()) {
            return;
        }
        let places = |entry: &Entry<'a>| match entry.content {
            Content::Block(block) => Some(vec![block.header()]),
            Content::Value(value) if self.is_json(entry.span) => {
                Some(vec![entry.span; Written::in_json(value)?.len()])
            }
            Content::Value(_) | Content::Dynamic(_) => None,
        };
        let mut namesakes = entries.iter().filter(|entry| entry.name == name);
        let Some(all) =
            namesakes.clone().map(places).collect::<Option<Vec<_>>>().map(|each| each.concat())
        else {
            return;
        };
        let place = all.last().copied().or_else(|| Some(namesakes.next()?.span));
        self.found
            .extend(place.and_then(|place| Objection::to_count(schema, name, place, all.len())));
    }
}

fn to_absence(schema: &BlockSchema, name: &str, header: Span) -> Option<Objection> {
    if schema.picked(name).all(|(_, shape)| !shape.is_argument()) {
        return Objection::to_count(schema, name, header, 0);
    }
    let needing = schema.releases_where(name, |shape| shape.has(Flags::REQUIRED));
    // Terraform asks for what a provider's own block lacks, or the provider reads its environment.
    let ruling = schema
        .rule_against(needing, Outlook::Possible)
        .filter(|_| schema.kind() != TypeKind::Provider || schema.is_nested());
    Objection::new(schema, name, header, ruling, || Ground::MissingArgument)
}

/// The name that an unknown one is reported as a slip for.
fn meant_by(objection: &Objection) -> Option<Name> {
    let (Ground::UnknownArgument(known) | Ground::UnknownBlock(known)) = &objection.ground else {
        return None;
    };
    let is_reported = Verdict::reports(&objection.doubts().collect::<Vec<_>>());
    related(&objection.name, known.iter().map(Name::as_str)).filter(|_| is_reported).map(Name::from)
}
