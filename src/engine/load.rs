//! The stages from a listed project to one that is ready to be evaluated. Each takes only what
//! the ones before it give.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folders::{self, Gathered};
use super::walk::Listing;
use super::{Error, Workspace, secrets};
use crate::config::{Policies, Settings};
use crate::diag::Unchecked;
use crate::eval::Program;
use crate::inputs::{self, Flag, Given, Inputs, Scripts};
use crate::model::{Downloads, Generated, Manifest, ModuleCache, ModuleId, Project, Resolver};
use crate::rules::RuleSet;
use crate::source::{FileSystem, Reads, Redactions};

pub(super) struct Loaded<'l, 'a> {
    pub settings: &'l Settings,
    pub listing: &'l Listing,
    pub policies: &'l Policies<'l>,
    pub project: &'a Project<'a>,
    pub inputs: &'l Inputs<'a>,
    /// What the stages up to here have left out.
    pub unchecked: Vec<Unchecked>,
}

impl Workspace {
    /// Takes in the whole project, so that a file's findings do not depend on how it was reached.
    pub(super) fn with_project<T>(
        &mut self,
        settings: &Settings,
        root: &Path,
        targets: &[PathBuf],
        work: impl for<'a> FnOnce(&Loaded<'_, 'a>) -> T,
    ) -> Result<T, Error> {
        // List and configure.
        self.configure(settings, root, targets)?;
        let (documents, survey, reads) = (self.documents(), self.surveyed(root), Reads::default());
        let (listing, sources) = (&survey.listing, &documents.sources);

        let policies = self.policies(settings, root);

        // Gather.
        let named = settings.variable("TF_DATA_DIR").map(Path::new);
        let roots = listing
            .dirs
            .iter()
            .filter(|(_, it)| it.has_downloads || (named.is_some() && !it.files.is_empty()));
        let resolver = Resolver {
            repository: &survey.repository,
            sources,
            reads: &reads,
            catalog: &self.catalog,
            downloads: Downloads::read(
                sources.fs(),
                roots.map(|(dir, _)| &**dir),
                named.unwrap_or(Manifest::DATA_DIR.as_ref()),
            ),
            cache: ModuleCache::new(sources.fs(), settings.cache.as_deref()),
        };
        // What terragrunt adds to modules depends on none of them.
        let nothing = Generated::default();
        let bare = Project::new(&resolver, documents, &nothing, &[], &listing.ignore_files);
        let generated = inputs::generated(
            &program(&bare, settings, self.rules(), Redactions::default()),
            &listing.sources,
        );
        let (Gathered { folders, unchecked }, scripts) = rayon::join(
            || folders::gather(&resolver, documents, &generated, listing, &policies),
            || {
                survey
                    .scripts
                    .get_or_init(|| Scripts::read(&survey.repository, sources, &listing.sources))
            },
        );

        // Link.
        let project =
            Project::new(&resolver, documents, &generated, &folders, &listing.ignore_files);

        // Tie. What is secret follows from the ties, so nothing that this evaluates may be shown.
        let given = self.given(settings, targets, &policies, &project)?;
        let program = program(&project, settings, self.rules(), Redactions::default());
        let inputs =
            Inputs::tie(&program, scripts, &survey.backend_files, &listing.sources, &given);

        let unchecked = [&generated.unchecked[..], &unchecked, &inputs.unchecked].concat();
        Ok(work(&Loaded {
            settings,
            listing,
            policies: &policies,
            project: &project,
            inputs: &inputs,
            unchecked,
        }))
    }

    /// The values that tfsift's own flags, environment and configuration give.
    fn given(
        &self,
        settings: &Settings,
        targets: &[PathBuf],
        policies: &Policies,
        project: &Project,
    ) -> Result<Given, Error> {
        let resolve = |flag: &Flag| match flag {
            Flag::File(path) => self.resolve(settings, path).map(Flag::File),
            Flag::Var { .. } => Ok(flag.clone()),
        };
        Ok(Given {
            environment: settings.environment.clone(),
            flags: settings.flags.iter().map(resolve).collect::<Result<_, _>>()?,
            dirs: targets.iter().map(|path| self.sources().fs().dir_of(path).to_owned()).collect(),
            configured: policies.environments(project)?,
        })
    }
}

fn program<'a>(
    project: &'a Project<'a>,
    settings: &Settings,
    rules: &RuleSet,
    redactions: Redactions,
) -> Program<'a> {
    let mut program = Program::new(project, redactions, settings.budget, rules.watched_functions());
    program.is_cancelled = Arc::clone(&settings.progress.is_cancelled);
    program
}

impl<'a> Loaded<'_, 'a> {
    /// Nothing that this evaluates may be shown.
    pub fn unredacted_program(&self) -> Program<'a> {
        program(self.project, self.settings, self.policies.known, Redactions::default())
    }

    /// The last stage, Redact: a program for evaluating `modules`, which must take in their callees.
    pub fn program(&self, modules: &[ModuleId]) -> Program<'a> {
        let Self { project, inputs, .. } = *self;
        let (written, given) = rayon::join(
            || secrets::written_in(project, inputs, modules),
            || inputs.secrets(project),
        );
        let mut redactions = Redactions::default();
        redactions.extend(written.into_iter().chain(given));
        program(project, self.settings, self.policies.known, redactions)
    }
}
