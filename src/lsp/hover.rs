//! The type and the value of the expression under the cursor.

use std::fmt::Write;

use gen_lsp_types::{Hover, HoverParams, MarkupContent, MarkupKind};

use super::editor::{offset, path_of, range};
use super::server::Server;
use crate::engine::Description;
use crate::report::printable;
use crate::source::Sources;
use crate::value::Value;

const MAX_LINES: usize = 40;
const MAX_LINE_CHARACTERS: usize = 400;

impl Server {
    pub fn hover(&mut self, params: &HoverParams) -> Option<Hover> {
        let place = &params.text_document_position_params;
        let path = path_of(&place.text_document.uri.0)?;
        let offset = offset(&self.workspace.sources().read(&path).ok()?.text, place.position);
        let description =
            self.workspace.describe(&self.settings_for(&path), &path, offset).ok()??;
        let sources = self.workspace.sources();
        let contents = if self.editor.abilities.shows_markdown {
            MarkupContent {
                kind: MarkupKind::Markdown,
                value: describe(sources, &description, code),
            }
        } else {
            MarkupContent {
                kind: MarkupKind::PlainText,
                value: describe(sources, &description, cropped),
            }
        };
        Some(Hover { contents: contents.into(), range: Some(range(sources, description.span)) })
    }
}

fn describe(
    sources: &Sources,
    Description { value, usual_value, takes, .. }: &Description,
    code: fn(&str) -> String,
) -> String {
    let mut text = code(&format!("type: {}\nvalue: {}", value.type_text(), value.pretty(0)));
    if let Some(ty) = takes {
        let _ = write!(text, "\n\nThe provider takes:\n\n{}", code(&ty.to_string()));
    }
    if let Some(set) = value.order().set() {
        text += "\n\nIts order comes from a set, which is sorted and has no duplicates.";
        let file = sources.file(set.at.file);
        let name = printable(file.name()).replace(['`', '\n'], " ");
        let _ = write!(text, " It becomes one at `{name}:{}`.", file.position(set.at.start()).line);
    }
    if let Some(usual) = usual_value.as_ref().filter(|it| is_news(it, value)) {
        let _ = write!(
            text,
            "\n\nWith the defaults and the files that Terraform loads by itself:\n\n{}",
            code(&usual.pretty(0))
        );
    }
    text
}

fn is_news(usual: &Value, open: &Value) -> bool {
    !usual.is_failed() && usual.pretty(0) != open.pretty(0)
}

fn cropped(text: &str) -> String {
    let crop = |line: &str| match line.char_indices().nth(MAX_LINE_CHARACTERS) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line.to_owned(),
    };
    let mut lines: Vec<_> = text.lines().take(MAX_LINES).map(crop).collect();
    lines.extend(text.lines().nth(MAX_LINES).map(|_| "…".to_owned()));
    printable(&lines.join("\n"))
}

/// A fenced block that nothing in `text` can end.
fn code(text: &str) -> String {
    let text = cropped(text);
    let longest_run = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}hcl\n{text}\n{fence}")
}
