//! GitHub Actions workflows. Each step has its own shell, which starts at the repository's root.

use super::Loss;
use super::reader::Reader;
use super::shell::{Shell, Variables};
use super::spelling::{hole, substitute};
use super::yaml::Yaml;
use crate::diag::Reason;
use crate::source::{SourceFile, paths};

fn expand(text: &str, variables: &Variables) -> String {
    substitute(text, "${{", "}}", |inside| match inside.strip_prefix("env.") {
        Some(name) => variables.get(name).map_or_else(|| hole(name), str::to_owned),
        None if inside == "github.workspace" => ".".to_owned(),
        None => hole(inside),
    })
}

pub(super) fn read(reader: &mut Reader, file: &SourceFile) -> Result<(), Reason> {
    let workflow = Yaml::parse(file)?;
    let repository = paths::parent(paths::parent(paths::parent(&file.path)));
    for (_, job) in workflow.get("jobs").map_or(&[][..], Yaml::entries) {
        let mut shared = Variables::default();
        workflow.export("env", file, &mut shared, expand);
        job.export("env", file, &mut shared, expand);
        let default =
            |key| [job, &workflow].into_iter().find_map(|it| it.text(&["defaults", "run", key]));
        let steps = job.get("steps").map_or(&[][..], Yaml::items);
        // With another checkout, paths no longer mean this repository's.
        let is_rearranged = steps.iter().any(|it| {
            it.text(&["with", "repository"]).is_some()
                && it.text(&["uses"]).is_some_and(|it| it.contains("checkout"))
        });
        let (mut lost, mut has_run_terraform) = (Vec::new(), false);
        for step in steps.iter().filter(|_| !is_rearranged) {
            let mut variables = shared.clone();
            step.export("env", file, &mut variables, expand);
            let dir = step
                .text(&["working-directory"])
                .or(default("working-directory"))
                .map(|it| expand(it, &variables));
            let is_posix = step
                .text(&["shell"])
                .or(default("shell"))
                .is_none_or(|it| it.starts_with("bash") || it.starts_with("sh"));
            let script = step
                .get("run")
                .and_then(Yaml::scalar)
                .filter(|_| is_posix)
                .map(|it| it.script(file, |text| expand(text, &variables)));
            let mut shell = Shell::new(reader, file, vec![repository.to_owned()], variables);
            (shell.dir, shell.lost) = (dir.unwrap_or_else(|| ".".to_owned()), lost);
            if let Some(script) = script {
                shell.run_step(&script);
            }
            // The step's own variables are for a script or an action that runs Terraform somewhere.
            if !shell.has_run_terraform && step.get("env").is_some() {
                shell.imply_terraform_in(None);
            }
            has_run_terraform |= shell.has_run_terraform;
            let before = shared.clone();
            shared.extend(&shell.persisted);
            if step.get("if").is_some() {
                shared.merge(before);
            }
            lost = shell.into_lost(Loss::EarlierStep);
        }
        if !has_run_terraform {
            let mut shell = Shell::new(reader, file, vec![repository.to_owned()], shared);
            shell.imply_terraform_in(None);
        }
    }
    Ok(())
}
