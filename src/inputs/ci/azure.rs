//! Azure Pipelines. A variable reaches a step's environment with its name in upper case.

use std::collections::BTreeMap;

use super::actions;
use super::azure_templates;
use super::steps::{Step, Steps};
use crate::diag::Reason;
use crate::inputs::course::{Course, Host, Job};
use crate::inputs::reader::Reader;
use crate::inputs::shell::{Script, Variables};
use crate::inputs::spelling::{has_hole, hole, is_cheap_to_expand, sole_expression, substitute};
use crate::inputs::yaml::{Scalar, Yaml};
use crate::source::{SourceFile, paths};

/// The variables that hold the directory of the checkout.
const CHECKOUT: [&str; 3] =
    ["SYSTEM_DEFAULTWORKINGDIRECTORY", "BUILD_SOURCESDIRECTORY", "BUILD_REPOSITORY_LOCALPATH"];

/// The tasks that run a script in a POSIX shell, and the input that holds it.
const SCRIPT_TASKS: [(&str, &str); 4] = [
    ("bash", "script"),
    ("cmdline", "script"),
    ("azurecli", "inlineScript"),
    ("awsshellscript", "inlineScript"),
];
const HARMLESS_TASKS: [&str; 4] = [
    "terraforminstaller",
    "publishpipelineartifact",
    "publishbuildartifacts",
    "publishtestresults",
];

/// A variable of the pipeline. It has no value if branches give it several.
#[derive(Clone)]
struct Macro<'y> {
    name: &'y Scalar,
    value: Option<&'y Scalar>,
}

/// What holds for a stage or a job, and for all within it.
#[derive(Clone, Default)]
struct Level<'y> {
    /// By their names in the environment.
    macros: BTreeMap<String, Macro<'y>>,
    pool: Option<&'y Yaml>,
    is_conditional: bool,
    has_unseen_macros: bool,
}

/// Whether a YAML file is a pipeline that can be started, unlike a template.
pub(in crate::inputs) fn is_pipeline(file: &SourceFile) -> bool {
    let text = &file.text[file.content_start()..];
    let has_key =
        |keys: &[&str]| text.lines().any(|line| keys.iter().any(|key| line.starts_with(key)));
    ["steps:", "template:"].iter().any(|key| text.contains(key))
        && has_key(&["steps:", "jobs:", "stages:", "extends:"])
        && (file.name().contains("azure-pipelines")
            || has_key(&["trigger:", "pr:", "pool:", "schedules:"]))
        && !has_key(&["kind:"])
}

pub(in crate::inputs) fn read(reader: &mut Reader, file: &SourceFile) -> Result<(), Reason> {
    let written = reader.parsed.yaml(file)?;
    let pipeline = azure_templates::expand(reader, file, &written)?;
    descend(reader, file, &pipeline, Level::default());
    Ok(())
}

/// The items of a list, each with whether it may be left out.
fn members(items: &[Yaml]) -> Vec<(&Yaml, bool)> {
    fn flatten(item: &Yaml) -> Vec<(&Yaml, bool)> {
        match item.entries() {
            [(key, body)] if sole_expression(&key.text).is_some() => {
                members(body.items()).into_iter().map(|(item, _)| (item, true)).collect()
            }
            _ => vec![(item, false)],
        }
    }
    items.iter().flat_map(flatten).collect()
}

fn upper_case(name: &str) -> String {
    name.to_uppercase().replace(['.', ' '], "_")
}

impl<'y> Level<'y> {
    fn define(&mut self, variables: &'y Yaml, is_optional: bool) {
        for (item, may_lack) in members(variables.items()) {
            let is_optional = is_optional || may_lack;
            let mut set = |name: &'y Scalar, value: &'y Yaml| {
                let value = value.scalar().filter(|_| !is_optional);
                self.macros.insert(upper_case(&name.text), Macro { name, value });
            };
            match (item.get("name").and_then(Yaml::scalar), item.get("value")) {
                (Some(name), Some(value)) => set(name, value),
                _ if item.get("group").or(item.get("template")).is_some() => {
                    self.has_unseen_macros = true;
                }
                _ => {
                    let (nested, plain): (Vec<_>, Vec<_>) = item
                        .entries()
                        .iter()
                        .partition(|(key, _)| sole_expression(&key.text).is_some());
                    plain.into_iter().for_each(|(name, value)| set(name, value));
                    nested.into_iter().for_each(|(_, inner)| self.define(inner, true));
                }
            }
        }
    }

