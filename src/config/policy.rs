//! What holds for each file of a project, given the flags and the nearest configuration file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use elsa::sync::FrozenMap;
use ignore::gitignore::Gitignore;
use rustc_hash::FxHashMap;

use super::file::{Config, Layer, Mistake, Root, RuleSettings};
use super::{BaselineChoice, ConfigError, FailOn, Settings, choice};
use crate::diag::Severity;
use crate::inputs::{Configured, FilePatterns};
use crate::language::Dialect;
use crate::model::{ModuleId, Project};
use crate::rules::{Options, Rule, RuleSet};
use crate::source::{FileId, FileSystem, Name, SETTINGS_FILE, SourceFile, Sources, paths};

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
    configs: Vec<(&'p SourceFile, Config)>,
    made: Mutex<FxHashMap<Key, Arc<Policy<'p>>>>,
    by_file: FrozenMap<FileId, Arc<Policy<'p>>>,
}

impl<'p> Policies<'p> {
    /// Reads the one file that the flags name, or else the nearest above `root` and those `inside`.
    /// One that is broken is an error only if it `matters`.
    pub fn read(
        settings: &'p Settings,
        known: &'p RuleSet,
        sources: &'p Sources,
        root: &Path,
        inside: &[PathBuf],
        matters: impl Fn(&Path) -> bool,
    ) -> Result<Self, ConfigError> {
        let above = root
            .ancestors()
            .map(|dir| dir.join(SETTINGS_FILE))
            .find(|path| sources.fs().exists(path));
        let mut files: Vec<_> = match &settings.config {
            Some(path) => vec![sources.fs().resolve(&settings.working_dir.join(path))],
            None => above.into_iter().chain(inside.iter().cloned()).collect(),
        };
        files.sort_by_key(|it| (it.components().count(), it.clone()));
        files.dedup();
        let mut policies = Self {
            settings,
            known,
            sources,
            configs: Vec::new(),
            made: Mutex::default(),
            by_file: FrozenMap::new(),
        };
        for path in &files {
            if policies.excludes(path) {
                continue;
            }
            let error =
                |file: &SourceFile, mistake| ConfigError::new(file, mistake, &settings.working_dir);
            let unreadable = |reason| ConfigError::unreadable(path, &reason, &settings.working_dir);
            let read = sources.open(path).map_err(unreadable).and_then(|file| {
                Ok((
                    file,
                    Config::read(file, paths::parent(path), known).map_err(|it| error(file, it))?,
                ))
            });
            match read {
                Ok(config) => policies.configs.push(config),
                Err(_) if settings.is_lenient || (settings.config.is_none() && !matters(path)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(policies)
    }

    /// `path` as the patterns of `config` see it, if that has a say there.
    fn relative<'r>(&self, config: &Config, path: &'r Path) -> Option<&'r Path> {
        let from_here = || path.strip_prefix(&self.settings.working_dir).unwrap_or(Path::new(""));
        path.strip_prefix(&config.dir)
            .ok()
            .or_else(|| self.settings.config.is_some().then(from_here))
    }

    fn nearest<'r>(&self, path: &'r Path) -> Option<(usize, &Config, &'r Path)> {
        let mut configs = self.configs.iter().map(|it| &it.1).enumerate().rev();
        configs.find_map(|(at, config)| Some((at, config, self.relative(config, path)?)))
    }

    /// An outer file's `exclude` holds even where an inner one has taken over.
    pub fn excludes(&self, file: &Path) -> bool {
        self.leaves_out(file, false)
    }

    pub fn excludes_dir(&self, dir: &Path) -> bool {
        self.leaves_out(dir, true)
    }

    fn leaves_out(&self, path: &Path, is_dir: bool) -> bool {
        let mut configs = self.configs.iter().map(|it| &it.1).filter(|it| !it.exclude.is_empty());
        configs.any(|config| {
            self.relative(config, path).is_some_and(|it| matches(&config.exclude, it, is_dir))
        })
    }

