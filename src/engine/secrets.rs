//! Finds where secrets are written in a configuration: all that reaches something sensitive.

use std::sync::LazyLock;

use elsa::sync::FrozenMap;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diag::wording::nearest;
use crate::inputs::{Content, Inputs};
use crate::language::DeclKind;
use crate::model::{Decl, DeclId, Form, Module, ModuleId, Named, Project, Site};
use crate::providers::{BlockSchema, Shape};
use crate::source::{Name, Span, values_around};
use crate::syntax::skim::Word;
use crate::syntax::{Block, Document, Expr, ExprKind, Item, Part};

static SENSITIVE: LazyLock<Word> = LazyLock::new(|| Word::new("sensitive"));

/// A longer way into a value is taken to lead to all of what is left.
const MAX_STEPS: usize = 4;
/// A declaration that more ways lead into is concealed as a whole.
const MAX_WAYS: usize = 32;

/// The attributes and elements that are read of a value, the first one last. `None` may be any.
type Steps<'a> = Vec<Option<&'a str>>;

/// What is secret in one module.
#[derive(Default)]
struct Concealed {
    places: Vec<Span>,
    /// The variables whose values reach something sensitive, here or in a module further down.
    variables: FxHashSet<DeclId>,
}

struct Search<'s, 'a> {
    project: &'a Project<'a>,
    inputs: &'s Inputs<'a>,
    done: FrozenMap<ModuleId, Box<Concealed>>,
}

pub(super) fn written_in<'a>(
    project: &'a Project<'a>,
    inputs: &Inputs<'a>,
    modules: &[ModuleId],
) -> Vec<Span> {
    let search = Search { project, inputs, done: FrozenMap::new() };
    modules.par_iter().flat_map_iter(|id| search.of(*id).places.iter().copied()).collect()
}

impl Search<'_, '_> {
    fn of(&self, id: ModuleId) -> &Concealed {
        self.done.get(&id).unwrap_or_else(|| self.done.insert(id, Box::new(self.trace(id))))
    }

    /// Whether the argument `name` of a call of `callee` holds a secret, even if it is misspelt.
    fn takes_secret(&self, callee: ModuleId, name: &str) -> bool {
        let module = self.project.module(callee);
        let meant = || module.variable(nearest(name, module.names(DeclKind::Variable))?);
        module
            .variable(name)
            .or_else(meant)
            .is_some_and(|variable| self.of(callee).variables.contains(&variable.id))
    }

    /// What does not parse cannot be told apart, so a block that may hold a secret hides all its errors.
    fn broken_secrets(&self, document: &Document) -> Vec<Span> {
        let words: Vec<_> =
            document.body.blocks.iter().flat_map(|block| block.broken.iter().flatten()).collect();
        let names =
            if words.is_empty() { FxHashSet::default() } else { self.project.secret_names() };
        let may_hold =
            words.iter().any(|word| word.name == "sensitive" || names.contains(word.name.as_str()));
        if may_hold { values_at_errors(self.project, document) } else { Vec::new() }
    }

