//! Recognises a run of Terraform among the words of a command.

use super::commands::Word;
use super::flags::Flags;
use super::statements::Interpreter;
use super::{harmless, join};
use crate::inputs::spelling::{has_hole, is_hole};
use crate::inputs::{Argument, Assignment, CommandLine, cli_args};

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
            return self.start_other(words);
        };
        let (wrapper, rest) = (&words[..at], &words[at + 1..]);
        let flags = self.flags(rest);
        if wrapper.iter().any(|it| matches!(&*it.text, "ssh" | "kubectl")) {
            self.shell.has_run_terraform = true;
            return;
        }
        if flags.has_saved_plan() {
            self.shell.has_run_terraform = true;
            if at == 0 && is_terraform(&words[0].text) {
                self.start_other(words);
            }
            return;
        }
        self.shell.is_modelled &= is_terraform(&words[at].text)
            && wrapper.iter().all(|word| harmless::is_wrapper(&word.text));
        let is_container = wrapper
            .iter()
            .any(|it| matches!(it.text.as_str(), "docker" | "podman" | "docker-compose"));
        let is_elsewhere = is_container || words[at].text.ends_with("terragrunt");
        let dir = self.directory(rest, is_elsewhere);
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
        let is_in_sight = !is_elsewhere && wrapper.iter().all(|word| word.text != "echo");
        let line = self.line(&flags).filter(|_| is_in_sight);
        arguments.extend(flags.arguments);
        arguments.extend(self.shell.variables.has_unseen().then_some(Argument::Unseen));
        self.shell.has_run_terraform = true;
        self.shell.invoke(dir, environment, arguments, line);
    }

    /// Any other program, or Terraform for something that takes no variables.
    fn start_other(&mut self, words: &[Word]) {
        let Some((program, rest)) = words.split_first() else { return };
        let name = program.text.as_str();
        if is_terraform(name) {
            // A script that runs Terraform for something else is not there to be loaded.
            self.shell.has_prepared = true;
            let flags = self.flags(rest);
            let line = self.line(&flags).filter(|line| !line.takes_variables());
            if line.is_some() && !name.ends_with("terragrunt") {
                self.shell.invoke(self.directory(rest, false), Vec::new(), flags.arguments, line);
            }
            return;
        }
        let course = &mut self.shell.course;
        if harmless::is_program(name) {
            let paths = rest.iter().filter(|_| matches!(name, "mkdir" | "test" | "[" | "ls"));
            paths.for_each(|word| course.note_naming(&word.text));
        } else {
            self.shell.is_modelled = false;
            course.may_have_written |= !harmless::names_what_it_writes(name);
            words.iter().for_each(|word| course.note_writing(&word.text));
        }
    }

    fn directory(&self, words: &[Word], is_elsewhere: bool) -> Option<String> {
        match words.iter().find_map(|word| {
            word.text.strip_prefix("-chdir=").or(word.text.strip_prefix("--chdir="))
        }) {
            Some(path) if !is_elsewhere || super::is_absolute(path) => {
                Some(join(&self.shell.dir, path))
            }
            _ if is_elsewhere => None,
            _ => Some(self.shell.dir.clone()),
        }
    }

    /// Its words may be printed, so there is none for a command that draws on a secret.
    fn line(&self, flags: &Flags) -> Option<CommandLine> {
        let Flags { operands, plain, .. } = flags;
        let subcommand = plain.first().filter(|_| !self.shell.variables.draws_on_secret())?;
        let mut course = self.shell.course.clone();
        // Before 0.14 the directory came last.
        course.is_displaced |= plain.len() > 1
            && matches!(&*subcommand.text, "init" | "plan" | "destroy")
            && !has_hole(&plain[1].text);

        let (span, _) = self.script.locate(subcommand.range.clone(), subcommand.range.end);
        Some(CommandLine {
            span,
            subcommand: subcommand.text.clone(),
            operands: operands.clone(),
            has_saved_plan: flags.has_saved_plan(),
            course,
        })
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

    pub fn with_secrecy(&self, assignment: Assignment<'static>) -> Assignment<'static> {
        Assignment {
            is_secret: self.shell.variables.draws_on_secret(),
            parts: self.shell.variables.drawn_on(),
            ..assignment
        }
    }
}
