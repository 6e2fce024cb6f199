//! `TF_CLI_ARGS` and its relatives, whose words Terraform puts before those of the command line.

use super::flags::{Piece, pieces};
use super::spelling::{has_hole, is_hole};
use super::{Argument, Assignment, Channel};
use crate::source::Span;

/// The variables that bear on `subcommand`. Later ones win.
pub(super) fn names(subcommand: &str) -> [String; 2] {
    [format!("TF_CLI_ARGS_{subcommand}"), "TF_CLI_ARGS".to_owned()]
}

/// `spans` are those of the variable's name and value.
pub(super) fn arguments(text: &str, spans: Option<(Span, Span)>) -> Vec<Argument> {
    let Some(words) = shlex::split(text) else { return vec![Argument::Unknown] };
    let argument = |piece: Piece<String>| match piece {
        Piece::Flag("var-file", path, _) => Some(Argument::VarFile(path.to_owned())),
        Piece::Flag("var", setting, _) => Some(match setting.split_once('=') {
            // All of its values stand in one place, so none can be shown without the others.
            Some((name, value)) if !has_hole(name) => Argument::Var(Assignment {
                is_secret: true,
                ..Assignment::text(name, Channel::Flag, spans, value.to_owned())
            }),
            _ => Argument::Unknown,
        }),
        Piece::Flag(..) => None,
        Piece::Plain(word) => word.starts_with(is_hole).then_some(Argument::Unknown),
    };
    pieces(&words, String::as_str).into_iter().filter_map(argument).collect()
}
