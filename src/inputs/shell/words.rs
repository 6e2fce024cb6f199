//! Quote removal and expansion.

use tree_sitter::Node;

use super::statements::{Interpreter, children};
use crate::inputs::spelling::hole;
use crate::source::paths;

/// Removes the backslash before each character that it escapes.
fn unescape(text: &str, escapes: impl Fn(char) -> bool) -> String {
    let (mut plain, mut characters) = (String::new(), text.chars().peekable());
    while let Some(character) = characters.next() {
        match characters.next_if(|next| character == '\\' && escapes(*next)) {
            Some('\n') => {}
            escaped => plain.push(escaped.unwrap_or(character)),
        }
    }
    plain
}

impl<'i> Interpreter<'i, '_, '_> {
    /// The arguments that `node` becomes: several for an array or an unquoted variable.
    pub fn words(&mut self, node: Node<'i>) -> Vec<String> {
        let written = self.text(node).trim_matches('"');
        let array = written.strip_prefix("${").and_then(|it| it.strip_suffix("[@]}"));
        match (array.and_then(|name| self.shell.variables.elements(name)), &self.parameters) {
            (Some(elements), _) => elements.to_vec(),
            (_, Some(parameters)) if written == "$@" => parameters.clone(),
            _ if matches!(node.kind(), "simple_expansion" | "expansion") => {
                self.word(node).split_whitespace().map(str::to_owned).collect()
            }
            _ => vec![self.word(node)],
        }
    }

    pub fn word(&mut self, node: Node<'i>) -> String {
        let written = self.text(node);
        if !self.may_descend() {
            return hole(written);
        }
        self.shell.depth += 1;
        let inside = || written.get(1..written.len().saturating_sub(1)).unwrap_or_default();
        let word = match node.kind() {
            "raw_string" => inside().to_owned(),
            "string" => self.pieces(node, 1, |text| unescape(text, |it| "$`\"\\\n".contains(it))),
            "concatenation" | "command_name" | "variable_assignment" => {
                self.pieces(node, 0, |text| unescape(text, |_| true))
            }
            "word" | "number" | "variable_name" => unescape(written, |_| true),
            "simple_expansion" => self.parameter(&written[1..]),
            "expansion" => {
                self.expansion(node, written.trim_start_matches("${").trim_end_matches('}'))
            }
            "command_substitution" => self.substitution(node),
            // A test for a file, such as `-f x`.
            "unary_expression" => {
                for operand in children(node) {
                    let path = self.word(operand);
                    self.shell.course.note_naming(&path);
                }
                hole(written)
            }
            _ => {
                children(node).into_iter().for_each(|child| drop(self.word(child)));
                hole(written)
            }
        };
        self.shell.depth -= 1;
        word
    }

    /// Joins the children of `node` with the text between them, leaving `quote` bytes at each end.
    fn pieces(&mut self, node: Node<'i>, quote: usize, literal: fn(&str) -> String) -> String {
        let text = &self.script.text;
        let (mut word, mut at) = (String::new(), node.start_byte() + quote);
        for child in children(node).into_iter().filter(|it| it.kind() != "string_content") {
            // The grammar counts blanks before an expansion as part of it.
            let start = child.end_byte() - self.text(child).trim_start().len();
            word += &literal(text.get(at..start).unwrap_or_default());
            word += &self.word(child);
            at = child.end_byte();
        }
        word + &literal(text.get(at..node.end_byte() - quote).unwrap_or_default())
    }

    fn parameter(&mut self, name: &str) -> String {
        let name = name.trim_start().trim_start_matches('$');
        match (name, name.parse::<usize>(), &self.parameters) {
            ("0" | "BASH_SOURCE" | "BASH_SOURCE[0]", ..) => paths::slashed(&self.script.file.path),
            ("PWD", ..) => self.shell.dir.clone(),
            ("GITHUB_WORKSPACE" | "CI_PROJECT_DIR", ..) => paths::slashed(self.shell.reader.root),
            (_, Ok(position), Some(parameters)) => {
                parameters.get(position.wrapping_sub(1)).cloned().unwrap_or_default()
            }
            _ => self.shell.variables.read(name),
        }
    }

    fn expansion(&mut self, node: Node<'i>, inside: &str) -> String {
        let inside = inside.trim_start().trim_start_matches("${");
        let (name, operation) = inside.split_at(
            inside
                .find(|it: char| !it.is_ascii_alphanumeric() && it != '_')
                .unwrap_or(inside.len()),
        );
        let value = self.parameter(name);
        match (operation, self.shell.variables.elements(name)) {
            ("[*]" | "[@]", Some(elements)) if !self.shell.variables.has("IFS") => {
                elements.join(" ")
            }
            ("" | "[0]", _) => value,
            ("%/*", _) if paths::is_rooted(&value) => {
                value.rsplit_once('/').map_or(value.clone(), |it| it.0.to_owned())
            }
            // A default or a check changes nothing once the variable is set.
            _ if [":-", ":?", ":=", "-", "?"].iter().any(|it| operation.starts_with(it))
                && !value.is_empty() =>
            {
                value
            }
            _ => {
                children(node).into_iter().for_each(|child| drop(self.word(child)));
                hole(inside)
            }
        }
    }

    /// `$(...)` is unknown, except for the usual ways to find a directory.
    fn substitution(&mut self, node: Node<'i>) -> String {
        let mut last = node;
        while matches!(last.kind(), "command_substitution" | "list" | "redirected_statement") {
            let parts = children(last);
            let Some(next) = last.child_by_field_name("body").or(parts.last().copied()) else {
                break;
            };
            last = next;
        }
        let known = self.subshell(|this| {
            // What is run for its output is taken to do nothing else.
            let is_modelled = this.shell.is_modelled;
            this.all(node);
            this.shell.is_modelled = is_modelled;
            let is_path_command = ["pwd", "dirname", "realpath", "readlink", "git"]
                .iter()
                .any(|it| this.text(last).starts_with(it));
            let words: Vec<_> = children(last)
                .into_iter()
                .filter(|_| is_path_command)
                .map(|it| this.word(it))
                .collect();
            match words
                .iter()
                .map(String::as_str)
                .filter(|it| !it.starts_with('-'))
                .collect::<Vec<_>>()[..]
            {
                ["pwd"] => Some(this.shell.dir.clone()),
                ["dirname", path] if paths::is_rooted(path) => {
                    Some(paths::slashed(paths::parent(&paths::normalize(path.as_ref()))))
                }
                ["realpath" | "readlink", path] => Some(super::join(&this.shell.dir, path)),
                ["git", "rev-parse"] if words.iter().any(|it| it == "--show-toplevel") => {
                    Some(paths::slashed(this.shell.reader.root))
                }
                _ => None,
            }
        });
        known.unwrap_or_else(|| hole(self.text(node)))
    }
}
