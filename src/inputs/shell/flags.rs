//! The words that follow `terraform`.

use super::commands::Word;
use super::statements::Interpreter;
use crate::inputs::flags::{Piece, pieces};
use crate::inputs::spelling::{has_hole, is_hole};
use crate::inputs::{Argument, Assignment, Channel, Operand};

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
        let mut flags = Flags::default();
        for piece in pieces(words, |word| &word.text) {
            let address = |flag, text: &str| Operand::Address(flag, text.to_owned());
            match piece {
                Piece::Plain(word) => {
                    let is_unknown = word.text.starts_with(is_hole);
                    flags.arguments.extend(is_unknown.then_some(Argument::Unknown));
                    flags.plain.extend((!matches!(&*word.text, "" | "run-all")).then_some(word));
                }
                Piece::Flag("var-file", path, _) => {
                    flags.arguments.push(Argument::VarFile(path.to_owned()));
                }
                Piece::Flag("var", setting, word) => {
                    flags.arguments.push(self.variable(setting, word));
                }
                Piece::Flag("backend-config", path, _)
                    if !path.contains('=') && !path.is_empty() =>
                {
                    flags.operands.push(Operand::BackendFile(path.to_owned()));
                }
                Piece::Flag("target", text, _) => flags.operands.push(address("-target", text)),
                Piece::Flag("replace", text, _) => flags.operands.push(address("-replace", text)),
                Piece::Flag(..) => {}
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
