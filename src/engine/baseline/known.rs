//! Leaves out what a baseline has.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::path::{Path, PathBuf};

use super::Identifier;
use super::entries::{Baseline, Identity, Terms};
use crate::config::BaselineChoice;
use crate::engine::Error;
use crate::engine::load::Loaded;
use crate::engine::merge::milder_environments;
use crate::rules::Finding;
use crate::source::{FileSystem, Redactions, paths};

/// The baselines of one check, whose entries get used up.
pub struct Known<'k, 'l, 'a> {
    loaded: &'k Loaded<'l, 'a>,
    redactions: &'k Redactions,
    books: BTreeMap<PathBuf, Book<'k>>,
}

struct Book<'k> {
    baseline: Baseline,
    identifier: Identifier<'k>,
    /// The paths of entries whose file no longer exists, by rule.
    gone: BTreeMap<String, BTreeSet<String>>,
}

impl<'k, 'l, 'a> Known<'k, 'l, 'a> {
    pub fn new(loaded: &'k Loaded<'l, 'a>, redactions: &'k Redactions) -> Result<Self, Error> {
        let mut known = Self { loaded, redactions, books: BTreeMap::new() };
        if let BaselineChoice::File(path) = &loaded.settings.baseline {
            known.open(loaded.settings.working_dir.join(path), false)?;
        }
        Ok(known)
    }

    fn open(&mut self, path: PathBuf, may_be_missing: bool) -> Result<&mut Book<'k>, Error> {
        let Loaded { project, settings, .. } = *self.loaded;
        let entry = match self.books.entry(path) {
            btree_map::Entry::Occupied(entry) => return Ok(entry.into_mut()),
            btree_map::Entry::Vacant(entry) => entry,
        };
        let baseline = Baseline::read(project.sources(), settings, entry.key(), may_be_missing)?;
        let (roots, real) =
            (std::slice::from_ref(&project.root), project.sources().fs().resolve(entry.key()));
        let identifier = Identifier::new(project.documents, self.redactions, roots, Some(&real));
        let identities: Vec<_> = baseline.0.keys().collect();
        let mut gone = BTreeMap::<_, BTreeSet<_>>::new();
        let files = identities.chunk_by(|a, b| a.path == b.path);
        for Identity { path, rule, .. } in
            files.filter(|file| identifier.is_gone(&file[0].path)).flatten()
        {
            gone.entry(rule.clone()).or_default().insert(path.clone());
        }
        Ok(entry.insert(Book { baseline, identifier, gone }))
    }

    fn book_for(&mut self, file: &Path) -> Result<Option<&mut Book<'k>>, Error> {
        // One that only the configuration names may not have been written yet.
        self.loaded.policies.of(file).baseline.clone().map(|path| self.open(path, true)).transpose()
    }

    /// `groups` holds the findings of each identity, sorted by place. Of a group that is known for
    /// some environments, the others stay. Says how many groups have gone.
    pub fn drop_from(&mut self, groups: &mut Vec<Vec<Finding>>) -> Result<usize, Error> {
        let (sources, before) = (self.loaded.project.sources(), groups.len());
        // An entry goes to the finding that it fits best, rather than to the first.
        for fit in [Fit::Exact, Fit::Within, Fit::Partly] {
            for group in groups.iter_mut() {
                if let Some(book) = self.book_for(&sources.file(group[0].primary.span.file).path)? {
                    book.drop_from(group, fit);
                }
            }
            groups.retain(|group| !group.is_empty());
            if self.books.is_empty() {
                break;
            }
        }
        Ok(before - groups.len())
    }

    /// How many entries are left for the files and rules that `was_checked`.
    pub fn stale(
        &mut self,
        targets: &[PathBuf],
        was_checked: impl Fn(&Path, &str) -> bool,
    ) -> Result<usize, Error> {
        let configs = self
            .loaded
            .policies
            .files()
            .filter(|config| targets.iter().any(|target| config.starts_with(target)));
        for place in configs.chain(targets.iter().cloned()) {
            self.book_for(&place)?;
        }
        let left = |book: &Book| -> usize {
            let is_due = |identity: &Identity| {
                book.identifier.files(&identity.path).any(|file| was_checked(&file, &identity.rule))
            };
            let counts = book.baseline.0.iter().flat_map(|(identity, counts)| {
                counts.values().map(move |count| (identity, *count))
            });
            counts
                .filter(|(identity, count)| *count > 0 && is_due(identity))
                .fold(0, |sum, (_, count)| sum.saturating_add(count))
        };
        Ok(self.books.values().map(left).fold(0, usize::saturating_add))
    }
}

