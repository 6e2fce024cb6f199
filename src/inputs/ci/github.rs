//! GitHub Actions workflows. Each step has its own shell, which starts at the repository's root.

use std::collections::BTreeMap;

use super::expressions::{Contexts, Datum, Fields};
use super::steps::{Step, Steps};
use super::{actions, matrix};
use crate::diag::Reason;
use crate::inputs::course::{Course, Host, Job};
use crate::inputs::reader::{Found, Reader};
use crate::inputs::shell::{Script, Variables};
use crate::inputs::yaml::Yaml;
use crate::limits::Limit;
use crate::source::{SourceFile, Tracked, paths};

/// The keys that are followed, or make no difference to what Terraform gets.
const JOB_KEYS: [&str; 14] = [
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
    "strategy",
    "services",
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

/// The starts of the names of actions that set no variable of Terraform's, and write no file that it reads.
const HARMLESS_ACTIONS: [&str; 13] = [
    "actions/checkout",
    "actions/setup-",
    "actions/upload-artifact",
    "aws-actions/amazon-ecr-login",
    "aws-actions/configure-aws-credentials",
    "azure/login",
    "azure/setup-",
    "google-github-actions/auth",
    "google-github-actions/setup-gcloud",
    "hashicorp/setup-terraform",
    "opentofu/setup-opentofu",
    "step-security/harden-runner",
    "terraform-linters/setup-tflint",
];
/// An action with a word in its name that starts with one of these seems to be there to set variables.
const SUPPLYING_WORDS: [&str; 13] = [
    "dotenv",
    "keyvault",
    "tfvars",
    "secret",
    "vault",
    "env",
    "var",
    "ssm",
    "param",
    "password",
    "doppler",
    "infisical",
    "sops",
];

/// A workflow or a composite action, with what it has been given.
#[derive(Clone)]
struct Frame<'f> {
    file: &'f SourceFile,
    tree: &'f Yaml,
    contexts: Contexts<'f>,
    depth: usize,
}

/// What the steps of a job have unless they say otherwise.
#[derive(Clone, Copy, Default)]
struct Defaults<'d> {
    dir: Option<&'d str>,
    shell: Option<&'d str>,
}

pub(in crate::inputs) fn read(reader: &mut Reader, file: &SourceFile) -> Result<(), Reason> {
    let tree = &reader.parsed.yaml(file)?;
    let repository = paths::parent(paths::parent(paths::parent(&file.path)));
    let contexts = Contexts { repository, action_path: None, matrix: None, inputs: None };
    let mut course = Course::default();
    // Its callers are in other repositories, unless one here takes it over.
    course.is_displaced = is_only_called(tree) || repository != reader.root;
    Frame { file, tree, contexts, depth: 0 }.run_workflow(reader, file, &course);
    Ok(())
}

fn is_only_called(workflow: &Yaml) -> bool {
    let events =
        workflow.table("on").iter().map(|(event, _)| &**event).chain(workflow.scalars("on"));
    events.map(|event| event.text.as_str()).eq(["workflow_call"])
}

fn action(step: &Yaml) -> Option<&str> {
    step.text(&["uses"])?.split('@').next()
}

/// The input `key` of a step that checks out a repository.
fn checkout_input<'y>(step: &'y Yaml, key: &str) -> Option<&'y str> {
    step.text(&["with", key]).filter(|_| action(step).is_some_and(|name| name.contains("checkout")))
}

/// `name` is written as `owner/repository`.
fn is_this_repository(reader: &Reader, name: &str) -> bool {
    name.contains("github.")
        || name.rsplit('/').next().is_some_and(|last| reader.repository.is_called(last))
}