    fn trace(&self, id: ModuleId) -> Concealed {
        let (project, sources, module) =
            (self.project, self.project.sources(), self.project.module(id));
        let mut tracer = Tracer { module, for_each: None, read: Vec::new(), secrets: Vec::new() };
        let is_secret = |name| module.variable(name).is_some_and(Decl::is_secret);
        for call in module.all(DeclKind::Module) {
            let Some(callee) = project.callee(Site { module: id, decl: call.id }) else { continue };
            tracer.for_each = call.value("for_each");
            let passed = call
                .arguments()
                .filter(|argument| self.takes_secret(callee.module, argument.name()));
            tracer.conceal_each(passed.map(|argument| &argument.value), &Vec::new());
        }
        for decl in &module.decls {
            let Some(schema) = project.schema_in_any_version(Site { module: id, decl: decl.id })
            else {
                continue;
            };
            tracer.for_each = decl.value("for_each");
            let broken = || module.top_level_blocks().find(|block| block.header() == decl.span);
            match (!decl.is_readable()).then(broken).flatten() {
                Some(broken)
                    if broken.broken.iter().flatten().any(|word| schema.is_secret(&word.name)) =>
                {
                    tracer.secrets.extend(errors_in(project, broken));
                }
                _ => decl
                    .block()
                    .into_iter()
                    .for_each(|block| tracer.conceal_arguments(&schema, block)),
            }
        }
        tracer.for_each = None;
        let mut written = Vec::new();
        for decl in module.decls.iter().filter(|decl| decl.is_secret()) {
            written.extend(["default", "value"].iter().filter_map(|name| decl.value(name)));
            let types = decl.value("type").into_iter().flat_map(Expr::descendants);
            written.extend(types.filter_map(|ty| ty.args_of("optional")?.get(1)));
        }
        let repeats = module
            .top_level_blocks()
            .filter(|block| block.kind() == "variable" && block.label(0).is_some_and(&is_secret));
        written.extend(repeats.filter_map(|block| block.value("default")));
        for document in module.files.iter().map(|file| file.document) {
            tracer.secrets.extend(self.broken_secrets(document));
            if SENSITIVE.may_be_called_in(sources.file(document.file)) {
                let all = document
                    .body
                    .all_attributes()
                    .flat_map(|attribute| attribute.value.descendants());
                written.extend(all.filter_map(|expr| expr.args_of("sensitive")).flatten());
            }
        }
        for file in self.inputs.tests.involving(id) {
            let given = file.document.body.all_attributes().filter(|it| is_secret(it.name()));
            written.extend(given.map(|it| &it.value));
            tracer.secrets.extend(self.broken_secrets(file.document));
        }
        tracer.conceal_each(written, &Vec::new());
        let mut variables = tracer.conceal_what_was_read(self.inputs, id);
        variables.extend(
            module
                .all(DeclKind::Variable)
                .filter(|variable| variable.is_secret())
                .map(|variable| variable.id),
        );
        Concealed { places: tracer.secrets, variables }
    }
}

/// The values around the syntax errors of the file that has the `broken` block.
fn errors_in(project: &Project, broken: &Block) -> Vec<Span> {
    values_at_errors(project, project.documents.parse(project.sources().file(broken.span.file)))
}

fn values_at_errors(project: &Project, document: &Document) -> Vec<Span> {
    document.errors.iter().map(|error| values_around(project.sources(), error.span)).collect()
}

/// Follows a secret value back to where it is written, within one module.
struct Tracer<'a> {
    module: &'a Module<'a>,
    /// What `each.value` is an element of.
    for_each: Option<&'a Expr>,
    /// The parts of locals and variables that it has come across.
    read: Vec<(DeclId, Steps<'a>)>,
    secrets: Vec<Span>,
}

impl<'a> Tracer<'a> {
    /// Returns the declarations that a secret is made of.
    fn conceal_what_was_read(
        &mut self,
        inputs: &Inputs<'a>,
        module: ModuleId,
    ) -> FxHashSet<DeclId> {
        let mut seen = FxHashMap::<_, FxHashSet<_>>::default();
        self.for_each = None;
        while let Some((id, steps)) = self.read.pop() {
            let ways = seen.entry(id).or_default();
            let steps = if ways.len() < MAX_WAYS { steps } else { Vec::new() };
            if !ways.insert(steps.clone()) {
                continue;
            }
            let decl = self.module.decl(id);
            if let Form::Local(local) = decl.form {
                self.conceal(&local.value, steps);
                continue;
            }
            decl.value("default").into_iter().for_each(|it| self.conceal(it, steps.clone()));
            for given in inputs.tests.runs_of(module).filter_map(|run| run.variable(decl.name())) {
                self.conceal(&given.value, steps.clone());
            }
            let assignments = inputs.of(module).flat_map(|it| &it.assignments);
            for assignment in assignments.filter(|it| it.name == decl.name()) {
                match assignment.content {
                    Content::Expr(value) => self.conceal(value, steps.clone()),
                    _ => self.secrets.extend(assignment.places()),
                }
            }
        }
        seen.into_keys().collect()
    }