/// How well an entry has to fit a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    Exact,
    /// It is for the same file, and accepts the finding and more.
    Within,
    /// It may be for a file that has moved, or accept only some environments.
    Partly,
}

impl Book<'_> {
    fn drop_from(&mut self, group: &mut Vec<Finding>, fit: Fit) {
        let (rule, span) = (group[0].rule.clone(), group[0].primary.span);
        let spell = |finding: &Finding| {
            Some(self.identifier.environment(span, finding.occasion.environment.as_ref()?))
        };
        let environments: Vec<_> = group.iter().map(spell).collect();
        let own = Terms {
            severity: group.iter().filter_map(|finding| finding.verdict().severity()).max(),
            about: group[0].subject.names.iter().map(ToString::to_string).collect(),
            environments: environments.iter().cloned().collect::<Option<_>>().unwrap_or_default(),
            milder: milder_environments(group)
                .iter()
                .map(|name| self.identifier.environment(span, name))
                .collect(),
        };
        let here = self.identifier.identify(&rule, span);
        let unmasked =
            self.identifier.former_content(&rule, span).map(|content| content.at(&here.path));
        let mut places: Vec<_> = [here].into_iter().chain(unmasked).collect();
        if fit == Fit::Partly
            && let Some(gone) = self.gone.get(rule.as_str())
        {
            let content = self.identifier.content(&rule, span);
            let former: Vec<_> =
                former_paths(gone, &places[0].path).map(|path| content.at(path)).collect();
            places.extend(former);
        }
        for place in &places {
            for (terms, count) in self.baseline.0.get_mut(place).into_iter().flatten() {
                if *count == 0 || (fit == Fit::Exact && *terms != own) {
                    continue;
                }
                let is_gone = |path: &str| self.identifier.is_gone(path);
                match terms.new_environments(&own, place.path != places[0].path, is_gone) {
                    Some(new) if new.is_empty() || fit == Fit::Partly => {
                        let mut names = environments.iter();
                        group.retain(|_| {
                            names
                                .next()
                                .and_then(Option::as_ref)
                                .is_some_and(|name| new.contains(name))
                        });
                        *count -= 1;
                        return;
                    }
                    _ => {}
                }
            }
        }
    }
}

/// Those of `gone` with the same file name as `path`, the most alike first.
fn former_paths<'g>(
    gone: &'g BTreeSet<String>,
    path: &str,
) -> impl Iterator<Item = &'g String> + use<'g> {
    let shared =
        |other: &str| other.rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b).count();
    let name = paths::file_name(path.as_ref());
    let mut alike: Vec<_> =
        gone.iter().filter(|other| other.ends_with(name) && shared(other) > 0).collect();
    alike.sort_by_key(|other| Reverse(shared(other)));
    alike.into_iter()
}

impl Terms {
    /// The environments of `found` that these terms do not accept. `None` if they accept none of it.
    fn new_environments(
        &self,
        found: &Self,
        has_moved: bool,
        is_gone: impl Fn(&str) -> bool,
    ) -> Option<BTreeSet<String>> {
        // What a finding is about may be a path, which moves along.
        let is_same_subject = found.about.is_subset(&self.about)
            || (has_moved && found.about.len() <= self.about.len());
        match self.severity {
            None => return Some(BTreeSet::new()),
            accepted if accepted < found.severity || !is_same_subject => return None,
            _ if self.environments.is_empty() => return Some(BTreeSet::new()),
            _ if found.environments.is_empty() => return None,
            _ => {}
        }
        let new = &found.environments - &self.environments;
        let moved = self.environments.difference(&found.environments).filter(|old| is_gone(old));
        let new = if moved.count() >= new.len() { BTreeSet::new() } else { new };
        let severest =
            (self.severity == found.severity).then(|| &found.environments - &found.milder);
        Some(&new | &(&self.milder & &severest.unwrap_or_default()))
    }
}