    /// Fills in each `$(name)`. What cannot be a variable is left to the shell.
    fn expand(&self, text: &str, top: &str, depth: usize) -> String {
        substitute(text, "$(", ")", |name| {
            let key = upper_case(name);
            let value = self.macros.get(&key).and_then(|known| known.value);
            let is_cheap = is_cheap_to_expand(text, depth);
            match value.filter(|value| is_cheap && !value.text.contains("$[")) {
                Some(value) => self.expand(&value.spelling(), top, depth + 1),
                None if CHECKOUT.contains(&&*key) => top.to_owned(),
                None if name == "pwd" || name.contains([' ', '$', '/', '<']) => {
                    format!("$({name})")
                }
                None => hole(&key),
            }
        })
    }
}

fn descend<'y>(reader: &mut Reader, file: &SourceFile, node: &'y Yaml, mut level: Level<'y>) {
    node.get("variables").into_iter().for_each(|variables| level.define(variables, false));
    level.pool = node.get("pool").or(level.pool);
    level.is_conditional |=
        node.text(&["condition"]).is_some_and(|text| text.contains("dependencies."));
    for (inner, may_lack) in ["stages", "jobs"].iter().flat_map(|key| members(node.list(key))) {
        descend(
            reader,
            file,
            inner,
            Level { is_conditional: level.is_conditional || may_lack, ..level.clone() },
        );
    }
    let strategy = node.table("strategy").iter().map(|(_, hooks)| hooks);
    let Some(holder) = strategy
        .filter_map(|hooks| hooks.get("deploy"))
        .chain([node])
        .find(|holder| holder.get("steps").is_some())
    else {
        return;
    };
    let legs = node.get("strategy").map_or(&[][..], |strategy| strategy.table("matrix"));
    if legs.is_empty() {
        run_job(reader, file, node, holder.list("steps"), level.clone());
    }
    for (_, leg) in legs {
        let mut level = level.clone();
        level.define(leg, false);
        run_job(reader, file, node, holder.list("steps"), level);
    }
}

fn run_job(reader: &mut Reader, file: &SourceFile, job: &Yaml, steps: &[Yaml], mut level: Level) {
    let (top, whole, steps) = (reader.root, file.span(0..file.text.len()), members(steps));
    let name = job.get("job").or(job.get("deployment")).and_then(Yaml::scalar);
    let image = level.pool.and_then(|pool| pool.text(&["vmImage"]));
    let is_hosted = (image.is_some() || level.pool.is_none()) && job.get("container").is_none();
    let own = Job {
        name: name
            .map(|name| name.text.as_str())
            .filter(|name| !has_hole(name))
            .unwrap_or(file.name())
            .into(),
        span: name.map_or(file.span(0..0), Scalar::span),
        host: if is_hosted { Host::UpperCasing } else { Host::Unknown },
    };
    let mut course = Course::within(whole);
    course.job = Some(own);
    course.regions.extend(job.extent());
    course.is_conditional = level.is_conditional;
    // A deployment checks nothing out by itself, and several checkouts each get a directory.
    let checkouts: Vec<_> =
        steps.iter().filter(|(step, _)| step.get("checkout").is_some()).collect();
    course.is_displaced = match *checkouts {
        [] => job.get("deployment").is_some(),
        [(step, _)] => step.text(&["checkout"]) != Some("self") || step.get("path").is_some(),
        _ => true,
    };
    let is_windows = image.is_some_and(|image| image.to_lowercase().contains("win"));
    let mut run = Steps::new(reader, file, top, course);
    run.is_modelled = !run.course.is_displaced && !level.has_unseen_macros && !is_windows;
    for (key, Macro { name, value }) in level.macros.iter().filter(|(key, _)| !has_hole(key)) {
        let text = level.expand(&format!("$({key})"), &paths::slashed(top), 0);
        run.variables.inherit(key, text, file, (name.span(), value.unwrap_or(name).span()));
    }
    for (step, may_lack) in steps {
        if step.text(&["enabled"]) != Some("false") && run.admits_another() {
            run_step(&mut run, step, &level, may_lack, is_windows);
        }
        let texts =
            step.texts().into_iter().flat_map(|text| text.split("task.setvariable").skip(1));
        for name in
            texts.filter_map(|rest| rest.split_once("variable=")?.1.split([';', ']']).next())
        {
            run.course.may_have_supplied |=
                name.contains('$') || upper_case(name).starts_with("TF_");
            run.variables.doubt(&upper_case(name));
            level.macros.remove(&upper_case(name));
        }
    }
    run.finish();
}

