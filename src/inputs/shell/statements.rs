//! Control flow. A branch is followed as something that may or may not run.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{Script, Shell, harmless};
use crate::inputs::spelling::{has_hole, hole, is_hole};
use crate::inputs::{Assignment, Loss};
use crate::limits::Limit;

pub(super) struct Interpreter<'i, 's, 'r> {
    pub shell: &'i mut Shell<'s, 'r>,
    pub script: &'i Script<'i>,
    /// The body of each function, and whether it has been called.
    pub functions: FxHashMap<&'i str, (Node<'i>, bool)>,
    /// The arguments of the function that is running.
    pub parameters: Option<Vec<String>>,
}

pub(super) fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

pub(super) fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

impl<'i, 's, 'r> Interpreter<'i, 's, 'r> {
    pub fn new(shell: &'i mut Shell<'s, 'r>, script: &'i Script<'i>) -> Self {
        Self { parameters: shell.arguments.take(), shell, script, functions: FxHashMap::default() }
    }

    pub fn text(&self, node: Node) -> &'i str {
        self.script.text.get(node.byte_range()).unwrap_or_default()
    }

    pub fn program(&mut self, program: Node<'i>) {
        self.statement(program);
        // A function that is not called here is called by whoever loads the file.
        let mut idle: Vec<_> = self.functions.values().filter(|it| !it.1).map(|it| it.0).collect();
        idle.sort_by_key(Node::start_byte);
        let is_displaced = std::mem::replace(&mut self.shell.course.is_displaced, true);
        for body in idle {
            (self.shell.has_exited, self.shell.is_modelled) = (false, false);
            self.branch(|this| this.statement(body));
        }
        self.shell.course.is_displaced = is_displaced;
    }

    pub fn statement(&mut self, node: Node<'i>) {
        self.shell.statements += 1;
        if self.shell.has_exited {
            return;
        }
        if self.shell.statements > Limit::ScriptStatements.value() || !self.may_descend() {
            self.shell.is_modelled = false;
            return;
        }
        self.shell.depth += 1;
        match node.kind() {
            "command" => self.command(node),
            "variable_assignment" => drop(self.assign(node)),
            "declaration_command" => self.declare(node),
            "unset_command" => {
                children(node).iter().for_each(|name| self.shell.variables.unset(self.text(*name)));
            }
            "function_definition" => {
                if let Some((name, body)) =
                    node.child_by_field_name("name").zip(node.child_by_field_name("body"))
                {
                    self.functions.insert(self.text(name), (body, false));
                }
            }
            "subshell" => self.subshell(|this| this.all(node)),
            "for_statement" => self.for_loop(node),
            "list" => self.list(node),
            "redirected_statement" => {
                let appends =
                    fields(node, "redirect").iter().any(|it| self.text(*it).contains("GITHUB_ENV"));
                let outer = std::mem::replace(&mut self.shell.writes_github_env, appends);
                fields(node, "body").into_iter().for_each(|body| self.statement(body));
                self.shell.writes_github_env = outer;
                fields(node, "redirect").into_iter().for_each(|redirect| self.redirect(redirect));
            }
            "if_statement" | "case_statement" => {
                let (arms, first): (Vec<_>, Vec<_>) = children(node).into_iter().partition(|it| {
                    matches!(it.kind(), "elif_clause" | "else_clause" | "case_item")
                });
                self.branch(|this| first.into_iter().for_each(|part| this.part_of(node, part)));
                arms.into_iter().for_each(|arm| self.branch(|this| this.all(arm)));
            }
            "while_statement" | "c_style_for_statement" => self.branch(|this| this.all(node)),
            _ if self.text(node).starts_with("((") => self.doubt_names(self.text(node)),
            "program" | "compound_statement" | "do_group" | "variable_assignments" => {
                self.all(node);
            }
            "pipeline" | "negated_command" => self.allowing_failure(|this| this.all(node)),
            // Tests and the like matter only for the variables that they read.
            _ => drop(self.word(node)),
        }
        self.shell.depth -= 1;
    }

    fn redirect(&mut self, redirect: Node<'i>) {
        let written = self.text(redirect);
        if redirect.kind() == "heredoc_redirect" {
            self.shell.course.may_have_supplied |= written.contains("GITHUB_ENV");
            self.shell.course.note_writing(written.lines().next().unwrap_or_default());
        }
        if !harmless::is_redirection(written) {
            self.shell.is_modelled = false;
            for target in fields(redirect, "destination") {
                let path = self.word(target);
                self.shell.course.may_have_written |= path.ends_with(is_hole);
                self.shell.course.note_writing(&path);
            }
        }
    }

    pub fn may_descend(&mut self) -> bool {
        self.shell.reader.admits(Limit::ScriptDepth, self.shell.depth + 1)
    }

    pub fn all(&mut self, node: Node<'i>) {
        children(node).into_iter().for_each(|child| self.part_of(node, child));
    }

    fn part_of(&mut self, whole: Node<'i>, part: Node<'i>) {
        let is_test = matches!(whole.kind(), "if_statement" | "elif_clause" | "while_statement")
            && part
                .prev_sibling()
                .is_some_and(|word| matches!(word.kind(), "if" | "elif" | "while" | "until"));
        if is_test {
            self.allowing_failure(|this| this.statement(part));
        } else {
            self.statement(part);
        }
    }

    fn allowing_failure(&mut self, body: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.shell.must_succeed, false);
        body(self);
        self.shell.must_succeed = outer;
    }

    /// For a command that assigns to names in a way that is not followed.
    pub fn doubt_names(&mut self, text: &str) {
        text.split(|it: char| !it.is_alphanumeric() && it != '_')
            .for_each(|name| self.shell.variables.doubt(name));
    }

    fn branch(&mut self, body: impl FnOnce(&mut Self)) {
        let (variables, dir) = (self.shell.variables.clone(), self.shell.dir.clone());
        let is_conditional = std::mem::replace(&mut self.shell.course.is_conditional, true);
        body(self);
        self.shell.course.is_conditional = is_conditional;
        self.shell.has_exited = false;
        self.shell.variables.merge(variables);
        if self.shell.variables.has_lost_alternatives {
            self.shell.reader.skip(Limit::ScriptAlternatives);
        }
        if self.shell.dir != dir {
            self.shell.dir = hole("PWD");
        }
    }

    pub fn subshell<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let dir = self.shell.dir.clone();
        let variables = self.shell.variables.clone();
        let result = body(self);
        self.shell.has_exited = false;
        let ended = self.shell.variables.unseen().filter(|it| {
            it.loss.is_none() && variables.for_terraform().all(|outer| outer.span != it.span)
        });
        self.shell.lost.extend(ended.map(|it| Assignment { loss: Some(Loss::OtherShell), ..it }));
        self.shell.variables.restore(variables);
        self.shell.dir = dir;
        result
    }

    /// In `a && b`, `b` is taken to run unless `a` is a test. In `a || b` it only may.
    fn list(&mut self, node: Node<'i>) {
        let parts = children(node);
        let (Some(&first), Some(&second)) = (parts.first(), parts.last()) else { return };
        let between =
            &self.script.text[first.end_byte()..second.start_byte().max(first.end_byte())];
        if between.contains("||") && !self.text(second).starts_with("exit") {
            self.allowing_failure(|this| this.statement(first));
        } else {
            self.statement(first);
        }
        let is_test = ["[", "test ", "grep ", "command -v", "!"]
            .iter()
            .any(|it| self.text(first).starts_with(it));
        if is_test || between.contains("||") {
            self.branch(|this| this.statement(second));
        } else {
            self.statement(second);
        }
    }

    fn for_loop(&mut self, node: Node<'i>) {
        let Some((variable, body)) =
            node.child_by_field_name("variable").zip(node.child_by_field_name("body"))
        else {
            return;
        };
        let name = self.text(variable);
        let words = fields(node, "value").into_iter().flat_map(|it| self.words(it));
        let mut values: Vec<_> = words.map(|word| word.replace('*', &hole(name))).collect();
        let is_known = !values.is_empty()
            && !values.iter().any(|value| has_hole(value))
            && self.shell.reader.admits(Limit::ScriptPasses, values.len());
        if !is_known && values.len() != 1 {
            values = vec![hole(name)];
        }
        let spans = self.script.locate(variable.byte_range(), variable.end_byte());
        for value in values {
            self.shell.variables.set(name, value, self.script.file, spans);
            if is_known { self.statement(body) } else { self.branch(|this| this.statement(body)) }
        }
    }
}
