//! GitLab CI. A job's `before_script` and `script` share one shell.

use std::path::Path;

use super::reader::Reader;
use super::shell::{Shell, Variables};
use super::spelling::{expand_dollars, hole};
use super::yaml::Yaml;
use crate::diag::Reason;
use crate::limits::Limit;
use crate::source::SourceFile;

const KEYWORDS: [&str; 6] = ["default", "include", "stages", "variables", "workflow", "spec"];

/// The keys of a job that are followed, or make no difference to what Terraform gets.
const JOB_KEYS: [&str; 18] = [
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
];

/// A variable that refers to others more deeply, or more often, is unknown.
const MAX_REFERENCES: usize = 4;

/// A job, then all that it inherits from, nearest first.
struct Lineage<'y> {
    layers: Vec<&'y Yaml>,
    /// False if it extends a job from another file.
    is_whole: bool,
}

pub(super) fn read(reader: &mut Reader, file: &SourceFile) -> Result<(), Reason> {
    let pipeline = Yaml::parse(file)?;
    let is_job = |name: &str, job: &Yaml| {
        !name.starts_with('.') && !KEYWORDS.contains(&name) && !job.entries().is_empty()
    };
    let entries = pipeline.entries().iter();
    let mut jobs: Vec<_> =
        entries.filter_map(|(name, job)| is_job(&name.text, job).then_some(job)).collect();
    if jobs.is_empty() {
        jobs.push(&pipeline);
    }
    jobs.into_iter().for_each(|job| run(reader, file, &pipeline, job));
    Ok(())
}

fn run(reader: &mut Reader, file: &SourceFile, pipeline: &Yaml, job: &Yaml) {
    let Lineage { layers, is_whole } = lineage(reader, pipeline, job);
    let inherits = |what| {
        layers
            .iter()
            .find_map(|layer| layer.get("inherit")?.get(what))
            .is_none_or(|choice| choice.scalar().is_some_and(|word| word.text == "true"))
    };
    let with = |what, outer: &[_]| [&layers[..], if inherits(what) { outer } else { &[] }].concat();
    let variables = variables(&with("variables", &[pipeline]), file, reader.root);
    let scripted = with("default", &[pipeline.get("default").unwrap_or(pipeline), pipeline]);
    let scripts = ["before_script", "script"]
        .map(|key| (key, scripted.iter().find(|layer| layer.get(key).is_some())));

    let template_root = variables.get("TF_ROOT").map(str::to_owned);
    let mut shell = Shell::new(reader, file, vec![reader.root.to_owned()], variables);
    let has_outside_settings = pipeline.get("include").or(pipeline.get("workflow")).is_some();
    shell.is_modelled = job.has_only(&JOB_KEYS) && !job.has_tag() && !has_outside_settings;
    // Lines that are written elsewhere may change the directory.
    if !is_whole
        || scripts
            .iter()
            .any(|(key, layer)| layer.and_then(|layer| layer.get(key)).is_some_and(Yaml::has_tag))
    {
        shell.dir = hole("PWD");
    }
    for (key, layer) in scripts {
        for line in layer.into_iter().flat_map(|layer| layer.scalars(key)) {
            shell.run_step(&line.script(file, str::to_owned));
        }
    }
    if !shell.has_run_terraform {
        shell.imply_terraform_in(template_root);
    }
}

/// GitLab merges the layers first, and expands references afterwards.
fn variables(layers: &[&Yaml], file: &SourceFile, root: &Path) -> Variables {
    let merged = |expand: &dyn Fn(&str) -> String| {
        let mut variables = Variables::default();
        for layer in layers.iter().rev() {
            layer.export("variables", file, &mut variables, |text, _| expand(text));
        }
        variables
    };
    let written = merged(&str::to_owned);
    merged(&|text| expand(text, &written, root, 0))
}

fn expand(text: &str, written: &Variables, root: &Path, depth: usize) -> String {
    expand_dollars(text, |name| match name {
        "CI_PROJECT_DIR" => root.to_str().map(str::to_owned),
        _ if depth >= MAX_REFERENCES
            || (depth > 0 && text.matches('$').count() > MAX_REFERENCES) =>
        {
            None
        }
        _ => Some(expand(written.get(name)?, written, root, depth + 1)),
    })
}

fn lineage<'y>(reader: &mut Reader, pipeline: &'y Yaml, job: &'y Yaml) -> Lineage<'y> {
    let (mut lineage, mut pending) = (Lineage { layers: Vec::new(), is_whole: true }, vec![job]);
    while let Some(next) = pending.pop()
        && reader.admits(Limit::JobAncestors, lineage.layers.len())
    {
        lineage.layers.push(next);
        for parent in next.scalars("extends").map(|name| pipeline.get(&name.text)) {
            lineage.is_whole &= parent.is_some();
            pending.extend(parent);
        }
    }
    lineage
}
