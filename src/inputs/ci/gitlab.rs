//! GitLab CI. A job's `before_script` and `script` share one shell.

use std::path::Path;
use std::sync::Arc;

use super::gitlab_includes::{Pipeline, merged};
use super::matrix;
use crate::diag::Reason;
use crate::inputs::course::{Course, Host, Job};
use crate::inputs::reader::Reader;
use crate::inputs::shell::{Shell, Variables};
use crate::inputs::spelling::{expand_dollars, hole, is_cheap_to_expand};
use crate::inputs::yaml::{Scalar, Yaml};
use crate::limits::Limit;
use crate::source::{SourceFile, paths};

const KEYWORDS: [&str; 8] =
    ["default", "include", "stages", "variables", "workflow", "spec", "image", "cache"];

/// The keys of a job that are followed, or make no difference to what Terraform gets.
const JOB_KEYS: [&str; 23] = [
    "script",
    "before_script",
    "after_script",
    "variables",
    "stage",
    "image",
    "tags",
    "artifacts",
    "cache",
    "needs",
    "environment",
    "when",
    "only",
    "except",
    "timeout",
    "retry",
    "interruptible",
    "resource_group",
    "extends",
    "parallel",
    "rules",
    "dependencies",
    "inherit",
];

/// A job with all that it inherits.
struct Resolved<'j> {
    name: &'j Scalar,
    job: Yaml,
    /// False if it extends a job that is not in sight.
    is_whole: bool,
    /// The jobs that it is made from, the furthest first.
    layers: Vec<&'j Yaml>,
}

pub(in crate::inputs) fn read(reader: &mut Reader, file: &SourceFile) -> Result<(), Reason> {
    let own = reader.parsed.yaml(file)?;
    let pipeline = Pipeline::assemble(reader, &own);
    let is_job = |name: &str, job: &Yaml| {
        !name.starts_with('.') && !KEYWORDS.contains(&name) && !job.entries().is_empty()
    };
    let jobs: Vec<_> =
        pipeline.tree.entries().iter().filter(|(name, job)| is_job(&name.text, job)).collect();
    // Files come from earlier jobs as artifacts, and from earlier runs through the cache.
    let carried = pipeline
        .tree
        .entries()
        .iter()
        .flat_map(|(_, job)| [job.get("artifacts"), job.get("cache")]);
    let mut course = Course::default();
    for node in carried.flatten() {
        course.may_have_supplied |= node.text(&["reports", "dotenv"]).is_some();
        course.may_have_written |= node.get("untracked").is_some();
        node.scalars("paths").for_each(|path| course.note_writing(&path.text));
    }
    course.is_displaced = paths::parent(&file.path) != reader.root;
    for (name, job) in &jobs {
        let resolved = resolve(reader, &pipeline, name, job)?;
        for values in parallel(&resolved.job)? {
            reader.found.steps += 1;
            Limit::PipelineSteps.admit(reader.found.steps)?;
            run(reader, file, &pipeline, &resolved, values.as_ref(), course.clone())?;
        }
    }
    if jobs.is_empty() {
        let variables = variables(&[&pipeline.tree], file, reader.root);
        let root = variables.get("TF_ROOT").map(str::to_owned);
        Shell::new(reader, file, vec![reader.root.to_owned()], variables).imply_terraform_in(root);
    }
    Ok(())
}

fn resolve<'j>(
    reader: &mut Reader,
    pipeline: &'j Pipeline,
    name: &'j Scalar,
    job: &'j Yaml,
) -> Result<Resolved<'j>, Limit> {
    let (mut layers, mut pending, mut is_whole) = (Vec::new(), vec![job], true);
    while let Some(next) = pending.pop()
        && reader.admits(Limit::JobAncestors, layers.len())
    {
        layers.insert(0, next);
        for parent in next.scalars("extends").map(|name| pipeline.tree.get(&name.text)) {
            is_whole &= parent.is_some();
            pending.extend(parent);
        }
    }
    let job = layers.iter().fold(Yaml::Tagged, |base, layer| merged(&base, layer));
    Ok(Resolved { name, job: pipeline.resolve(&job)?, is_whole, layers })
}

