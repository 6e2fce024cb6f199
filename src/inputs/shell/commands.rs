//! Assignments, built-in commands, and the start of programs.

use std::ops::Range;

use tree_sitter::Node;

use super::statements::{Interpreter, children, fields};
use super::{Script, join};
use crate::inputs::spelling::{has_hole, hole};
use crate::limits::Limit;
use crate::source::kind::Runner;
use crate::source::{FileKind, SourceFile};

/// An argument of a command, after expansion.
pub(super) struct Word {
    pub text: String,
    /// Where it stands in the script.
    pub range: Range<usize>,
}

impl<'i> Interpreter<'i, '_, '_> {
    /// Carries out `name=value`, and returns the name.
    pub fn assign(&mut self, node: Node<'i>) -> Option<&'i str> {
        let target = node.child_by_field_name("name")?;
        let name = self.text(target.child_by_field_name("name").unwrap_or(target));
        let value = node.child_by_field_name("value");
        let appends = self.script.text[target.end_byte()..].starts_with("+=");
        self.shell.variables.start_value();
        let elements = value.filter(|it| it.kind() == "array").map(|array| {
            let earlier =
                self.shell.variables.elements(name).map_or_else(|| vec![hole(name)], <[_]>::to_vec);
            let added = children(array)
                .into_iter()
                .filter(|it| it.kind() != "comment")
                .flat_map(|it| self.words(it));
            let mut elements = if appends { earlier } else { Vec::new() };
            elements.extend(added);
            if !self.shell.reader.admits(Limit::ScriptWords, elements.len()) {
                elements = vec![hole(name)];
            }
            elements
        });
        let text = match (&elements, value) {
            _ if target.kind() == "subscript" => hole(name),
            (Some(elements), _) => elements.first().cloned().unwrap_or_default(),
            (None, value) => {
                let earlier = if appends { self.shell.variables.read(name) } else { String::new() };
                earlier + &value.map(|it| self.word(it)).unwrap_or_default()
            }
        };
        self.set(name, text, target.start_byte()..node.end_byte());
        if let Some(elements) = elements {
            self.shell.variables.set_elements(name, elements);
        }
        Some(name)
    }

    /// Sets `name`, which is written somewhere in `range` and followed there by its value.
    pub fn set(&mut self, name: &str, text: String, range: Range<usize>) {
        let spans = self.locate(name, range);
        // Doubling a value again and again must not exhaust memory.
        let fits = self.shell.reader.admits(Limit::ScriptValueBytes, text.len());
        let text = if fits { text } else { hole(name) };
        self.shell.variables.set(name, text, self.script.file, spans);
        if self.shell.exports_all {
            self.shell.variables.export(name);
        }
    }

    pub fn locate(
        &self,
        name: &str,
        range: Range<usize>,
    ) -> (crate::source::Span, crate::source::Span) {
        let written = &self.script.text[range.clone()];
        let found = written.find(&format!("{name}=")).or_else(|| written.find(name));
        let name =
            found.map_or(range.clone(), |at| range.start + at..range.start + at + name.len());
        self.script.locate(name, range.end)
    }

    pub fn declare(&mut self, node: Node<'i>) {
        let parts = children(node);
        let has_flag = |flag| {
            parts.iter().any(|it| self.text(*it).starts_with('-') && self.text(*it).contains(flag))
        };
        let exports = (self.text(node).starts_with("export") && !has_flag('n')) || has_flag('x');
        let rewrites = "ilu".chars().any(has_flag);
        // These take an export back, or make one name stand for another.
        self.shell.is_modelled &=
            !has_flag('n') && !parts.iter().any(|part| self.text(*part).starts_with('+'));
        for part in parts {
            let name = if part.kind() == "variable_assignment" {
                self.assign(part).map(str::to_owned)
            } else {
                self.declare_word(part)
            };
            if let Some(name) = name.as_ref().filter(|_| rewrites) {
                self.set(name, hole(name), part.byte_range());
            }
            if let Some(name) = name.filter(|_| exports) {
                self.shell.variables.export(&name);
            }
        }
    }

    /// An argument of `export` that only expansion reveals as a name or an assignment.
    fn declare_word(&mut self, part: Node<'i>) -> Option<String> {
        self.shell.variables.start_value();
        let word = self.word(part);
        let (name, value) =
            word.split_once('=').map_or((&*word, None), |(name, value)| (name, Some(value)));
        if has_hole(name) {
            self.shell.variables.export_all();
            self.shell.variables.note_unseen();
            return None;
        }
        if let Some(value) = value {
            self.set(name, value.to_owned(), part.byte_range());
        }
        Some(name.to_owned())
    }

    pub fn command(&mut self, node: Node<'i>) {
        self.shell.variables.start_value();
        let mut words = Vec::new();
        for part in
            fields(node, "name").into_iter().flat_map(children).chain(fields(node, "argument"))
        {
            let mut expanded =
                self.words(part).into_iter().map(|text| Word { text, range: part.byte_range() });
            // The grammar splits some words at brackets.
            if let Some(last) =
                words.last_mut().filter(|it: &&mut Word| it.range.end == part.start_byte())
            {
                last.text.extend(expanded.next().map(|it| it.text));
                last.range.end = part.end_byte();
            }
            words.extend(expanded);
        }
        let prefixes: Vec<_> =
            children(node).into_iter().filter(|it| it.kind() == "variable_assignment").collect();
        if prefixes.is_empty() {
            return self.execute(&words);
        }
        self.shell.variables.start_program();
        self.subshell(|this| {
            for prefix in prefixes {
                if let Some(name) = this.assign(prefix) {
                    this.shell.variables.export(name);
                }
            }
            this.execute(&words);
        });
    }

    fn execute(&mut self, words: &[Word]) {
        let texts: Vec<_> = words.iter().map(|it| it.text.as_str()).collect();
        let Some((&name, arguments)) = texts.split_first() else { return };
        let operand = arguments.iter().copied().find(|it| !it.starts_with('-'));
        // Only what `echo` adds to the environment of later steps is followed.
        if self.shell.writes_github_env && !matches!(name, "echo" | "printf") {
            (self.shell.is_modelled, self.shell.course.may_have_supplied) = (false, true);
        }
        match (name, operand) {
            ("exit", _) => (self.shell.has_exited, self.shell.is_modelled) = (true, false),
            ("cd" | "pushd", Some(path)) => self.shell.dir = join(&self.shell.dir, path),
            ("cd" | "popd", _) => self.shell.dir = hole("PWD"),
            ("set", _) => self.set_options(arguments),
            ("shift", _) => self.parameters = None,
            ("source" | "." | "source_env" | "source_env_if_exists", Some(path)) => {
                self.load(path, self.shell.exports_all);
            }
            ("dotenv" | "dotenv_if_exists", path)
                if self.script.file.kind == FileKind::Runner(Runner::Envrc) =>
            {
                self.load(path.unwrap_or(".env"), true);
            }
            ("eval", _) => {
                self.shell.variables.doubt_all();
                self.shell.variables.note_unseen();
            }
            ("read" | "let" | "mapfile" | "readarray" | "getopts", _) => {
                self.doubt_names(&arguments.join(" "));
            }
            ("printf", Some(name)) if arguments.first() == Some(&"-v") => {
                self.shell.variables.doubt(name);
            }
            ("echo" | "printf", _) => self.echo(&words[1..]),
            _ => match self.functions.get_mut(name) {
                Some((body, is_called)) => {
                    *is_called = true;
                    let body = *body;
                    let outer = self
                        .parameters
                        .replace(arguments.iter().map(|it| (*it).to_owned()).collect());
                    self.statement(body);
                    self.parameters = outer;
                }
                None => {
                    if !self.start_script(&texts) {
                        self.start_program(words);
                    }
                }
            },
        }
    }

    /// Follows a script of the project that a job starts, and says whether `words` are that.
    fn start_script(&mut self, words: &[&str]) -> bool {
        let is_passed = matches!(words, ["bash" | "sh", ..]);
        let Some((path, arguments)) = words[usize::from(is_passed)..].split_first() else {
            return false;
        };
        if self.shell.course.job.is_none() || !(is_passed || path.contains('/')) || has_hole(path) {
            return false;
        }
        let path = join(&self.shell.dir, path);
        let path = self.shell.bases.first().map(|base| base.join(path));
        let opened = path.and_then(|path| self.shell.reader.open(&path));
        let Some(file) = opened.filter(|file| is_passed || super::has_shebang(file)) else {
            return false;
        };
        self.shell.variables.start_program();
        let was_modelled = std::mem::replace(&mut self.shell.is_modelled, true);
        let first = self.shell.reader.found.invocations.len();
        let mut inherited = self.shell.variables.of_child();
        self.subshell(|this| {
            let settings = (this.shell.exports_all, this.shell.must_succeed);
            std::mem::swap(&mut this.shell.variables, &mut inherited);
            this.shell.arguments = Some(arguments.iter().map(|word| (*word).to_owned()).collect());
            this.run_file(file, false);
            this.shell.variables = inherited;
            (this.shell.exports_all, this.shell.must_succeed) = settings;
        });
        // What it does that is not understood, it may do to the files that it is given.
        if !self.shell.is_modelled {
            arguments.iter().for_each(|word| self.shell.course.note_writing(word));
        }
        self.shell.is_modelled &= was_modelled;
        self.shell.reader.found.invocations[first..]
            .iter_mut()
            .for_each(|run| run.is_modelled &= was_modelled);
        true
    }

    fn set_options(&mut self, arguments: &[&str]) {
        for (at, argument) in
            arguments.iter().enumerate().filter(|(_, argument)| argument.starts_with(['-', '+']))
        {
            if argument.contains('e') {
                self.shell.must_succeed = argument.starts_with('-');
            }
            if argument.contains('a')
                || (argument.ends_with('o') && arguments.get(at + 1) == Some(&"allexport"))
            {
                self.shell.exports_all = argument.starts_with('-');
            }
        }
    }

    fn load(&mut self, path: &str, exports_all: bool) {
        let path = join(&self.shell.dir, path);
        let Some(file) = self.shell.reader.load(&path, &self.shell.bases.clone()) else {
            return self.shell.variables.note_unseen();
        };
        self.run_file(file, exports_all);
    }

    fn run_file(&mut self, file: &SourceFile, exports_all: bool) {
        let outer = std::mem::replace(&mut self.shell.exports_all, exports_all);
        let first = std::mem::replace(
            &mut self.shell.first_invocation,
            self.shell.reader.found.invocations.len(),
        );
        self.shell.run_step(&Script::file(file));
        (self.shell.exports_all, self.shell.first_invocation) = (outer, first);
    }

    fn echo(&mut self, words: &[Word]) {
        let Some(word) = words
            .iter()
            .find(|it| !it.text.starts_with('-'))
            .filter(|_| self.shell.writes_github_env)
        else {
            return;
        };
        let first = word.text.split(['=', '<']).next().unwrap_or_default();
        self.shell.course.may_have_supplied |=
            has_hole(first) || word.text.contains("\\n") || word.text.contains("%s=");
        if let Some((name, value)) =
            word.text.split_once('=').or_else(|| word.text.split_once("<<"))
        {
            let is_plain =
                words.len() == 1 && !value.contains(['%', '\n']) && !word.text.contains("<<");
            let spans = self.locate(name, word.range.clone());
            let is_known = is_plain && !self.shell.variables.draws_on_secret();
            self.shell.persisted.inherit(
                name,
                if is_known { value.to_owned() } else { hole(name) },
                self.script.file,
                spans,
            );
        }
    }
}