    /// Conceals what `block` gives to arguments that the provider calls sensitive.
    fn conceal_arguments(&mut self, schema: &BlockSchema, block: &'a Block) {
        for argument in &block.body.attributes {
            self.conceal_argument(schema, argument.name(), &argument.value);
        }
        for inner in &block.body.blocks {
            let kind = inner.generated_type();
            let meant = || {
                schema.of_block(nearest(kind, schema.names(Shape::takes_blocks).map(Name::as_str))?)
            };
            if let Some(schema) = schema.of_block(kind).or_else(meant) {
                inner
                    .nested("content")
                    .chain([inner])
                    .for_each(|body| self.conceal_arguments(&schema, body));
            }
        }
    }

    /// The same for one argument, whose objects may have sensitive keys.
    fn conceal_argument(&mut self, schema: &BlockSchema, name: &str, value: &'a Expr) {
        if schema.is_secret(name) {
            return self.conceal_each([value], &Vec::new());
        }
        let objects = match &value.kind {
            ExprKind::Tuple(each) => each,
            ExprKind::Object(_) => std::slice::from_ref(value),
            _ => return,
        };
        let Some(inner) = schema.inner(name, |_| true) else { return };
        for Item { key, value, .. } in objects.iter().filter_map(Expr::as_object).flatten() {
            self.conceal_argument(&inner, key.as_text().unwrap_or_default(), value);
        }
    }

    /// Conceals the text and numbers that `steps` can lead to in `expr`, but not its references.
    fn conceal(&mut self, expr: &'a Expr, mut steps: Steps<'a>) {
        let then = |steps: Steps<'a>, step| [steps, vec![step]].concat();
        match (Named::of(expr), &expr.kind) {
            (Some(Named::Decl(address)), _) => {
                let is_value = matches!(address.kind, DeclKind::Local | DeclKind::Variable);
                steps.drain(..steps.len().saturating_sub(MAX_STEPS));
                self.read.extend(
                    self.module.find(address).filter(|_| is_value).map(|it| (it.id, steps)),
                );
            }
            (Some(Named::Builtin("each", "value")), _) => {
                if let Some(for_each) = self.for_each.take() {
                    self.conceal(for_each, then(steps, None));
                    self.for_each = Some(for_each);
                }
            }
            (_, ExprKind::String(_) | ExprKind::Number(_)) => self.secrets.push(expr.span),
            (_, ExprKind::Template(parts)) => match &**parts {
                [Part::Interpolation(whole)] => self.conceal(whole, steps),
                _ => self.conceal_texts(parts),
            },
            (_, ExprKind::Attr(base, name)) => self.conceal(base, then(steps, Some(&name.name))),
            (_, ExprKind::Index(base, key)) => self.conceal(base, then(steps, key.as_text())),
            (_, ExprKind::Conditional(parts)) => self.conceal_each(&parts[1..], &steps),
            (_, ExprKind::Call(call)) if matches!(call.name(), "merge" | "try" | "coalesce") => {
                self.conceal_each(&call.args, &steps);
            }
            (_, ExprKind::Call(call)) if call.name() == "lookup" && call.args.len() >= 2 => {
                self.conceal_each(&call.args[2..], &steps);
                self.conceal(&call.args[0], then(steps, call.args[1].as_text()));
            }
            (_, ExprKind::Object(items)) if !steps.is_empty() => {
                let step = steps.pop().flatten();
                let is_read = |it: &&Item| step.zip(it.key.as_text()).is_none_or(|it| it.0 == it.1);
                self.conceal_each(items.iter().filter(is_read).map(|it| &it.value), &steps);
            }
            _ => expr.for_each_child(&mut |child, _| self.conceal(child, Vec::new())),
        }
    }

    fn conceal_each(&mut self, all: impl IntoIterator<Item = &'a Expr>, steps: &Steps<'a>) {
        for expr in all {
            // A word on its own is a value that lacks its quotes.
            self.secrets.extend(expr.as_name().map(|_| expr.span));
            self.conceal(expr, steps.clone());
        }
    }

    fn conceal_texts(&mut self, parts: &'a [Part]) {
        for part in parts {
            match part {
                Part::Text(_, span) => self.secrets.push(*span),
                Part::Interpolation(inner) => self.conceal(inner, Vec::new()),
                Part::If { then, otherwise, .. } => {
                    [then, otherwise].iter().for_each(|it| self.conceal_texts(it));
                }
                Part::For { body, .. } => self.conceal_texts(body),
            }
        }
    }
}