/// For each job of a matrix, a mapping with its `variables`.
fn parallel(job: &Yaml) -> Result<Vec<Option<Yaml>>, Limit> {
    let Some((key, rows)) = job.table("parallel").iter().find(|(key, _)| key.text == "matrix")
    else {
        return Ok(vec![None]);
    };
    let key = Arc::new(Scalar { text: "variables".to_owned(), ..Scalar::clone(key) });
    let mut jobs = Vec::new();
    for row in rows.items() {
        let axes: Vec<_> = row
            .entries()
            .iter()
            .map(|(name, values)| (name.clone(), values.items().to_vec()))
            .collect();
        let holder = |values: Vec<_>| {
            Some(Yaml::Mapping([(key.clone(), Yaml::Mapping(values.into()))].into()))
        };
        jobs.extend(matrix::product(&axes)?.into_iter().map(holder));
        Limit::MatrixJobs.admit(jobs.len())?;
    }
    Ok(jobs)
}

fn run(
    reader: &mut Reader,
    file: &SourceFile,
    pipeline: &Pipeline,
    resolved: &Resolved,
    values: Option<&Yaml>,
    mut course: Course,
) -> Result<(), Limit> {
    let (top, Resolved { name, job, is_whole, layers }) = (&pipeline.tree, resolved);
    let inherits = |what| {
        job.get("inherit")
            .and_then(|choices| choices.get(what))
            .is_none_or(|choice| choice.scalar().is_some_and(|word| word.text == "true"))
    };
    let setters: Vec<_> =
        inherits("variables").then_some(top).into_iter().chain([job]).chain(values).collect();
    let mut variables = variables(&setters, file, reader.root);
    let rules = || {
        job.list("rules")
            .iter()
            .chain(top.get("workflow").map_or(&[][..], |workflow| workflow.list("rules")))
    };
    for rule in rules() {
        let before = variables.clone();
        rule.export("variables", file, &mut variables, |text, outer| {
            expand(text, outer, reader.root, 0)
        });
        variables.merge(before);
    }
    let defaults =
        [top.get("default"), Some(top)].into_iter().flatten().filter(|_| inherits("default"));
    let [before, script] = ["before_script", "script"]
        .map(|key| [job].into_iter().chain(defaults.clone()).find_map(|layer| layer.get(key)));
    let lines =
        pipeline.resolve(&Yaml::Sequence(before.into_iter().chain(script).cloned().collect()))?;

    let sources = reader.files.sources;
    course.job =
        Some(Job { name: name.text.as_str().into(), span: name.span(), host: Host::Unknown });
    course.regions = [file.span(0..file.text.len())]
        .into_iter()
        .chain(layers.iter().filter_map(|layer| layer.extent()))
        .collect();
    course.is_conditional = rules()
        .any(|rule| rule.get("exists").is_some() || (values.is_some() && rule.get("if").is_some()));
    course.is_displaced |=
        (!pipeline.is_whole && before.is_none()) || variables.get("GIT_STRATEGY") == Some("none");
    let template_root = variables.get("TF_ROOT").map(str::to_owned);
    let mut shell = Shell::new(reader, file, vec![reader.root.to_owned()], variables.clone());
    shell.course = course;
    shell.is_modelled = job.has_only(&JOB_KEYS) && !job.has_tag() && pipeline.is_whole && *is_whole;
    // Lines that are written elsewhere may change the directory.
    if !is_whole || lines.has_tag() {
        shell.dir = hole("PWD");
    }
    for line in lines.items().iter().filter_map(Yaml::scalar) {
        shell.run_step(&line.script(sources.file(line.file), str::to_owned));
    }
    if !shell.has_run_terraform {
        shell.imply_terraform_in(template_root);
    }
    // It gets a new shell, and its failure does not fail the job.
    (shell.variables, shell.is_modelled) = (variables, false);
    ".".clone_into(&mut shell.dir);
    for line in job.scalars("after_script") {
        shell.run_step(&line.script(sources.file(line.file), str::to_owned));
    }
    Ok(())
}

/// GitLab merges the layers first, and expands references afterwards. Later layers win.
fn variables(layers: &[&Yaml], file: &SourceFile, root: &Path) -> Variables {
    let merged = |expand: &dyn Fn(&str) -> String| {
        let mut variables = Variables::default();
        for layer in layers {
            layer.export("variables", file, &mut variables, |text, _| expand(text));
        }
        variables
    };
    let written = merged(&str::to_owned);
    merged(&|text| expand(text, &written, root, 0))
}

fn expand(text: &str, written: &Variables, root: &Path, depth: usize) -> String {
    expand_dollars(text, |name| match name {
        "CI_PROJECT_DIR" => Some(paths::slashed(root)),
        _ if !is_cheap_to_expand(text, depth) => None,
        _ => Some(expand(written.get(name)?, written, root, depth + 1)),
    })
}
