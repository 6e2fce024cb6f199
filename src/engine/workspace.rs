//! What one check leaves for the next: the files that were listed, read and parsed, and the
//! facts about providers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};
use rustc_hash::FxHashSet;

use super::Error;
use super::walk::{Listing, project_root};
use crate::config::{Chain, Policies, Scope, Settings, read_chains, rules_with};
use crate::diag::contain;
use crate::inputs::{BackendFiles, Flag, Scripts};
use crate::model::Repository;
use crate::providers::Catalog;
use crate::review::Snapshot;
use crate::rules::RuleSet;
use crate::source::{Disk, FileSystem, SETTINGS_FILE, Sources, is_configuration, paths};
use crate::syntax::Documents;

/// hcl-edit and the evaluator recurse as deep as the text nests.
const STACK_BYTES: usize = 64 << 20;

/// What is known of a project without looking into its modules.
pub(super) struct Survey {
    pub repository: Repository,
    /// The paths for which ignored directories were entered.
    targets: Vec<PathBuf>,
    pub listing: Listing,
    pub chains: Vec<Chain>,
    pub scripts: OnceLock<Scripts>,
    pub backend_files: BackendFiles,
}

pub struct Workspace {
    documents: Documents,
    pub(super) catalog: Catalog,
    builtin: RuleSet,
    /// With those of the projects that have been configured.
    rules: RuleSet,
    /// By the root of each project.
    surveys: BTreeMap<PathBuf, Survey>,
    /// The revision that changes are reviewed against, by the same.
    pub(super) snapshots: BTreeMap<PathBuf, Arc<Snapshot>>,
    workers: Arc<ThreadPool>,
}

impl Workspace {
    pub fn new() -> Result<Self, Error> {
        Self::over(Box::new(Disk), RuleSet::builtin())
    }

    pub fn over(files: Box<dyn FileSystem>, rules: RuleSet) -> Result<Self, Error> {
        let workers = Arc::new(ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?);
        Ok(Self {
            documents: Documents::of(Sources::over(files)),
            catalog: Catalog::default(),
            builtin: rules.clone(),
            rules,
            surveys: BTreeMap::new(),
            snapshots: BTreeMap::new(),
            workers,
        })
    }

    pub fn rules(&self) -> &RuleSet {
        &self.rules
    }

    /// Where a team's own rule is written.
    pub fn file_of_rule(&self, name: &str) -> Option<&Path> {
        let mut definitions = self
            .surveys
            .values()
            .flat_map(|survey| &survey.chains)
            .flat_map(|chain| &chain.definitions);
        Some(
            &self.sources().file(definitions.find(|definition| definition.name == name)?.file).path,
        )
    }

    pub fn documents(&self) -> &Documents {
        &self.documents
    }

    pub fn sources(&self) -> &Sources {
        &self.documents.sources
    }

    /// Lays `bytes` over the file at `path`, which need not exist, or without them goes back to the
    /// disk. The path must have its links resolved.
    pub fn set_text(&mut self, path: &Path, bytes: Option<Vec<u8>>) {
        let files = self.sources().fs();
        if files.is_unsaved(path) != bytes.is_some() && !files.base().exists(path) {
            self.surveys.clear();
        }
        if !is_configuration(path) {
            self.surveys.values_mut().for_each(|it| it.scripts = OnceLock::new());
        }
        self.documents.replace(path, bytes);
    }

    /// Takes note that something at or below `paths` was created, changed or removed on the disk.
    pub fn refresh(&mut self, paths: &[PathBuf]) {
        self.surveys.clear();
        self.documents.sources.refresh();
        for path in self.sources().saved() {
            if paths.iter().any(|it| path.starts_with(it)) {
                self.documents.replace(&path, None);
            }
        }
    }

    /// The directories in which a change may change the findings at `paths`.
    pub fn directories(
        &mut self,
        settings: &Settings,
        paths: &[PathBuf],
    ) -> Result<Vec<PathBuf>, Error> {
        let mut dirs = Vec::new();
        for (root, targets) in self.by_project(settings, paths)? {
            self.survey(&root, &targets);
            let above =
                root.ancestors().filter(|dir| self.sources().fs().exists(&dir.join(SETTINGS_FILE)));
            let listed = self.surveys[&root].listing.dirs.keys().map(|it| &**it);
            dirs.extend(listed.chain(above).map(Path::to_owned));
        }
        let files = settings
            .flags
            .iter()
            .filter_map(|flag| if let Flag::File(path) = flag { Some(path) } else { None });
        let named = settings.config.iter().chain(files);
        dirs.extend(named.map(|it| paths::parent(&self.locate(settings, it)).to_owned()));
        Ok(dirs)
    }

    /// The directories of all that has been read, which calls and links may take past the walk.
    pub fn directories_read(&self) -> Vec<PathBuf> {
        let files = self.sources().saved();
        let dirs: FxHashSet<_> = files.iter().map(|it| paths::parent(it).as_os_str()).collect();
        dirs.into_iter().map(PathBuf::from).collect()
    }

