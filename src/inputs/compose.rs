//! Compose files. A service runs where its `working_dir` is mounted from.

use super::reader::Reader;
use super::shell::{Script, Shell, Variables};
use super::spelling::{expand_dollars, hole};
use super::yaml::Yaml;
use crate::diag::Reason;
use crate::source::{SourceFile, paths};

fn expand(text: &str) -> String {
    expand_dollars(text, |name| (name == "PWD").then(|| ".".to_owned()))
}

pub(super) fn read(reader: &mut Reader, file: &SourceFile) -> Result<(), Reason> {
    let document = Yaml::parse(file)?;
    let bases = vec![paths::parent(&file.path).to_owned()];
    for (_, service) in document.get("services").map_or(&[][..], Yaml::entries) {
        let mut variables = Variables::default();
        for loaded in service
            .scalars("env_file")
            .filter_map(|path| reader.load(&path.text, &bases))
            .collect::<Vec<_>>()
        {
            super::dotenv::load(loaded, &mut variables, str::to_owned);
        }
        service.export("environment", file, &mut variables, |text, _| expand(text));
        for item in service.scalars("environment") {
            let (name, value) = item
                .text
                .split_once('=')
                .map_or((&*item.text, None), |(name, value)| (name, Some(value)));
            let spans = item.script(file, str::to_owned).locate(0..name.len(), item.text.len());
            variables.inherit(name, value.map_or_else(|| hole(name), expand), file, spans);
        }
        let mut shell = Shell::new(reader, file, bases.clone(), variables);
        shell.dir = host_directory(service).unwrap_or_else(|| ".".to_owned());
        if let Some(script) = command(service, file) {
            shell.run_step(&script);
        }
        if !shell.has_run_terraform {
            shell.imply_terraform();
        }
    }
    Ok(())
}

fn host_directory(service: &Yaml) -> Option<String> {
    let inside = expand(service.text(&["working_dir"])?);
    let mounts = service.get("volumes")?.items().iter().filter_map(|volume| {
        let long = || Some(format!("{}:{}", volume.text(&["source"])?, volume.text(&["target"])?));
        let mount = expand(&volume.scalar().map(|it| it.text.clone()).or_else(long)?);
        let mut parts = mount.split(':');
        let (host, target) = (parts.next()?, parts.next()?.trim_end_matches('/'));
        let below =
            inside.strip_prefix(target).filter(|it| it.is_empty() || it.starts_with('/'))?;
        Some((target.len(), format!("{host}{below}")))
    });
    mounts.max().map(|it| it.1)
}

/// The service's command. Without an entry point of its own, the image supplies the program.
fn command<'f>(service: &Yaml, file: &'f SourceFile) -> Option<Script<'f>> {
    let words: Vec<_> = service.scalars("command").collect();
    let text = match &*words {
        [line] => expand(&line.text),
        _ => Script::command_line(words.iter().map(|it| expand(&it.text))),
    };
    let program = service
        .text(&["entrypoint"])
        .or(service.text(&["image"]))
        .filter(|_| !text.contains("terraform "))
        .unwrap_or_default();
    Some(Script::embedded(
        file,
        words.first()?.range.start..words.last()?.range.end.max(words[0].range.end),
        &format!("{} {text}", expand(program)),
    ))
}
