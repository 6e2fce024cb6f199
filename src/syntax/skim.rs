//! Quick looks at a file's text, which tell whether it is worth parsing for some purpose.
//!
//! Each may find too much, as it knows nothing of comments and strings, but never too little.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use crate::language::STACK_READERS;
use crate::source::{Name, SourceFile};

/// What the whole project needs to know of every configuration file.
#[expect(clippy::struct_excessive_bools, reason = "each answers a question of its own")]
pub struct Outline {
    /// Each string that may be the `source` of a module call, or `None` if it takes parsing to tell.
    pub sources: Option<Vec<Name>>,
    pub may_have_backend: bool,
    pub may_have_secret_variable: bool,
    pub may_read_stack: bool,
    pub may_set_up_workspace: bool,
}

/// A name to look for.
pub struct Word<'w>(Finder<'w>);

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// JSON can spell any name with escapes.
fn is_opaque(file: &SourceFile) -> bool {
    file.is_json() && file.text.contains("\\u")
}

impl<'w> Word<'w> {
    pub fn new(word: &'w str) -> Self {
        Self(Finder::new(word))
    }

    /// The text after each use of it as a whole name, without leading blanks.
    fn tails<'t>(&self, file: &'t SourceFile) -> impl Iterator<Item = &'t str> {
        self.0.find_iter(file.text.as_bytes()).filter_map(|at| {
            let (before, rest) =
                (&file.text.as_bytes()[..at], file.text.get(at + self.0.needle().len()..)?);
            let neighbours = before.last().into_iter().chain(rest.as_bytes().first());
            (!neighbours.copied().any(is_name_byte)).then(|| rest.trim_start_matches([' ', '\t']))
        })
    }

    pub fn may_be_called_in(&self, file: &SourceFile) -> bool {
        let may_open = |rest: &str| rest.trim_start().starts_with(['(', '/', '#']);
        is_opaque(file) || self.tails(file).any(may_open)
    }

    pub fn may_be_in(&self, file: &SourceFile) -> bool {
        is_opaque(file) || self.tails(file).next().is_some()
    }
}

impl Outline {
    pub fn of(file: &SourceFile) -> Self {
        static WORDS: LazyLock<[Word; 9]> = LazyLock::new(|| {
            [
                "source",
                "module",
                "terraform",
                "backend",
                "cloud",
                "variable",
                "sensitive",
                "ephemeral",
                "working_directory",
            ]
            .map(Word::new)
        });
        static READERS: LazyLock<[Word; 2]> = LazyLock::new(|| STACK_READERS.map(Word::new));
        let [source, module, terraform, backend, cloud, variable, sensitive, ephemeral, directory] =
            &*WORDS;
        let opens_block =
            |word: &Word| word.tails(file).any(|rest| rest.starts_with(['{', '"', '/']));
        let is_switched_on = |word: &Word| {
            word.tails(file).any(|rest| {
                let value = rest.trim_start_matches([' ', '\t', '\r', '\n', '=', ':', '"', '(']);
                value.starts_with("true") || value.starts_with("/*")
            })
        };
        Self {
            sources: if file.is_json() {
                (!module.may_be_in(file)).then(Vec::new)
            } else {
                strings(&file.text, source.tails(file))
            },
            may_have_backend: is_opaque(file)
                || (opens_block(terraform) && (backend.may_be_in(file) || opens_block(cloud))),
            may_have_secret_variable: is_opaque(file)
                || (variable.may_be_in(file)
                    && (is_switched_on(sensitive) || is_switched_on(ephemeral))),
            may_read_stack: READERS.iter().any(|word| word.may_be_in(file)),
            may_set_up_workspace: directory.may_be_in(file),
        }
    }
}