    /// `paths` with their links resolved, by the root of their project.
    pub(super) fn by_project(
        &self,
        settings: &Settings,
        paths: &[PathBuf],
    ) -> Result<BTreeMap<PathBuf, Vec<PathBuf>>, Error> {
        let (mut projects, mut roots) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for path in paths {
            // Deleting a file affects others too.
            let path = match settings.scope {
                Scope::Affected => self.locate(settings, path),
                _ => self.resolve(settings, path)?,
            };
            let files = self.sources().fs();
            let dir = files.dir_of(&path).to_owned();
            let root = roots
                .entry(dir)
                .or_insert_with(|| project_root(files, &path, &settings.working_dir));
            projects.entry(root.clone()).or_default().push(path);
        }
        Ok(projects)
    }

    /// `path` with its links resolved.
    pub(super) fn resolve(&self, settings: &Settings, path: &Path) -> Result<PathBuf, Error> {
        let resolved = self.sources().fs().canonicalize(&settings.working_dir.join(path));
        resolved.map_err(|source| Error::Path { path: path.to_owned(), source })
    }

    /// The same for a path that need not exist.
    pub fn locate(&self, settings: &Settings, path: &Path) -> PathBuf {
        self.sources().fs().resolve(&settings.working_dir.join(path))
    }

    /// Runs `work` as one check, on threads with stacks that are deep enough.
    pub(super) fn run<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        self.documents.start_over();
        Arc::clone(&self.workers).install(|| work(self))
    }

    /// Lists the project at `root`, unless an earlier listing reaches all of `targets`.
    pub(super) fn survey(&mut self, root: &Path, targets: &[PathBuf]) {
        let (known, sources) = (self.surveys.get(root), self.sources());
        let reaches =
            |survey: &Survey, target| survey.listing.dirs.contains_key(sources.fs().dir_of(target));
        if known.is_some_and(|survey| targets.iter().all(|target| reaches(survey, target))) {
            return;
        }
        let targets = [known.map_or(&[][..], |survey| &survey.targets), targets].concat();
        let repository = Repository::at(sources.fs(), root);
        // The walk takes one thread. A file that cannot be read fails again when it is needed.
        let listing = self.workers.in_place_scope(|scope| {
            let read = |path: &PathBuf| _ = contain(path, || sources.read(path));
            let read_ahead =
                |files: Vec<PathBuf>| scope.spawn(move |_| files.iter().for_each(read));
            Listing::of(sources.fs(), &repository, &targets, &read_ahead)
        });
        let survey = Survey {
            repository,
            targets,
            listing,
            chains: Vec::new(),
            scripts: OnceLock::new(),
            backend_files: BackendFiles::default(),
        };
        self.surveys.insert(root.to_owned(), survey);
    }

    pub(super) fn surveyed(&self, root: &Path) -> &Survey {
        &self.surveys[root]
    }

    /// Reads the configuration of a project, with its rules.
    pub(super) fn configure(
        &mut self,
        settings: &Settings,
        root: &Path,
        targets: &[PathBuf],
    ) -> Result<(), Error> {
        self.survey(root, targets);
        self.catalog.refresh(self.documents.sources.fs(), settings.cache.as_deref());
        // A mistake in a file that has no say at the targets is no reason to stop.
        let has_say = |file: &Path| {
            let dir = paths::parent(file);
            targets.iter().any(|it| it.starts_with(dir) || dir.starts_with(it))
        };
        let chains = read_chains(
            settings,
            &self.builtin,
            &self.documents,
            root,
            &self.surveys[root].listing.settings,
            has_say,
        )?;
        self.surveys.entry(root.to_owned()).and_modify(|survey| survey.chains = chains);
        let chains = self.surveys.values().flat_map(|survey| &survey.chains);
        self.rules = rules_with(&self.builtin, chains.flat_map(|chain| &chain.definitions));
        Ok(())
    }

    /// What holds for the files of a project that has been configured.
    pub(super) fn policies<'p>(&'p self, settings: &'p Settings, root: &Path) -> Policies<'p> {
        let chains = self.surveys.get(root).map_or(&[][..], |survey| &survey.chains);
        Policies::new(settings, &self.rules, self.sources(), chains)
    }

    /// Learns the rules of the projects at `paths`.
    pub fn learn_rules(&mut self, settings: &Settings, paths: &[PathBuf]) -> Result<(), Error> {
        let projects = self.by_project(settings, paths)?;
        self.run(|this| {
            projects.iter().try_for_each(|(root, targets)| this.configure(settings, root, targets))
        })
    }

    /// The configuration for the working directory, whose rules it learns.
    pub fn nearest_chain(&mut self, settings: &Settings) -> Result<Option<Chain>, Error> {
        self.run(|this| {
            let chain = read_chains(
                settings,
                &this.builtin,
                &this.documents,
                &settings.working_dir,
                &[],
                |_| true,
            )?
            .pop();
            this.rules =
                rules_with(&this.builtin, chain.iter().flat_map(|chain| &chain.definitions));
            Ok(chain)
        })
    }
}
