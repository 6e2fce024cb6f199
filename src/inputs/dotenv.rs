//! `.env` files. Their quoting depends on who loads them, and their values are never printed.

use std::ops::Range;

use super::reader::Reader;
use super::shell::{Shell, Variables};
use super::spelling::{expand_dollars, hole};
use crate::source::{SourceFile, Span, paths};

/// How values start that a secret manager replaces, or a person is to fill in.
const STAND_INS: [&str; 6] = ["op://", "encrypted:", "ENC[", "vault:", "ref+", "<"];

/// The ranges of a name and of its value.
type Setting = (Range<usize>, Range<usize>);

fn lines(file: &SourceFile) -> impl Iterator<Item = (Range<usize>, Option<Setting>)> {
    (0..).map_while(|line| file.line_range(line)).map(|line| {
        let text = &file.text[line.clone()];
        let body = text.trim_start().trim_start_matches("export ").trim_start();
        let start = line.end - body.len();
        let is_name = |name: &&str| {
            !name.is_empty()
                && name.len() < 100
                && name.chars().all(|it| it.is_alphanumeric() || "_-".contains(it))
        };
        let setting =
            body.split_once('=').filter(|it| !it.1.starts_with('=')).and_then(|(name, value)| {
                Some((
                    start..start + Some(name.trim_end()).filter(is_name)?.len(),
                    line.end - value.trim_start().len()..line.end,
                ))
            });
        (line, setting)
    })
}

/// Everything but the names of Terraform's variables.
pub(super) fn secrets(file: &SourceFile) -> impl Iterator<Item = Span> {
    lines(file).map(|(line, setting)| {
        let shown =
            setting.filter(|(name, _)| file.text[name.clone()].to_uppercase().starts_with("TF"));
        file.span(shown.map_or(line, |(_, value)| value))
    })
}

/// Reads `file` as dotenv libraries and compose do: enclosing quotes go, and others stay.
pub(super) fn load(
    file: &SourceFile,
    variables: &mut Variables,
    unquoted: impl Fn(&str) -> String,
) {
    for (name, value) in lines(file).filter_map(|line| line.1) {
        let written = file.text[value.clone()].trim_end();
        let enclosed = |quote: char| {
            written.strip_prefix(quote)?.strip_suffix(quote).filter(|it| !it.contains(quote))
        };
        let text = match (enclosed('\''), enclosed('"')) {
            _ if written.contains('`') => hole(written),
            _ if STAND_INS
                .iter()
                .any(|it| written.trim_start_matches(['"', '\'']).starts_with(it)) =>
            {
                hole(written)
            }
            (Some(text), _) => text.to_owned(),
            (_, Some(text)) if !text.contains('\\') => expand_dollars(text, |_| None),
            _ if written.starts_with(['"', '\'']) => hole(written),
            _ => unquoted(&expand_dollars(
                written
                    .split(" #")
                    .flat_map(|part| part.split("\t#"))
                    .next()
                    .unwrap_or(written)
                    .trim_end(),
                |_| None,
            )),
        };
        variables.inherit(
            &file.text[name.clone()],
            text,
            file,
            (file.span(name), file.span(value)),
        );
    }
}

/// Reads a file that nothing in sight loads, and so keeps only what every loader agrees on.
pub(super) fn read(reader: &mut Reader, file: &SourceFile) {
    let mut variables = Variables::default();
    load(file, &mut variables, |text| {
        if text.contains(['"', '\'', '\\', ' ']) {
            text.to_owned() + &hole(text)
        } else {
            text.to_owned()
        }
    });
    Shell::new(reader, file, vec![paths::parent(&file.path).to_owned()], variables)
        .imply_terraform();
}
