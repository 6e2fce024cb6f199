//! `atlantis.yaml`. Each project is planned in its `dir`, by the steps of its workflow.

use super::reader::Reader;
use super::shell::{Script, Shell, Variables};
use super::spelling::hole;
use super::yaml::Yaml;
use crate::diag::Reason;
use crate::source::{FileSystem, SourceFile, paths};

pub(super) fn read(reader: &mut Reader, file: &SourceFile) -> Result<(), Reason> {
    let document = Yaml::parse(file)?;
    for project in document.get("projects").map_or(&[][..], Yaml::items) {
        plan(reader, file, &document, project);
    }
    Ok(())
}

fn plan(reader: &mut Reader, file: &SourceFile, document: &Yaml, project: &Yaml) -> Option<()> {
    let (dir, top) = (project.get("dir")?.scalar()?, paths::parent(&file.path));
    let (workspace, place) =
        (project.text(&["workspace"]).unwrap_or("default"), file.span(dir.range.clone()));
    let mut variables = Variables::default();
    let absolute = paths::normalize(&top.join(&dir.text));
    let slashed = paths::slashed(&absolute);
    let known = [
        ("WORKSPACE", Some(workspace)),
        ("PROJECT_NAME", project.text(&["name"])),
        ("REPO_REL_DIR", Some(&dir.text)),
        ("DIR", Some(&slashed)),
    ];
    for (name, text) in known {
        variables.inherit(
            name,
            text.map_or_else(|| hole(name), str::to_owned),
            file,
            (place, place),
        );
    }
    // Atlantis passes this file by itself.
    let usual = format!("env/{workspace}.tfvars");
    let usual = if reader.files.is_file(&absolute.join(&usual)) {
        Script::command_line([format!("-var-file={usual}")].into_iter())
    } else {
        String::new()
    };
    let command = |extra: &str| {
        Script::embedded(file, dir.range.clone(), &format!("terraform plan {extra} {usual}"))
    };

    let workflow = document
        .get("workflows")
        .and_then(|all| all.get(project.text(&["workflow"]).unwrap_or("default")));
    let mut shell = Shell::new(reader, file, vec![top.to_owned()], variables);
    shell.dir.clone_from(&dir.text);
    if workflow.is_none() {
        // The server's own workflow runs then.
        shell.variables.note_unseen();
    }
    let Some(steps) = workflow.and_then(|workflow| workflow.get("plan")?.get("steps")) else {
        shell.run_step(&command(""));
        return Some(());
    };
    for step in steps.items() {
        let name =
            step.scalar().map(|it| &it.text).or(step.entries().first().map(|(key, _)| &key.text));
        match (name.map(String::as_str), step.entries().first().map(|(_, settings)| settings)) {
            (Some("init" | "show"), _) => {}
            (Some("plan"), None) => shell.run_step(&command("")),
            (Some("plan"), Some(settings)) => {
                // Atlantis hands them to a shell as they are.
                let extra: Vec<_> = settings.scalars("extra_args").collect();
                let text = extra.iter().map(|it| &*it.text).collect::<Vec<_>>().join(" ");
                let written =
                    extra.first().zip(extra.last()).map_or(dir.range.clone(), |(first, last)| {
                        first.range.start..last.range.end.max(first.range.end)
                    });
                shell.run_step(&Script::embedded(
                    file,
                    written,
                    &format!("terraform plan {text} {usual}"),
                ));
            }
            (Some("env"), Some(settings)) => set(&mut shell.variables, file, settings)
                .unwrap_or_else(|| shell.variables.note_unseen()),
            (Some("run"), Some(line)) => {
                let before = shell.variables.clone();
                shell.run_step(
                    &line.get("command").unwrap_or(line).scalar()?.script(file, str::to_owned),
                );
                shell.variables.restore(before);
                shell.dir.clone_from(&dir.text);
            }
            _ => shell.variables.note_unseen(),
        }
    }
    Some(())
}

fn set(variables: &mut Variables, file: &SourceFile, step: &Yaml) -> Option<()> {
    let (name, value) = (step.get("name")?.scalar()?, step.get("value").and_then(Yaml::scalar));
    let spans = (file.span(name.range.clone()), file.span(value.unwrap_or(name).range.clone()));
    variables.inherit(
        &name.text,
        value.map_or_else(|| hole(&name.text), |it| it.text.clone()),
        file,
        spans,
    );
    Some(())
}