impl Frame<'_> {
    /// Whether a job or step runs, if that is known.
    fn runs(&self, node: &Yaml, env: &Variables) -> Option<bool> {
        node.text(&["if"]).map_or(Some(true), |condition| self.contexts.holds(condition, env))
    }

    /// Whether an `if` that is not decided may be there to skip just what would fail.
    fn is_conditional(&self, node: &Yaml, env: &Variables) -> bool {
        let looks_around = |text: &str| {
            ["matrix.", "inputs.", "env.", "hashFiles", ".outputs."]
                .iter()
                .any(|word| text.contains(word))
        };
        self.runs(node, env).is_none() && node.text(&["if"]).is_some_and(looks_around)
    }

    /// What the `declared` inputs hold when `caller` gives them.
    fn inputs(&self, declared: Option<&Yaml>, caller: &Yaml, env: &Variables) -> Fields {
        let unset = |input: &Yaml| match input.text(&["type"]) {
            Some("boolean") => Datum::Boolean(false),
            Some("number") => Datum::Number(0.0),
            _ => Datum::String(String::new()),
        };
        let defaults = declared.map_or(&[][..], Yaml::entries).iter().map(|(name, input)| {
            (
                name,
                input
                    .get("default")
                    .map_or_else(|| unset(input), |value| self.contexts.datum(value, env)),
            )
        });
        let given = caller
            .table("with")
            .iter()
            .map(|(name, value)| (name, self.contexts.datum(value, env)));
        defaults.chain(given).map(|(name, value)| (name.text.to_lowercase(), value)).collect()
    }

    fn run_workflow(&self, reader: &mut Reader, source: &SourceFile, outer: &Course) {
        let no_env = &Variables::default();
        for (name, job) in self.tree.table("jobs") {
            for values in self.matrix(reader, job) {
                let frame = Frame {
                    contexts: Contexts { matrix: values, ..self.contexts.clone() },
                    ..self.clone()
                };
                if frame.runs(job, no_env) == Some(false) {
                    continue;
                }
                let mut course = outer.clone();
                course.job = Some(Job {
                    name: name.text.as_str().into(),
                    span: name.span(),
                    host: Host::Unknown,
                });
                course.regions.extend(
                    [self.file.span(0..self.file.text.len())].into_iter().chain(job.extent()),
                );
                course.is_conditional |= frame.is_conditional(job, no_env);
                match job.text(&["uses"]) {
                    Some(path) => frame.call(reader, source, job, path, &course),
                    None => frame.run_job(reader, source, job, course),
                }
            }
        }
    }

    fn matrix(&self, reader: &mut Reader, job: &Yaml) -> Vec<Option<Fields>> {
        let written = job.get("strategy").and_then(|strategy| strategy.get("matrix"));
        match written.and_then(|written| {
            matrix::of_github(self.contexts.datum(written, &Variables::default()))
        }) {
            Some(Ok(jobs)) => return jobs.into_iter().map(Some).collect(),
            Some(Err(limit)) => reader.skip(limit),
            None => {}
        }
        vec![None]
    }

    /// Runs a reusable workflow of this repository.
    fn call(
        &self,
        reader: &mut Reader,
        source: &SourceFile,
        job: &Yaml,
        path: &str,
        course: &Course,
    ) {
        reader.found.steps += 1;
        let is_followed = path.starts_with("./")
            && reader.admits(Limit::PipelineDepth, self.depth + 1)
            && reader.admits(Limit::PipelineSteps, reader.found.steps);
        let Some((file, tree)) =
            is_followed.then(|| reader.open_yaml(&self.contexts.repository.join(path))).flatten()
        else {
            return;
        };
        if is_only_called(&tree) {
            reader.found.loaded.insert(file.path.clone());
        }
        let declared =
            ["on", "workflow_call", "inputs"].iter().try_fold(&tree, |node, key| node.get(key));
        let inputs = self.inputs(declared, job, &Variables::default());
        let key = format!("{} {:?}", self.depth, inputs.iter().collect::<BTreeMap<_, _>>());
        let called = reader.parsed.call(file.id, key, || {
            let files = Tracked { reader: &file.path, ..reader.files };
            let mut own = Reader { files, found: Found::default(), ..*reader };
            let contexts = Contexts { matrix: None, inputs: Some(inputs), ..self.contexts.clone() };
            Frame { file, tree: &tree, contexts, depth: self.depth + 1 }.run_workflow(
                &mut own,
                file,
                &Course::default(),
            );
            own.found
        });
        reader.adopt(&called, source, course);
    }

    fn run_job(&self, reader: &mut Reader, source: &SourceFile, job: &Yaml, mut course: Course) {
        let expand = |text: &str, variables: &Variables| self.contexts.expand(text, variables);
        let labels: Vec<_> = job
            .scalars("runs-on")
            .map(|label| expand(&label.text, &Variables::default()))
            .collect();
        let is_on = |system| labels.iter().any(|label| label.contains(system));
        let is_hosted = matches!(&*labels, [label] if ["ubuntu-", "macos-", "windows-"].iter().any(|start| label.starts_with(start)));
        if let Some(own) =
            course.job.as_mut().filter(|_| is_hosted && job.get("container").is_none())
        {
            own.host = Host::Bare;
        }
        let steps = job.list("steps");
        let is_replaced = |step: &Yaml| {
            checkout_input(step, "repository").is_some_and(|name| !is_this_repository(reader, name))
                && checkout_input(step, "path").is_none()
        };
        if steps.iter().any(is_replaced) {
            let speaks_of_it =
                job.texts().iter().any(|text| text.contains("terraform") || text.contains("tofu"));
            if speaks_of_it {
                reader.skip(Reason::UnreadCommand("its job checks out another repository".into()));
            }
            return;
        }
        let is_moved = |step: &Yaml| checkout_input(step, "path").is_some_and(|path| path != ".");
        let is_in_place = |step: &Yaml| action(step) == Some("actions/checkout") && !is_moved(step);
        course.is_displaced |= steps.iter().any(is_moved) && !steps.iter().any(is_in_place);

        let mut run = Steps::new(reader, source, self.contexts.repository, course);
        run.is_modelled = job.has_only(&JOB_KEYS) && !run.course.is_displaced;
        for outer in [self.tree, job] {
            run.course.may_have_supplied |=
                outer.get("env").is_some_and(|env| env.scalar().is_some());
            outer.export("env", self.file, &mut run.variables, expand);
        }
        let default = |key| {
            [job, self.tree].into_iter().find_map(|outer| outer.text(&["defaults", "run", key]))
        };
        let defaults = Defaults {
            dir: default("working-directory"),
            shell: default("shell").or(is_on("windows").then_some("pwsh")),
        };
        steps
            .iter()
            .for_each(|step| self.run_step(&mut run, step, defaults, &Variables::default()));
        run.finish();
    }

    /// `outer` holds the variables of the steps that have led to this action.
    fn run_step(&self, run: &mut Steps, step: &Yaml, defaults: Defaults, outer: &Variables) {
        let expand = |text: &str, variables: &Variables| self.contexts.expand(text, variables);
        let mut variables = run.variables.clone();
        variables.extend(outer);
        step.export("env", self.file, &mut variables, expand);
        let runs = self.runs(step, &variables);
        if runs == Some(false) || !run.admits_another() {
            return;
        }
        run.is_modelled &= step.has_only(&STEP_KEYS);
        run.course.may_have_supplied |= step.get("env").is_some_and(|env| env.scalar().is_some());
        let dir =
            step.text(&["working-directory"]).or(defaults.dir).map(|dir| expand(dir, &variables));
        let mut dir = dir.filter(|dir| !dir.is_empty()).unwrap_or_else(|| ".".to_owned());
        let is_posix = step
            .text(&["shell"])
            .or(defaults.shell)
            .is_none_or(|name| name.starts_with("bash") || name.starts_with("sh"));
        let input = |key: &str| Some(expand(step.text(&["with", key])?, &variables));
        let words = || step.texts().into_iter().map(|text| expand(text, &variables));

        let mut scripts = Vec::new();
        match (step.get("run").and_then(Yaml::scalar), action(step)) {
            (Some(script), _) if is_posix => {
                scripts.push(script.script(self.file, |text| expand(text, &variables)));
            }
            (None, Some(path))
                if path.starts_with("./")
                    && self.run_action(run, step, path, outer, &variables).is_some() =>
            {
                return;
            }
            (None, Some(name)) => match actions::run_of(name, self.contexts.repository, &input)
                .zip(step.extent())
            {
                Some((command, written)) => {
                    dir = command.dir;
                    scripts.push(Script::embedded(self.file, written.range(), &command.command));
                }
                None => pass_over(run, step, name, words()),
            },
            _ => run.pass_over(words()),
        }
        let is_conditional = self.is_conditional(step, &variables);
        run.run(Step {
            written: step,
            variables,
            dir,
            scripts,
            is_optional: runs.is_none(),
            is_conditional,
        });
    }

    /// Runs the steps of a composite action of this repository.
    fn run_action(
        &self,
        run: &mut Steps,
        step: &Yaml,
        path: &str,
        outer: &Variables,
        variables: &Variables,
    ) -> Option<()> {
        let dir = paths::normalize(&self.contexts.repository.join(path));
        let (file, tree) = ["action.yml", "action.yaml"]
            .iter()
            .find_map(|name| run.reader.open_yaml(&dir.join(name)))?;
        let steps = tree
            .get("runs")?
            .get("steps")
            .filter(|_| run.reader.admits(Limit::PipelineDepth, self.depth + 1))?;
        let mut inputs = self.inputs(tree.get("inputs"), step, variables);
        // An action gets every input as text.
        for input in inputs.values_mut().filter(|input| matches!(input, Datum::Boolean(_))) {
            *input = Datum::String(input.as_boolean().to_string());
        }
        let contexts =
            Contexts { action_path: Some(&dir), inputs: Some(inputs), ..self.contexts.clone() };
        let frame = Frame { file, tree: &tree, contexts, depth: self.depth + 1 };
        let mut own = outer.clone();
        step.export("env", self.file, &mut own, |text, _| self.contexts.expand(text, variables));

        let (regions, is_conditional) = (run.course.regions.len(), run.course.is_conditional);
        let before = self.runs(step, variables).is_none().then(|| run.variables.clone());
        run.course.regions.extend(step.extent().into_iter().chain([file.span(0..file.text.len())]));
        run.course.is_conditional |= self.is_conditional(step, variables);
        steps
            .items()
            .iter()
            .for_each(|inner| frame.run_step(run, inner, Defaults::default(), &own));
        run.course.regions.truncate(regions);
        run.course.is_conditional = is_conditional;
        before.into_iter().for_each(|before| run.variables.merge(before));
        Some(())
    }
}

/// Notes what an action may have done that is not followed.
fn pass_over(run: &mut Steps, step: &Yaml, name: &str, words: impl Iterator<Item = String>) {
    let name = name.to_lowercase();
    let is_elsewhere = ["path", "ref"].iter().any(|key| checkout_input(step, key).is_some());
    if HARMLESS_ACTIONS.iter().any(|start| name.starts_with(start)) {
        run.is_modelled &= !is_elsewhere;
        checkout_input(step, "path").into_iter().for_each(|path| run.course.note_naming(path));
    } else {
        let own_name = name.split_once('/').map_or(&*name, |(_, rest)| rest);
        run.course.may_have_supplied |= own_name
            .split(['-', '_', '/'])
            .any(|part| SUPPLYING_WORDS.iter().any(|word| part.starts_with(word)));
        run.pass_over(words);
    }
}
