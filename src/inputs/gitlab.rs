//! GitLab CI. A job's `before_script` and `script` share one shell.

use super::reader::Reader;
use super::shell::{Shell, Variables};
use super::spelling::expand_dollars;
use super::yaml::Yaml;
use crate::diag::Reason;
use crate::limits::Limit;
use crate::source::SourceFile;

const KEYWORDS: [&str; 6] = ["default", "include", "stages", "variables", "workflow", "spec"];

pub(super) fn read(reader: &mut Reader, file: &SourceFile) -> Result<(), Reason> {
    let pipeline = Yaml::parse(file)?;
    let root = reader.root.to_owned();
    let expand = |text: &str, variables: &Variables| {
        expand_dollars(text, |name| {
            if name == "CI_PROJECT_DIR" { root.to_str() } else { variables.get(name) }
                .map(str::to_owned)
        })
    };
    let is_job = |name: &str, job: &Yaml| {
        !name.starts_with('.') && !KEYWORDS.contains(&name) && !job.entries().is_empty()
    };
    let mut jobs: Vec<_> = pipeline
        .entries()
        .iter()
        .filter(|(name, job)| is_job(&name.text, job))
        .map(|it| &it.1)
        .collect();
    if jobs.is_empty() {
        jobs.push(&pipeline);
    }
    for job in jobs {
        let lineage = lineage(reader, &pipeline, job);
        let mut variables = Variables::default();
        for layer in lineage.iter().rev() {
            layer.export("variables", file, &mut variables, expand);
        }
        let template_root = variables.get("TF_ROOT").map(str::to_owned);
        let mut shell = Shell::new(reader, file, vec![root.clone()], variables);
        for key in ["before_script", "script"] {
            for line in lineage
                .iter()
                .find(|it| it.get(key).is_some())
                .into_iter()
                .flat_map(|it| it.scalars(key))
            {
                shell.run_step(&line.script(file, str::to_owned));
            }
        }
        if !shell.has_run_terraform {
            shell.imply_terraform_in(template_root);
        }
    }
    Ok(())
}

/// A job, then all that it inherits from, nearest first.
fn lineage<'y>(reader: &mut Reader, pipeline: &'y Yaml, job: &'y Yaml) -> Vec<&'y Yaml> {
    let (mut lineage, mut pending) = (Vec::new(), vec![job]);
    while let Some(next) = pending.pop()
        && reader.admits(Limit::JobAncestors, lineage.len())
    {
        lineage.push(next);
        pending.extend(next.scalars("extends").filter_map(|name| pipeline.get(&name.text)));
    }
    lineage.extend(pipeline.get("default").into_iter().chain([pipeline]));
    lineage
}
