//! GitHub Actions workflows. Each step has its own shell, which starts at the repository's root.

use std::path::Path;

use super::Loss;
use super::reader::Reader;
use super::shell::{Shell, Variables};
use super::spelling::{hole, substitute};
use super::yaml::Yaml;
use crate::diag::Reason;
use crate::source::{SourceFile, paths};

/// The keys that are followed, or make no difference to what Terraform gets.
const JOB_KEYS: [&str; 12] = [
    "name",
    "runs-on",
    "steps",
    "env",
    "defaults",
    "needs",
    "if",
    "permissions",
    "timeout-minutes",
    "concurrency",
    "environment",
    "outputs",
];
const STEP_KEYS: [&str; 10] = [
    "name",
    "id",
    "if",
    "run",
    "uses",
    "with",
    "env",
    "working-directory",
    "shell",
    "timeout-minutes",
];

/// Actions that set no variable of Terraform's, and write no file that it reads.
const HARMLESS_ACTIONS: [&str; 6] = [
    "actions/checkout",
    "hashicorp/setup-terraform",
    "opentofu/setup-opentofu",
    "aws-actions/configure-aws-credentials",
    "google-github-actions/auth",
    "azure/login",
];

struct Workflow<'w> {
    file: &'w SourceFile,
    tree: &'w Yaml,
    repository: &'w Path,
}

pub(super) fn read(reader: &mut Reader, file: &SourceFile) -> Result<(), Reason> {
    let tree = &Yaml::parse(file)?;
    let workflow = Workflow {
        file,
        tree,
        repository: paths::parent(paths::parent(paths::parent(&file.path))),
    };
    for (_, job) in tree.get("jobs").map_or(&[][..], Yaml::entries) {
        workflow.run(reader, job);
    }
    Ok(())
}

fn action(step: &Yaml) -> Option<&str> {
    step.text(&["uses"])?.split('@').next()
}

/// Whether the step checks out something else than the whole of this commit, in place.
fn checks_out(step: &Yaml, options: &[&str]) -> bool {
    action(step).is_some_and(|name| name.contains("checkout"))
        && options.iter().any(|option| step.text(&["with", option]).is_some())
}

impl Workflow<'_> {
    fn expand(&self, text: &str, variables: &Variables) -> String {
        substitute(text, "${{", "}}", |inside| match inside.strip_prefix("env.") {
            Some(name) => variables.get(name).map_or_else(|| hole(name), str::to_owned),
            None if inside == "github.workspace" => self.repository.to_string_lossy().into_owned(),
            None => hole(inside),
        })
    }

    fn run(&self, reader: &mut Reader, job: &Yaml) {
        let (file, bases) = (self.file, vec![self.repository.to_owned()]);
        let expand = |text: &str, variables: &Variables| self.expand(text, variables);
        let mut shared = Variables::default();
        self.tree.export("env", file, &mut shared, expand);
        job.export("env", file, &mut shared, expand);
        let default = |key| {
            [job, self.tree].into_iter().find_map(|outer| outer.text(&["defaults", "run", key]))
        };
        let is_windows = job.scalars("runs-on").any(|label| label.text.contains("windows"));

        let mut steps = job.get("steps").map_or(&[][..], Yaml::items);
        if steps.iter().any(|step| checks_out(step, &["repository"])) {
            reader.skip(Reason::UnreadCommand("its job checks out another repository".into()));
            steps = &[];
        }
        let (mut lost, mut has_run_terraform, mut is_modelled) =
            (Vec::new(), false, job.has_only(&JOB_KEYS));
        for step in steps {
            let mut variables = shared.clone();
            step.export("env", file, &mut variables, expand);
            let dir = step.text(&["working-directory"]).or(default("working-directory"));
            let dir = dir.map_or_else(|| ".".to_owned(), |dir| expand(dir, &variables));
            let program = step.text(&["shell"]).or(default("shell"));
            let is_posix = program
                .map_or(!is_windows, |name| name.starts_with("bash") || name.starts_with("sh"));
            let script = match step.get("run").and_then(Yaml::scalar) {
                Some(run) if is_posix => Some(run.script(file, |text| expand(text, &variables))),
                _ => None,
            };
            let is_harmless = action(step).is_some_and(|name| HARMLESS_ACTIONS.contains(&name))
                && !checks_out(step, &["path", "ref"]);
            is_modelled &= step.has_only(&STEP_KEYS) && (script.is_some() || is_harmless);

            let mut shell = Shell::new(reader, file, bases.clone(), variables);
            (shell.dir, shell.lost, shell.is_modelled) = (dir, lost, is_modelled);
            if let Some(script) = script {
                shell.run_step(&script);
            }
            // The step's own variables are for a script or an action that runs Terraform somewhere.
            if !shell.has_run_terraform && step.get("env").is_some() {
                shell.imply_terraform_in(None);
            }
            has_run_terraform |= shell.has_run_terraform;
            is_modelled = shell.is_modelled;
            let before = shared.clone();
            shared.extend(&shell.persisted);
            if step.get("if").is_some() {
                shared.merge(before);
            }
            lost = shell.into_lost(Loss::EarlierStep);
        }
        if !has_run_terraform {
            Shell::new(reader, file, bases, shared).imply_terraform_in(None);
        }
    }
}
