//! What one check leaves for the next: the files that were listed, read and parsed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};
use rustc_hash::FxHashSet;

use super::walk::{Listing, is_configuration, project_root};
use super::{Error, load};
use crate::config::{FILE_NAME, Policies, Settings};
use crate::eval::Program;
use crate::inputs::{self, Given, Inputs, Scripts};
use crate::model::{ModuleId, Project, Repository};
use crate::rules;
use crate::source::{Sources, paths};
use crate::syntax::Documents;

/// hcl-edit and the evaluator recurse as deep as the text nests.
const STACK_BYTES: usize = 64 << 20;

/// What is known of a project without looking into its modules.
struct Survey {
    repository: Repository,
    /// The paths for which ignored directories were entered.
    targets: Vec<PathBuf>,
    listing: Listing,
    scripts: OnceLock<Scripts>,
}

pub struct Workspace {
    documents: Documents,
    /// By the root of each project.
    surveys: BTreeMap<PathBuf, Survey>,
    workers: Arc<ThreadPool>,
}

/// A project, ready to be evaluated.
pub(super) struct Loaded<'l, 'a> {
    pub program: &'l Program<'a>,
    pub inputs: &'l Inputs<'a>,
    pub listing: &'l Listing,
    pub policies: &'l Policies<'l>,
}

impl Workspace {
    pub fn new() -> Result<Self, Error> {
        let workers = Arc::new(ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?);
        Ok(Self { documents: Documents::default(), surveys: BTreeMap::new(), workers })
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
        let was_unsaved = self.sources().unsaved().contains(path);
        if was_unsaved != bytes.is_some() && !path.exists() {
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
            let above = root.ancestors().filter(|it| it.join(FILE_NAME).exists());
            let listed = self.surveys[&root].listing.dirs.keys().map(|it| &**it);
            dirs.extend(listed.chain(above).map(Path::to_owned));
        }
        let named = settings.config.iter().chain(&settings.variable_files);
        dirs.extend(named.map(|it| paths::parent(&settings.locate(it)).to_owned()));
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
            let path = self.resolve(settings, path)?;
            let dir = paths::dir_of(&path).to_owned();
            let root =
                roots.entry(dir).or_insert_with(|| project_root(&path, &settings.working_dir));
            projects.entry(root.clone()).or_default().push(path);
        }
        Ok(projects)
    }

    /// `path` with its links resolved.
    pub(super) fn resolve(&self, settings: &Settings, path: &Path) -> Result<PathBuf, Error> {
        let whole = settings.working_dir.join(path);
        let unsaved =
            || Some(paths::resolve(&whole)).filter(|it| self.sources().unsaved().contains(it));
        whole.canonicalize().or_else(|error| {
            unsaved().ok_or_else(|| Error::Path { path: path.to_owned(), source: error.into() })
        })
    }

    /// Runs `work` as one check, on threads with stacks that are deep enough.
    pub(super) fn run<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        self.documents.start_over();
        Arc::clone(&self.workers).install(|| work(self))
    }

    /// Lists the project at `root`, unless an earlier listing reaches all of `targets`.
    fn survey(&mut self, root: &Path, targets: &[PathBuf]) {
        let known = self.surveys.get(root);
        if known.is_some_and(|it| targets.iter().all(|target| it.listing.reaches(target))) {
            return;
        }
        let targets = [known.map_or(&[][..], |it| &it.targets), targets].concat();
        let sources = self.sources();
        // The walk takes one thread. A file that cannot be read fails again when it is needed.
        let listing = self.workers.in_place_scope(|scope| {
            let read_ahead = |files: Vec<PathBuf>| {
                scope.spawn(move |_| files.iter().for_each(|it| drop(sources.read(it))));
            };
            Listing::of(root, &targets, sources.unsaved(), &read_ahead)
        });
        let repository = Repository::at(root);
        let survey = Survey { repository, targets, listing, scripts: OnceLock::new() };
        self.surveys.insert(root.to_owned(), survey);
    }

    /// The configuration of a project that has been listed.
    pub(super) fn policies<'p>(
        &'p self,
        settings: &'p Settings,
        root: &Path,
        targets: &[PathBuf],
    ) -> Result<Policies<'p>, Error> {
        // A mistake in a file that has no say at the targets is no reason to stop.
        let has_say = |file: &Path| {
            let dir = paths::parent(file);
            targets.iter().any(|it| it.starts_with(dir) || dir.starts_with(it))
        };
        let inside = self.surveys.get(root).map_or(&[][..], |it| &it.listing.settings);
        Ok(Policies::read(settings, self.sources(), root, inside, has_say)?)
    }

    /// Takes in the whole project, so that a file's findings do not depend on how it was reached.
    pub(super) fn with_project<T>(
        &mut self,
        settings: &Settings,
        root: &Path,
        targets: &[PathBuf],
        work: impl for<'a> FnOnce(&Loaded<'_, 'a>) -> T,
    ) -> Result<T, Error> {
        self.survey(root, targets);
        let variable_files = settings.variable_files.iter().map(|it| self.resolve(settings, it));
        let dirs = targets.iter().map(|it| paths::dir_of(it));
        let mut given = Given {
            configured: Vec::new(),
            environment: settings.environment.clone(),
            variables: settings.variables.clone(),
            variable_files: variable_files.collect::<Result<_, _>>()?,
            dirs: dirs.map(Path::to_owned).collect(),
        };
        let (documents, survey) = (&self.documents, &self.surveys[root]);
        let Survey { repository, listing, scripts, .. } = survey;
        let policies = self.policies(settings, root, targets)?;
        let generated = inputs::generated(documents, &listing.sources);
        let (folders, scripts) = rayon::join(
            || load::folders(repository, documents, &generated, listing, &policies),
            || scripts.get_or_init(|| Scripts::read(root, &documents.sources, &listing.sources)),
        );
        let project =
            Project::new(repository, documents, &generated, &folders, &listing.ignore_files);
        let watched = rules::watched_functions(rules::Rule::all());
        let mut program = Program::new(&project, settings.budget, watched);
        program.is_cancelled = Arc::clone(&settings.progress.is_cancelled);
        let dirs: Vec<_> = folders.iter().map(|it| &*it.dir).collect();
        given.configured = policies
            .environments(&dirs)?
            .into_iter()
            .map(|(at, files)| (ModuleId(at), files))
            .collect();
        let inputs = Inputs::read(&program, scripts, &listing.sources, &given);
        Ok(work(&Loaded { program: &program, inputs: &inputs, listing, policies: &policies }))
    }
}
