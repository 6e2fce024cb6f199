//! The words that follow `terraform`.

use super::commands::Word;
use super::statements::Interpreter;
use crate::inputs::spelling::{has_hole, is_hole};
use crate::inputs::{Argument, Assignment, Channel, Operand};

/// The other flags whose value may be the next word.
const WITH_VALUE: [&str; 10] = [
    "out",
    "state",
    "state-out",
    "backup",
    "parallelism",
    "lock-timeout",
    "plugin-dir",
    "from-module",
    "generate-config-out",
    "filter",
];

#[derive(Default)]
pub(super) struct Flags<'w> {
    pub arguments: Vec<Argument>,
    pub operands: Vec<Operand>,
    /// The words that belong to no flag, from the subcommand on.
    pub plain: Vec<&'w Word>,
}

impl Flags<'_> {
    pub fn has_saved_plan(&self) -> bool {
        let is_plan = |word: &Word| word.text.contains("plan") || !word.text.starts_with(is_hole);
        matches!(*self.plain, [command, last] if command.text == "apply" && is_plan(last))
    }
}

impl Interpreter<'_, '_, '_> {
    pub fn flags<'w>(&self, words: &'w [Word]) -> Flags<'w> {
        let (mut flags, mut words) = (Flags::default(), words.iter());
        while let Some(word) = words.next() {
            let Some(text) = word.text.strip_prefix('-') else {
                flags.arguments.extend(word.text.starts_with(is_hole).then_some(Argument::Unknown));
                flags
                    .plain
                    .extend((!word.text.is_empty() && word.text != "run-all").then_some(word));
                continue;
            };
            let text = text.trim_start_matches('-');
            let (flag, joined) =
                text.split_once('=').map_or((text, None), |(flag, value)| (flag, Some(value)));
            let mut value = || {
                joined
                    .map(|value| (value, word))
                    .or_else(|| words.next().map(|next| (&*next.text, next)))
            };
            let address = |flag, (text, _): (&str, _)| Operand::Address(flag, text.to_owned());
            match flag {
                "var-file" => flags
                    .arguments
                    .extend(value().map(|(path, _)| Argument::VarFile(path.to_owned()))),
                "var" => flags
                    .arguments
                    .extend(value().map(|(setting, word)| self.variable(setting, word))),
                "backend-config" => {
                    let path = value()
                        .map(|(text, _)| text)
                        .filter(|text| !text.contains('=') && !text.is_empty());
                    flags.operands.extend(path.map(|path| Operand::BackendFile(path.to_owned())));
                }
                "target" => flags.operands.extend(value().map(|value| address("-target", value))),
                "replace" => flags.operands.extend(value().map(|value| address("-replace", value))),
                _ if WITH_VALUE.contains(&flag) => _ = value(),
                _ => {}
            }
        }
        if let [subcommand, name] = *flags.plain
            && subcommand.text == "output"
        {
            flags.operands.push(Operand::Output(name.text.clone()));
        }

        flags
    }

    fn variable(&self, setting: &str, word: &Word) -> Argument {
        let is_written = |name| {
            !self.shell.variables.draws_on_secret()
                || self.script.text.contains(&format!("{name}="))
        };
        match setting.split_once('=') {
            Some((name, value)) if !has_hole(name) && is_written(name) => {
                let spans = self.locate(name, word.range.clone());
                Argument::Var(self.with_secrecy(Assignment::text(
                    name,
                    Channel::Flag,
                    spans,
                    value.to_owned(),
                )))
            }
            _ => Argument::Unknown,
        }
    }
}
