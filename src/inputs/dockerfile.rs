//! Dockerfiles. The image is taken to hold the directory that the file is in.

use super::reader::Reader;
use super::shell::{Script, Shell, Variables};
use super::spelling::{expand_dollars, hole};
use super::{Assignment, Loss};
use crate::source::{SourceFile, paths};

pub(super) fn read(reader: &mut Reader, file: &SourceFile) {
    let mut shell =
        Shell::new(reader, file, vec![paths::parent(&file.path).to_owned()], Variables::default());
    let mut lines = (0..).map_while(|line| file.line_range(line));
    while let Some(mut range) = lines.next() {
        while file.text[range.clone()].ends_with('\\')
            && let Some(next) = lines.next()
        {
            range.end = next.end;
        }
        let Some((instruction, rest)) =
            file.text[range.clone()].trim_start().split_once([' ', '\t'])
        else {
            continue;
        };
        let rest = rest.trim_start();
        let name = rest.split(['=', ' ', '\t']).next().unwrap_or_default();
        let written = range.end - rest.len()..range.end;
        let spans = (
            file.span(written.start..written.start + name.len()),
            file.span(written.start + name.len()..written.end),
        );
        match instruction.to_uppercase().as_str() {
            "ENV" if rest[name.len()..].starts_with('=') => {
                shell.run_step(&Script::embedded(file, written, &format!("export {rest}")));
            }
            "ENV" => {
                let value = rest[name.len()..].trim();
                let text = if value.contains(['"', '\'', '\\']) {
                    hole(name)
                } else {
                    expand_dollars(value, |_| None)
                };
                shell.variables.inherit(name, text, file, spans);
            }
            "ARG" => shell.variables.inherit(name, hole(name), file, spans),
            "RUN" | "CMD" | "ENTRYPOINT" => {
                let words = serde_json::from_str::<Vec<String>>(rest).ok();
                let command = words.map(|words| Script::command_line(words.into_iter()));
                let outer = (shell.variables.clone(), shell.dir.clone());
                shell.variables.start_program();
                if ["terraform", "tofu", "TF_VAR_"].iter().any(|it| rest.contains(it)) {
                    shell.run_step(&Script::embedded(
                        file,
                        written,
                        command.as_deref().unwrap_or(rest),
                    ));
                }
                let ended: Vec<_> =
                    shell.variables.unseen().filter(|it| it.loss.is_none()).collect();
                (shell.variables, shell.dir) = outer;
                shell.lost.extend(
                    ended.into_iter().map(|it| Assignment { loss: Some(Loss::OtherShell), ..it }),
                );
            }
            _ => {}
        }
    }
    shell.imply_terraform();
}