/// The plain strings that follow an `=` in `tails`, or `None` if one may be written in another way.
fn strings<'t>(whole: &str, tails: impl Iterator<Item = &'t str>) -> Option<Vec<Name>> {
    // Resources have computed sources too, and those are of no concern.
    let may_be_in_call = |rest: &str| {
        let before = &whole[..whole.len() - rest.len()];
        before
            .rsplit("\n}")
            .next()
            .is_some_and(|block| block.lines().any(|line| line.trim_start().starts_with("module ")))
    };
    let mut found = Vec::new();
    for rest in tails {
        let value = rest.strip_prefix('=').map(|it| it.trim_start_matches([' ', '\t']));
        match value.map(|it| it.split_at_checked(1).unwrap_or_default()) {
            None if rest.starts_with("/*") => return None,
            Some(("(" | "<" | "/", _)) => return None,
            Some(("\"", text)) => {
                let text = text.split(['"', '\n']).next().unwrap_or(text);
                if text.contains('\\') || (text.contains("${") && may_be_in_call(rest)) {
                    return None;
                }
                found.extend((!text.contains("${")).then(|| text.into()));
            }
            Some((start, _)) if start.starts_with(char::is_alphabetic) && may_be_in_call(rest) => {
                return None;
            }
            _ => {}
        }
    }
    Some(found)
}

/// Whether a call of one of `functions` in `file` may be given a path that ends in `name`.
pub fn may_pass_path(file: &SourceFile, functions: &[Word], name: &str) -> bool {
    let may_pass = |rest: &str| match rest.strip_prefix('(') {
        Some(arguments) => literal_end(arguments).is_none_or(|end| match end.rsplit_once('/') {
            Some((_, written)) => written == name,
            None => name.ends_with(end),
        }),
        None => rest.starts_with(['/', '#', '\r', '\n']),
    };
    is_opaque(file) || functions.iter().flat_map(|function| function.tails(file)).any(may_pass)
}

/// The text that the first of `arguments` ends with, if that is a plain string or template.
fn literal_end(arguments: &str) -> Option<&str> {
    let (text, rest) = arguments.trim_start().strip_prefix('"')?.split_once('"')?;
    let end = text.rsplit('}').next().filter(|end| !end.contains(['{', '\\']))?;
    rest.trim_start().starts_with([',', ')']).then_some(end)
}

/// Each dotted name that starts with `prefix`, with its offset.
pub fn paths<'f>(file: &'f SourceFile, prefix: &'f str) -> impl Iterator<Item = (usize, &'f str)> {
    memmem::find_iter(file.text.as_bytes(), prefix).map(|at| {
        let is_part = |it: &u8| is_name_byte(*it) || *it == b'.' || !it.is_ascii();
        (at, &file.text[at..at + file.text[at..].bytes().take_while(is_part).count()])
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::{Outline, Word, may_pass_path};
    use crate::source::Sources;

    #[test]
    fn only_the_end_of_a_path_rules_a_file_out() {
        let files = Sources::default();
        let may_read = |call: &str| {
            may_pass_path(files.add(Path::new("a.tf"), call.into()), &[Word::new("file")], "a.sh")
        };
        for call in [
            "file(\"${path.module}/a.sh\")",
            "file(\"${x}.sh\")",
            "file(x)",
            "file(\"${x[\"k\"]}/b\")",
        ] {
            assert!(may_read(call), "{call}");
        }
        for call in ["file(\"${x}/b.sh\")", "file(\"${x}.txt\")", "profile(x)", "file = x"] {
            assert!(!may_read(call), "{call}");
        }
    }

    #[test]
    fn sources_are_found_or_left_to_the_parser() {
        let files = Sources::default();
        let sources = |text: &str| Outline::of(files.add(Path::new("a.tf"), text.into())).sources;
        let plain =
            "resource \"a\" \"b\" {\n  source_dir = \"x\"\n}\nmodule \"m\" { source=\"../m\" }";
        assert_eq!(sources(plain), Some(vec!["../m".into()]));
        for unusual in ["source = (\"./m\")", "source /**/ = \"./m\"", "source = \"\\u002e/m\""] {
            assert_eq!(sources(unusual), None, "{unusual}");
        }
    }
}
