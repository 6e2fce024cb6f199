//! What holds for each file of a project, given the flags and the nearest configuration file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use elsa::sync::FrozenMap;
use ignore::gitignore::Gitignore;
use rustc_hash::FxHashMap;

use super::file::{Config, Layer, Mistake, Root, RuleSettings};
use super::{BaselineChoice, Chain, ChainReader, ConfigError, FailOn, Settings, choice};
use crate::custom::Definition;
use crate::diag::Severity;
use crate::inputs::{Configured, FilePatterns};
use crate::language::Dialect;
use crate::model::{ModuleId, Project};
use crate::rules::{Group, Options, Rule, RuleSet};
use crate::source::{FileId, FileSystem, Name, SETTINGS_FILE, Sources, paths};
use crate::syntax::Documents;

pub struct Policy<'p> {
    /// Sorted by name.
    pub rules: Vec<&'p Rule>,
    pub fail_on: FailOn,
    pub baseline: Option<PathBuf>,
    settings: FxHashMap<Name, (RuleSettings, Option<Options>)>,
}

impl Policy<'_> {
    pub fn runs(&self, rule: &str) -> bool {
        self.rules.binary_search_by_key(&rule, |it| &it.name).is_ok()
    }

    pub fn severity(&self, rule: &str) -> Option<Severity> {
        self.settings.get(rule).and_then(|(settings, _)| settings.severity)
    }

    pub fn fixes(&self, rule: &str) -> bool {
        self.settings.get(rule).is_none_or(|(settings, _)| settings.fix != Some(false))
    }

    pub fn options(&self, rule: &str) -> Option<Options> {
        self.settings.get(rule).and_then(|(_, options)| options.clone())
    }
}

/// Which configuration file, and which of its overrides.
type Key = (Option<usize>, Vec<usize>);

pub struct Policies<'p> {
    settings: &'p Settings,
    pub known: &'p RuleSet,
    sources: &'p Sources,
    /// Outer ones first.
    chains: &'p [Chain],
    made: Mutex<FxHashMap<Key, Arc<Policy<'p>>>>,
    by_file: FrozenMap<FileId, Arc<Policy<'p>>>,
}

