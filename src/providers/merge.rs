//! Puts schemas together, so that equal bodies are stored once.

use std::collections::BTreeMap;
use std::ops::BitOr;

use rustc_hash::FxHashMap;

use super::Releases;
use super::schema::{Body, Member, Schema};

#[derive(Default)]
pub(super) struct Bodies {
    all: Vec<Body>,
    positions: FxHashMap<Body, usize>,
}

impl Bodies {
    pub fn add(&mut self, body: Body) -> usize {
        *self.positions.entry(body).or_insert_with_key(|body| {
            self.all.push(body.clone());
            self.all.len() - 1
        })
    }

    pub fn under(self, root: Member) -> Schema {
        Schema { root, bodies: self.all }
    }
}

/// A schema, with what each of its releases is in the merged one.
pub(super) struct Part<'p> {
    pub schema: Schema,
    pub releases: &'p [Releases],
}

impl Part<'_> {
    fn renumber(&self, own: Releases) -> Releases {
        own.positions().filter_map(|position| self.releases.get(position).copied()).collect()
    }
}

struct Merger<'m> {
    parts: &'m [Part<'m>],
    bodies: Bodies,
    /// By the part and the position of each body that went into one.
    done: FxHashMap<Vec<(usize, usize)>, usize>,
}

/// One schema for the releases of all `parts`, unless there are none.
pub(super) fn merge(parts: &[Part]) -> Option<Schema> {
    let mut merger = Merger { parts, bodies: Bodies::default(), done: FxHashMap::default() };
    let roots: Vec<_> = parts.iter().map(|part| &part.schema.root).enumerate().collect();
    let root = merger.member(&roots)?;
    Some(merger.bodies.under(root))
}

impl Merger<'_> {
    /// `namesakes` each come with the position of their part.
    fn member(&mut self, namesakes: &[(usize, &Member)]) -> Option<Member> {
        let mut merged =
            Member { name: namesakes.first()?.1.name.clone(), shapes: Vec::new(), body: None };
        for (part, member) in namesakes {
            for (releases, shape) in &member.shapes {
                let releases = self.parts[*part].renumber(*releases);
                match merged.shapes.iter_mut().find(|(_, known)| known == shape) {
                    Some((known, _)) => *known = *known | releases,
                    None => merged.shapes.push((releases, shape.clone())),
                }
            }
        }
        let bodies: Vec<_> =
            namesakes.iter().filter_map(|(part, member)| Some((*part, member.body?))).collect();
        merged.body = (!bodies.is_empty()).then(|| self.body(bodies));
        Some(merged)
    }

    fn body(&mut self, sources: Vec<(usize, usize)>) -> usize {
        if let Some(&position) = self.done.get(&sources) {
            return position;
        }
        let (parts, mut by_name, mut open) =
            (self.parts, BTreeMap::<_, Vec<_>>::new(), Releases::NONE);
        for &(part, position) in &sources {
            let body = &parts[part].schema.bodies[position];
            open = open.bitor(parts[part].renumber(body.open));
            for member in &body.members {
                by_name.entry(&member.name).or_default().push((part, member));
            }
        }
        let members = by_name.values().filter_map(|namesakes| self.member(namesakes)).collect();
        let position = self.bodies.add(Body { members, open });
        self.done.insert(sources, position);
        position
    }
}