    /// The configuration files that were read.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.configs.iter().map(|it| it.1.dir.join(SETTINGS_FILE))
    }

    /// Whether `path` is the configuration file that the flags name, or a baseline.
    pub fn rest_on(&self, path: &Path) -> bool {
        let named =
            if let BaselineChoice::File(it) = &self.settings.baseline { Some(it) } else { None };
        let configured = self.configs.iter().filter_map(|it| it.1.baseline.as_ref());
        let mut files = configured.chain(named).chain(&self.settings.config);
        files.any(|it| paths::normalize(&self.settings.working_dir.join(it)) == path)
    }

    pub fn dialect(&self, dir: &Path) -> Option<Dialect> {
        self.nearest(dir)?.1.dialect
    }

    pub fn of_file(&self, file: FileId) -> &Policy<'p> {
        self.by_file
            .get(&file)
            .unwrap_or_else(|| self.by_file.insert(file, self.of(&self.sources.file(file).path)))
    }

    pub fn of(&self, path: &Path) -> Arc<Policy<'p>> {
        let key = self.nearest(path).map_or((None, Vec::new()), |(at, config, relative)| {
            let overrides = config.overrides.iter().enumerate();
            let holding = overrides.filter(|(_, (paths, _))| matches(paths, relative, false));
            (Some(at), holding.map(|(position, _)| position).collect())
        });
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(made.entry(key).or_insert_with_key(|key| Arc::new(self.make(key))))
    }

    fn make(&self, (at, overrides): &Key) -> Policy<'p> {
        let (config, none) = (at.map(|at| &self.configs[at].1), Layer::default());
        let top = config.map_or(&none, |it| &it.top);
        let overrides: Vec<_> =
            overrides.iter().filter_map(|at| Some(&config?.overrides[*at].1)).collect();
        let mut merged = FxHashMap::<_, RuleSettings>::default();
        for (rule, own) in [top].iter().chain(&overrides).flat_map(|it| &it.rules) {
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
            (name, (all, options))
        });
        let choices: Vec<_> = overrides.iter().map(|it| &it.choice).collect();
        Policy {
            rules: choice::rules(self.known, &self.settings.choice, &top.choice, &choices),
            fail_on: self.settings.fail_on.or(config.map(|it| it.fail_on)).unwrap_or_default(),
            baseline: match &self.settings.baseline {
                BaselineChoice::Configured => config.and_then(|it| it.baseline.clone()),
                BaselineChoice::File(path) => Some(self.settings.working_dir.join(path)),
                BaselineChoice::None => None,
            },
            settings: settings.collect(),
        }
    }

    /// Every rule that runs on some file, and perhaps others.
    pub fn possible_rules(&self) -> Vec<&'p Rule> {
        let keys = self.configs.iter().enumerate().flat_map(|(at, it)| {
            let each = (0..it.1.overrides.len()).map(move |one| (Some(at), vec![one]));
            each.chain([(Some(at), Vec::new()), (Some(at), (0..it.1.overrides.len()).collect())])
        });
        let policies: Vec<_> = keys.chain([(None, Vec::new())]).map(|it| self.make(&it)).collect();
        self.known
            .iter()
            .filter(|rule| policies.iter().any(|policy| policy.runs(&rule.name)))
            .collect()
    }

    pub fn environments(&self, project: &Project) -> Result<Vec<Configured>, ConfigError> {
        let mut environments = Vec::new();
        for (file, config) in &self.configs {
            for root in &config.roots {
                let is_meant = |id: &ModuleId| {
                    let relative = self.relative(config, &project.folder(*id).dir);
                    relative.is_some_and(|dir| {
                        root.dirs.is_match(if dir == "" { Path::new(".") } else { dir })
                    })
                };
                let meant: Vec<_> = project.module_ids().filter(is_meant).collect();
                if let Some(mistake) = self.mistake_in(project, root, &meant)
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