/// Reads the one file that the flags name, or else the nearest above `root` and those `inside`, outer ones
/// first. One that is broken is an error only if it `matters`.
pub fn read_chains(
    settings: &Settings,
    builtin: &RuleSet,
    documents: &Documents,
    root: &Path,
    inside: &[PathBuf],
    matters: impl Fn(&Path) -> bool,
) -> Result<Vec<Chain>, ConfigError> {
    let sources = &documents.sources;
    let above =
        root.ancestors().map(|dir| dir.join(SETTINGS_FILE)).find(|path| sources.fs().exists(path));
    let mut files: Vec<_> = match &settings.config {
        Some(path) => vec![sources.fs().resolve(&settings.working_dir.join(path))],
        None => above.into_iter().chain(inside.iter().cloned()).collect(),
    };
    files.sort_by_key(|it| (it.components().count(), it.clone()));
    files.dedup();
    let (mut chains, mut reader) = (Vec::new(), ChainReader::new(settings, documents, builtin));
    for path in &files {
        if Policies::new(settings, builtin, sources, &chains).excludes(path) {
            continue;
        }
        match reader.read(path) {
            Ok(chain) => chains.push(chain),
            Err(_) if settings.is_lenient || (settings.config.is_none() && !matters(path)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(chains)
}

impl<'p> Policies<'p> {
    pub fn new(
        settings: &'p Settings,
        known: &'p RuleSet,
        sources: &'p Sources,
        chains: &'p [Chain],
    ) -> Self {
        Self { settings, known, sources, chains, made: Mutex::default(), by_file: FrozenMap::new() }
    }

    /// `path` as the patterns of one part of `chain` see it, if that has a say there.
    fn relative<'r>(&self, chain: &Chain, config: &Config, path: &'r Path) -> Option<&'r Path> {
        let from_here = || path.strip_prefix(&self.settings.working_dir).unwrap_or(Path::new(""));
        let own = path
            .strip_prefix(&chain.own().dir)
            .ok()
            .or_else(|| self.settings.config.is_some().then(from_here))?;
        Some(path.strip_prefix(&config.dir).unwrap_or(own))
    }

    fn nearest(&self, path: &Path) -> Option<usize> {
        self.chains.iter().rposition(|chain| self.relative(chain, chain.own(), path).is_some())
    }

    /// An outer file's `exclude` holds even where an inner one has taken over.
    pub fn excludes(&self, file: &Path) -> bool {
        self.leaves_out(file, false)
    }

    pub fn excludes_dir(&self, dir: &Path) -> bool {
        self.leaves_out(dir, true)
    }

    fn leaves_out(&self, path: &Path, is_dir: bool) -> bool {
        self.chains.iter().any(|chain| {
            let mut configs = chain.configs().filter(|config| !config.exclude.is_empty());
            configs.any(|config| {
                self.relative(chain, config, path)
                    .is_some_and(|inside| matches(&config.exclude, inside, is_dir))
            })
        })
    }

    /// A path in the directory of each configuration.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.chains.iter().map(|chain| chain.own().dir.join(SETTINGS_FILE))
    }

    /// Whether `path` is the configuration file that the flags name, one that is extended, a file of rules or a baseline.
    pub fn rest_on(&self, path: &Path) -> bool {
        let named =
            if let BaselineChoice::File(it) = &self.settings.baseline { Some(it) } else { None };
        let baselines = self
            .chains
            .iter()
            .flat_map(Chain::configs)
            .filter_map(|config| config.baseline.as_ref());
        let drawn_on = self.chains.iter().flat_map(|chain| {
            chain
                .files()
                .map(|file| &self.sources.file(file).path)
                .filter(|file| **file != chain.path)
        });
        let configured = baselines.chain(drawn_on);
        let mut files = configured.chain(named).chain(&self.settings.config);
        files.any(|it| paths::normalize(&self.settings.working_dir.join(it)) == path)
    }

    pub fn dialect(&self, dir: &Path) -> Option<Dialect> {
        self.chains[self.nearest(dir)?].configs().rev().find_map(|config| config.dialect)
    }

    pub fn of_file(&self, file: FileId) -> &Policy<'p> {
        self.by_file
            .get(&file)
            .unwrap_or_else(|| self.by_file.insert(file, self.of(&self.sources.file(file).path)))
    }

    pub fn of(&self, path: &Path) -> Arc<Policy<'p>> {
        let key = self.nearest(path).map_or((None, Vec::new()), |at| {
            let chain = &self.chains[at];
            let holds = |(config, paths)| {
                self.relative(chain, config, path)
                    .is_some_and(|inside| matches(paths, inside, false))
            };
            let overrides = chain
                .configs()
                .flat_map(|config| config.overrides.iter().map(move |(paths, _)| (config, paths)));
            (
                Some(at),
                overrides
                    .enumerate()
                    .filter(|(_, place)| holds(*place))
                    .map(|(position, _)| position)
                    .collect(),
            )
        });
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(made.entry(key).or_insert_with_key(|key| Arc::new(self.make(key))))
    }

    fn make(&self, (at, overrides): &Key) -> Policy<'p> {
        let chain = at.map(|at| &self.chains[at]);
        let configs = || chain.into_iter().flat_map(Chain::configs);
        let definitions = chain.map_or(&[][..], |chain| &chain.definitions);
        let tops: Vec<_> = configs().map(|config| &config.top).collect();
        let all: Vec<&Layer> =
            configs().flat_map(|config| &config.overrides).map(|(_, layer)| layer).collect();
        let overrides: Vec<_> = overrides.iter().map(|at| all[*at]).collect();
        // A team's rule has the severity that it states, whatever is in doubt.
        let stated = |definition: &Arc<Definition>| {
            (
                definition.name.clone(),
                RuleSettings { severity: Some(definition.severity), ..RuleSettings::default() },
            )
        };
        let mut merged: FxHashMap<_, _> = definitions.iter().map(stated).collect();
        for (rule, own) in tops.iter().chain(&overrides).flat_map(|it| &it.rules) {
            let all = merged.entry(rule.clone()).or_default();
            all.severity = own.severity.or(all.severity);
            all.fix = own.fix.or(all.fix);
            all.options.extend(own.options.clone());
        }
        let settings = merged.into_iter().map(|(name, all)| {
            let options = self
                .known
                .find(&name)
                .and_then(|rule| (rule.options.as_ref()?.read)(all.options.clone()).ok());
            let origin = definitions
                .iter()
                .find(|definition| definition.name == name)
                .map(|definition| Arc::new(definition.file) as Options);
            (name, (all, options.or(origin)))
        });
        let [tops, overrides] = [&tops, &overrides]
            .map(|layers| layers.iter().map(|layer| &layer.choice).collect::<Vec<_>>());
        let mut rules = choice::rules(self.known, &self.settings.choice, &tops, &overrides);
        rules.retain(|rule| {
            rule.group != Group::Custom
                || definitions.iter().any(|definition| definition.name == rule.name)
        });
        Policy {
            rules,
            fail_on: self
                .settings
                .fail_on
                .or(configs().rev().find_map(|config| config.fail_on))
                .unwrap_or_default(),
            baseline: match &self.settings.baseline {
                BaselineChoice::Configured => chain.and_then(|chain| {
                    chain.local().rev().find_map(|(_, config)| config.baseline.clone())
                }),
                BaselineChoice::File(path) => Some(self.settings.working_dir.join(path)),
                BaselineChoice::None => None,
            },
            settings: settings.collect(),
        }
    }

    /// Every rule that runs on some file, and perhaps others.
    pub fn possible_rules(&self) -> Vec<&'p Rule> {
        let keys = self.chains.iter().enumerate().flat_map(|(at, chain)| {
            let count = chain.configs().map(|config| config.overrides.len()).sum();
            (0..count)
                .map(move |one| (Some(at), vec![one]))
                .chain([(Some(at), Vec::new()), (Some(at), (0..count).collect())])
        });
        let policies: Vec<_> = keys.chain([(None, Vec::new())]).map(|it| self.make(&it)).collect();
        self.known
            .iter()
            .filter(|rule| policies.iter().any(|policy| policy.runs(&rule.name)))
            .collect()
    }

    pub fn environments(&self, project: &Project) -> Result<Vec<Configured>, ConfigError> {
        let mut environments = Vec::new();
        for (chain, (file, config)) in
            self.chains.iter().flat_map(|chain| chain.local().map(move |part| (chain, part)))
        {
            let (file, is_own) = (self.sources.file(*file), std::ptr::eq(config, chain.own()));
            for root in &config.roots {
                let is_meant = |id: &ModuleId| {
                    let relative = self.relative(chain, config, &project.folder(*id).dir);
                    relative.is_some_and(|dir| {
                        root.dirs.is_match(if dir == "" { Path::new(".") } else { dir })
                    })
                };
                let meant: Vec<_> = project.module_ids().filter(is_meant).collect();
                if let Some(mistake) = self.mistake_in(project, root, &meant)
                    && is_own
                    && !self.settings.is_lenient
                {
                    return Err(ConfigError::new(file, mistake, &self.settings.working_dir));
                }
                let patterns = FilePatterns(
                    root.var_files.iter().map(|name| name.get_ref().clone()).collect(),
                );
                environments
                    .extend(meant.into_iter().flat_map(|id| patterns.environments(project, id)));
            }
        }
        Ok(environments)
    }

    /// `meant` has each module at the paths of `root`.
    fn mistake_in(&self, project: &Project, root: &Root, meant: &[ModuleId]) -> Option<Mistake> {
        if meant.is_empty() {
            // One file may serve many projects, if it is named by a flag.
            let message = "there is no module at these paths".to_owned();
            return self.settings.config.is_none().then(|| (root.place.clone(), message));
        }
        let name = root.var_files.iter().find(|name| {
            let alone = FilePatterns(vec![name.get_ref().clone()]);
            meant.iter().all(|id| alone.environments(project, *id).is_empty())
        })?;
        Some((name.span(), format!("no module at these paths has a file `{}`", name.get_ref())))
    }
}

fn matches(patterns: &Gitignore, relative: &Path, is_dir: bool) -> bool {
    patterns.matched_path_or_any_parents(relative, is_dir).is_ignore()
}
