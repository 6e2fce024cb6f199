//! Files and blocks that differ from one another in the name of an environment.

use std::collections::BTreeMap;

use crate::model::{Module, Project};
use crate::source::{Extent, FileSystem, Span, paths};
use crate::syntax::{Body, Document, Expr, ExprKind, Part};

/// The names of environments, those of production first.
const NAMES: [&str; 15] = [
    "prod",
    "production",
    "prd",
    "preprod",
    "preproduction",
    "staging",
    "stage",
    "stg",
    "uat",
    "qa",
    "test",
    "dev",
    "development",
    "sandbox",
    "demo",
];
const PRODUCTION: usize = 3;

/// The words of a string or a reference, with what lies between them.
type Tokens<'a> = Vec<&'a str>;

/// One of several parallel files or blocks.
pub struct Member<'a> {
    pub name: &'static str,
    /// By the keys that lead to them.
    leaves: BTreeMap<String, (Span, Tokens<'a>)>,
}

/// A value that names a sibling, and is the same there.
pub struct Leftover {
    pub span: Span,
    pub own: &'static str,
    pub sibling: &'static str,
    pub twin: Span,
    /// The same value in a third sibling, which has its own name there.
    pub third: Option<Span>,
    /// Whether anything but the name speaks against sharing.
    pub is_suspect: bool,
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split_inclusive(|character: char| !character.is_ascii_alphanumeric());
    pieces.flat_map(|piece| {
        <[&str; 2]>::from(piece.split_at(
            piece.find(|character: char| !character.is_ascii_alphanumeric()).unwrap_or(piece.len()),
        ))
    })
}

/// The one environment that `tokens` name.
fn name_in<'t>(tokens: impl IntoIterator<Item = &'t str>) -> Option<&'static str> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut names = tokens.iter().filter_map(|token| NAMES.into_iter().find(|name| name == token));
    let is_negated = tokens.windows(3).any(|run| matches!(run, ["non" | "pre", "-" | "_", "prod"]));
    names.next().filter(|first| !is_negated && names.all(|other| other == *first))
}

fn renamed(text: &str, from: &str, to: &str) -> String {
    tokens(text).map(|token| if token == from { to } else { token }).collect()
}

fn spell<'a>(expr: &'a Expr, into: &mut Tokens<'a>) {
    match &expr.kind {
        ExprKind::String(text)
        | ExprKind::Name(text)
        | ExprKind::Attr(_, crate::syntax::Ident { name: text, .. }) => into.extend(tokens(text)),
        ExprKind::Template(parts) => into.extend(
            parts
                .iter()
                .filter_map(
                    |part| if let Part::Text(text, _) = part { Some(tokens(text)) } else { None },
                )
                .flatten(),
        ),
        // Code that chooses between environments names them all.
        ExprKind::Conditional(_) | ExprKind::Binary(..) => return,
        _ => {}
    }
    expr.for_each_child(&mut |child, _| spell(child, into));
}

impl<'a> Member<'a> {
    fn new(name: &'static str, body: &'a Body) -> Self {
        let mut member = Self { name, leaves: BTreeMap::new() };
        member.add_body("", body);
        member
    }

    fn add_body(&mut self, path: &str, body: &'a Body) {
        for attribute in body
            .attributes
            .iter()
            .filter(|attribute| !matches!(attribute.name(), "description" | "depends_on"))
        {
            self.add(format!("{path}/{}", attribute.name()), &attribute.value);
        }
        for block in &body.blocks {
            let labels: Vec<_> =
                block.labels.iter().map(|label| renamed(&label.name, self.name, "*")).collect();
            self.add_body(&format!("{path}/{} {}", block.kind(), labels.join(" ")), &block.body);
        }
    }

    fn add(&mut self, path: String, expr: &'a Expr) {
        if let Some(items) = expr.as_object() {
            for item in items {
                self.add(format!("{path}/{}", item.key.as_text().unwrap_or_default()), &item.value);
            }
        } else {
            let mut spelt = Vec::new();
            spell(expr, &mut spelt);
            self.leaves.entry(path).or_insert((expr.span, spelt));
        }
    }

    /// Whether its value at `path` is that of `other`, but for their names.
    fn follows(&self, other: &Self, path: &str) -> bool {
        let Some(((_, ours), (_, theirs))) = self.leaves.get(path).zip(other.leaves.get(path))
        else {
            return false;
        };
        ours != theirs
            && ours
                .iter()
                .map(|token| if *token == self.name { other.name } else { token })
                .eq(theirs.iter().copied())
    }

    pub fn leftovers(&self, siblings: &[Self]) -> Vec<Leftover> {
        let is_production = |member: &Self| NAMES[..PRODUCTION].contains(&member.name);
        let mut found = Vec::new();
        for sibling in siblings.iter().filter(|sibling| {
            sibling.name != self.name && !(is_production(self) && is_production(sibling))
        }) {
            if !self.leaves.keys().any(|path| self.follows(sibling, path)) {
                continue;
            }
            for (path, (span, spelt)) in self
                .leaves
                .iter()
                .filter(|(path, _)| !tokens(path).any(|token| token == sibling.name))
            {
                let is_same = |other: &Self| {
                    other
                        .leaves
                        .get(path)
                        .filter(|(_, theirs)| theirs == spelt)
                        .map(|(span, _)| *span)
                };
                let Some(twin) = is_same(sibling)
                    .filter(|_| name_in(spelt.iter().copied()) == Some(sibling.name))
                else {
                    continue;
                };
                let others = || {
                    siblings.iter().filter(|other| ![self.name, sibling.name].contains(&other.name))
                };
                let third = others()
                    .find(|other| other.follows(sibling, path))
                    .map(|other| other.leaves[path].0);
                let is_widespread = others().any(|other| is_same(other).is_some());
                let is_suspect = !is_widespread
                    && (is_production(self) || (third.is_some() && is_production(sibling)));
                found.push(Leftover {
                    span: *span,
                    own: self.name,
                    sibling: sibling.name,
                    twin,
                    third,
                    is_suspect,
                });
            }
        }
        found
    }

    /// A file whose path names an environment, and those whose paths name others in its place.
    pub fn of_file(project: &Project<'a>, document: &'a Document) -> Option<(Self, Vec<Self>)> {
        let path = &project.sources().file(document.file).path;
        let inside = paths::relative(path, &project.root);
        let (own, files) = (name_in(tokens(&inside))?, project.resolver.files(paths::parent(path)));
        let sibling = |name: &'static str| {
            let path = project.root.join(renamed(&inside, own, name));
            files.depend_on(&path, Extent::Itself);
            let file =
                files.is_file(&path).then(|| files.open_within(&project.root, &path).ok())??;
            (file.id != document.file).then(|| Self::new(name, &project.documents.parse(file).body))
        };
        let siblings: Vec<_> = NAMES.into_iter().filter_map(sibling).collect();
        (!siblings.is_empty()).then(|| (Self::new(own, &document.body), siblings))
    }

    /// The blocks of a module whose names differ only in an environment.
    pub fn families(module: &Module<'a>) -> Vec<Vec<Self>> {
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for decl in &module.decls {
            if let Some((name, block)) = name_in(tokens(decl.name())).zip(decl.block()) {
                let key = (block.kind(), decl.address.type_name, renamed(decl.name(), name, "*"));
                families.entry(key).or_default().push(Self::new(name, &block.body));
            }
        }
        families.into_values().filter(|family| family.len() > 1).collect()
    }
}
