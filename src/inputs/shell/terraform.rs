//! Recognises a run of Terraform among the words of a command.

use super::commands::Word;
use super::statements::Interpreter;
use super::{harmless, join};
use crate::inputs::spelling::{has_hole, is_hole};
use crate::inputs::{Argument, Assignment, Channel, cli_args};

const SUBCOMMANDS: [&str; 7] = ["plan", "apply", "destroy", "refresh", "import", "console", "test"];

/// `terraform`, a path to it, an image of it, or a variable that may hold any of those.
fn is_terraform(word: &str) -> bool {
    let name = word.rsplit('/').next().and_then(|it| it.split([':', '@']).next()).unwrap_or(word);
    matches!(name, "terraform" | "tofu" | "opentofu" | "terragrunt")
}

impl Interpreter<'_, '_, '_> {
    pub fn start_program(&mut self, words: &[Word]) {
        // These never look at the values of variables.
        let is_indifferent = matches!(words, [program, command, ..] if is_terraform(&program.text) && matches!(&*command.text, "init" | "fmt" | "validate"));
        if !is_indifferent {
            self.shell.variables.start_program();
        }
        let subcommand = |at: usize| {
            words[at + 1..]
                .iter()
                .map(|it| it.text.as_str())
                .find(|it| !it.starts_with('-') && *it != "run-all")
        };
        let runs = |at: usize| match subcommand(at) {
            Some(subcommand) if is_terraform(&words[at].text) => {
                SUBCOMMANDS.contains(&subcommand) || has_hole(subcommand)
            }
            Some(subcommand) => {
                at == 0
                    && words[0].text.chars().all(is_hole)
                    && SUBCOMMANDS[..3].contains(&subcommand)
            }
            None => false,
        };
        let Some(at) = (0..words.len()).find(|&at| runs(at)) else {
            let program = words.first().map_or("", |word| &word.text);
            // A script that runs Terraform for something else is not there to be loaded.
            self.shell.has_prepared |= is_terraform(program);
            self.shell.is_modelled &= is_terraform(program) || harmless::is_program(program);
            return;
        };
        let (wrapper, rest) = (&words[..at], &words[at + 1..]);
        let is_saved_plan = matches!(rest, [command, .., last] if command.text == "apply" && last.text.contains("plan") && !last.text.contains(['=', '-']) && !last.text.contains("tfvars"));
        if is_saved_plan || wrapper.iter().any(|it| matches!(&*it.text, "ssh" | "kubectl")) {
            self.shell.has_run_terraform = true;
            return;
        }
        self.shell.is_modelled &= is_terraform(&words[at].text)
            && wrapper.iter().all(|word| harmless::is_wrapper(&word.text));
        let is_container = wrapper
            .iter()
            .any(|it| matches!(it.text.as_str(), "docker" | "podman" | "docker-compose"));
        let is_elsewhere = is_container || words[at].text.ends_with("terragrunt");
        let dir = match rest.iter().find_map(|word| word.text.strip_prefix("-chdir=")) {
            Some(path) if !is_elsewhere || super::is_absolute(path) => {
                Some(join(&self.shell.dir, path))
            }
            _ if is_elsewhere => None,
            _ => Some(self.shell.dir.clone()),
        };
        let mut environment: Vec<_> = self
            .shell
            .variables
            .for_terraform()
            .filter(|it| !is_container || it.loss.is_none())
            .collect();
        // As in `env TF_VAR_a=1 terraform` or `docker run -e TF_VAR_a=1`.
        environment.extend(wrapper.iter().filter_map(|word| {
            let (key, value) = word.text.trim_start_matches("--env=").split_once('=')?;
            self.with_secrecy(Assignment::from_environment(
                key,
                self.locate(key, word.range.clone()),
                value.to_owned(),
            )?)
            .into()
        }));
        let is_supplied = |lost: &Assignment| environment.iter().any(|it| it.name == lost.name);
        let lost: Vec<_> = self.shell.lost.iter().filter(|it| !is_supplied(it)).cloned().collect();
        environment.extend(lost);
        let mut arguments =
            self.implied_arguments(subcommand(at).unwrap_or_default(), is_container);
        arguments.extend(self.arguments(rest));
        arguments.extend(self.shell.variables.has_unseen().then_some(Argument::Unseen));
        self.shell.has_run_terraform = true;
        self.shell.invoke(dir, environment, arguments);
    }

    fn implied_arguments(&self, subcommand: &str, is_container: bool) -> Vec<Argument> {
        let variables = &self.shell.variables;
        if has_hole(subcommand)
            && SUBCOMMANDS.iter().any(|it| variables.has(&cli_args::names(it)[0]))
        {
            return vec![Argument::Unknown];
        }
        let of = |name: &String| match variables.exported(name).filter(|_| !is_container) {
            Some((text, spans)) => cli_args::arguments(text, Some(spans)),
            None => vec![Argument::Unknown],
        };
        cli_args::names(subcommand).iter().filter(|name| variables.has(name)).flat_map(of).collect()
    }

    fn with_secrecy(&self, assignment: Assignment<'static>) -> Assignment<'static> {
        Assignment {
            is_secret: self.shell.variables.draws_on_secret(),
            parts: self.shell.variables.drawn_on(),
            ..assignment
        }
    }

    fn arguments(&self, words: &[Word]) -> Vec<Argument> {
        let (mut arguments, mut words) = (Vec::new(), words.iter());
        while let Some(word) = words.next() {
            let (flag, joined) = word
                .text
                .split_once('=')
                .map_or((&*word.text, None), |(flag, value)| (flag, Some(value)));
            let mut operand = || {
                joined
                    .map(|value| (value, word))
                    .or_else(|| words.next().map(|next| (&*next.text, next)))
            };
            arguments.extend(match flag {
                "-var-file" | "--var-file" => {
                    operand().map(|(path, _)| Argument::VarFile(path.to_owned()))
                }
                "-var" | "--var" => {
                    operand().map(|(setting, word)| match setting.split_once('=') {
                        Some((name, value))
                            if !has_hole(name)
                                && (!self.shell.variables.draws_on_secret()
                                    || self.script.text.contains(&format!("{name}="))) =>
                        {
                            let spans = self.locate(name, word.range.clone());
                            Argument::Var(self.with_secrecy(Assignment::text(
                                name,
                                Channel::Flag,
                                spans,
                                value.to_owned(),
                            )))
                        }
                        _ => Argument::Unknown,
                    })
                }
                _ => flag.starts_with(is_hole).then_some(Argument::Unknown),
            });
        }
        arguments
    }
}