fn run_step(run: &mut Steps, step: &Yaml, level: &Level, may_lack: bool, is_windows: bool) {
    let Some(written) = step.extent() else { return run.pass_over([]) };
    let (file, top) = (run.reader.files.sources.file(written.file), run.reader.root);
    let expand = |text: &str| level.expand(text, &paths::slashed(top), 0);
    let input = |key: &str| Some(expand(step.text(&["inputs", key])?));
    let mut variables = run.variables.clone();
    step.export("env", file, &mut variables, |text, _: &Variables| expand(text));
    let is_computed = |name: &str| sole_expression(name).is_some() || has_hole(name);
    if step.text(&["env"]).is_some()
        || step
            .entries()
            .iter()
            .chain(step.table("env"))
            .chain(step.table("inputs"))
            .any(|(name, _)| is_computed(&name.text))
    {
        variables.note_unseen();
    }

    let task = step
        .text(&["task"])
        .and_then(|task| task.split('@').next()?.rsplit('.').next())
        .map(str::to_lowercase)
        .unwrap_or_default();
    let of_task = SCRIPT_TASKS
        .iter()
        .find(|(name, _)| *name == task)
        .and_then(|(_, key)| step.get("inputs")?.get(key));
    let is_posix =
        step.text(&["inputs", "scriptType"]).is_none_or(|kind| matches!(kind, "bash" | "inline"));
    let script = step
        .get("bash")
        .or(step.get("script").filter(|_| !is_windows))
        .or(of_task.filter(|_| is_posix));
    let mut dir = step
        .text(&["workingDirectory"])
        .map(expand)
        .or_else(|| input("workingDirectory"))
        .or_else(|| input("cwd"));
    let mut scripts = Vec::new();
    match (script.and_then(Yaml::scalar), actions::run_of(&task, top, &input)) {
        (Some(script), _) => {
            scripts.push(script.script(run.reader.files.sources.file(script.file), expand));
        }
        (_, Some(command)) => {
            dir = Some(command.dir);
            scripts.push(Script::embedded(
                file,
                written.range(),
                &command.command.replace('\\', if is_windows { "/" } else { "\\" }),
            ));
        }
        _ if step.get("checkout").or(step.get("publish")).is_some()
            || HARMLESS_TASKS.contains(&&*task) => {}
        _ => {
            // It may be a template that is not in sight.
            run.course.may_have_supplied |=
                step.get("template").is_some() || step.scalar().is_some() || task.contains("token");
            run.pass_over(step.texts().into_iter().map(expand));
        }
    }
    run.is_modelled &= step.get("continueOnError").is_none();
    let dir = dir
        .filter(|dir| !dir.is_empty())
        .map_or_else(|| ".".to_owned(), |dir| dir.replace('\\', "/"));
    let is_conditional =
        may_lack || step.text(&["condition"]).is_some_and(|text| text.contains("variables"));
    run.run(Step { written: step, variables, dir, scripts, is_optional: may_lack, is_conditional });
}
