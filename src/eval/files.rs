//! The functions that read files and render templates. They never look outside the project.

use std::path::{Path, PathBuf};

use super::budget::MAX_CALL_DEPTH;
use super::fault::MissingFile;
use super::funcs::{Args, FileOperation, Folded, Rejection};
use super::{Evaluator, FaultKind, Operand, Reach, SightingKind};
use crate::source::{SourceFile, paths};
use crate::syntax::{Expr, Text, parse_template};
use crate::value::{Marks, Type, Value, is_identifier};

/// Entries that one `fileset` may look at.
const MAX_LISTED_FILES: usize = 5_000;

impl<'a> Evaluator<'a, '_> {
    pub(super) fn file_function(
        &mut self,
        expr: &'a Expr,
        operation: FileOperation,
        args: &Args,
        operands: &[Operand<'a>],
    ) -> Folded {
        if matches!(operation, FileOperation::TemplateFile | FileOperation::TemplateString)
            && args[1].ty().kind().is_some()
            && !args[1].ty().is_keyed()
        {
            return Err(Rejection::wrong_type(1, "the variables must be a map or an object"));
        }
        if matches!(operation, FileOperation::TemplateString) {
            if operands[0].expr.as_text().is_some() {
                return Err(Rejection::value(
                    0,
                    "the template must be read from a variable or the like, not written in place",
                ));
            }
            // What is wrong with a secret template would give part of it away.
            if operands[0].expr.root().as_name().is_none() || args[0].is_hidden() {
                return Err(Rejection::Unmodelled);
            }
            let text = Text::derived(
                args[0].as_str().ok_or(Rejection::Unmodelled)?,
                operands[0].expr.span,
            );
            let template =
                parse_template(text).map(|it| self.program.project.documents.keep_expression(it));
            let rendered =
                self.render_template(expr, template.map_err(|it| it.clone()), &operands[1])?;
            return rendered
                .convert(&crate::value::Constraint::String)
                .map_err(|_| Rejection::value(0, "the template must give a string"));
        }
        let path = self.locate(&args[0]).ok_or(Rejection::Unmodelled)?;
        match operation {
            // A file that is not there may be written or checked out before Terraform runs.
            FileOperation::Exists => {
                path.is_file().then(|| Value::bool(true)).ok_or(Rejection::Unmodelled)
            }
            FileOperation::List => self.fileset(expr, &path, args, operands),
            _ if !path.exists() && !self.program.project.sources().unsaved().contains(&path) => {
                Ok(self.fail(
                    expr,
                    FaultKind::MissingFile(self.missing(path, &args[0])),
                    vec![operands[0].clone()],
                ))
            }
            _ if path.is_dir() => Err(Rejection::value(0, "the path is a directory")),
            FileOperation::Digest(digest) => {
                Ok(Value::string(digest(self.read(&path)?.text.as_bytes())))
            }
            FileOperation::TemplateFile => {
                let template = self.program.project.documents.template(self.read(&path)?);
                self.render_template(expr, template.as_ref().map_err(Clone::clone), &operands[1])
            }
            _ => {
                let file = self.read(&path)?;
                let marks =
                    if may_hold_secrets(file.name()) { Marks::HIDDEN } else { Marks::empty() };
                Ok(Value::string(file.text.as_str()).marked(marks))
            }
        }
    }

    /// The place in the project that `path` names, with links resolved as far as it exists.
    fn locate(&self, path: &Value) -> Option<PathBuf> {
        let written = match path.as_str() {
            // A path that may be secret is not looked up, as a finding would give it away.
            _ if path.is_hidden() => return None,
            Some(text) if text.starts_with('~') => return None,
            Some(text) if Path::new(text).is_absolute() => {
                self.host.map(|_| PathBuf::from(text))?
            }
            Some(text) => self.working_dir?.join(text),
            None => PathBuf::from(&**path.facts()?.path.as_ref()?),
        };
        let normal = paths::normalize(&written);
        let existing = normal.ancestors().find(|it| it.symlink_metadata().is_ok())?;
        let resolved = existing.canonicalize().ok()?.join(normal.strip_prefix(existing).ok()?);
        resolved.starts_with(&self.program.project.root).then(|| resolved.components().collect())
    }

    fn missing(&self, path: PathBuf, written: &Value) -> MissingFile {
        let (dir, name) = (paths::parent(&path), paths::file_name(&path));
        let names: Vec<_> = dir
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .take(MAX_LISTED_FILES)
            .filter_map(|it| it.file_name().into_string().ok())
            .collect();
        let stem = |name: &str| name.split('.').next().map(str::to_owned);
        let same_stem = names
            .iter()
            .map(String::as_str)
            .filter(|it| stem(it) == stem(name) && it.rsplit('.').next() != Some("tf"))
            .min();
        MissingFile {
            neighbour: crate::diag::wording::nearest(name, names.iter().map(String::as_str))
                .or(same_stem)
                .map(str::to_owned),
            is_beside_module: self.beside_module(written).is_some_and(|it| it.is_file()),
            is_ignored: self.program.project.is_ignored(&path),
            path,
        }
    }

    /// Where a relative path would lead from the module that holds it.
    fn beside_module(&self, written: &Value) -> Option<PathBuf> {
        Some(paths::resolve(&paths::normalize(&self.module()?.dir.join(written.as_str()?))))
            .filter(|it| it.starts_with(&self.program.project.root))
    }

    fn read(&mut self, path: &Path) -> Result<&'a SourceFile, Rejection> {
        let file = self.program.project.sources().read(path).ok().filter(|file| file.is_utf8);
        file.filter(|file| self.spend(file.text.len() / 256)).ok_or(Rejection::Unmodelled)
    }

    fn fileset(
        &mut self,
        expr: &'a Expr,
        dir: &Path,
        args: &Args,
        operands: &[Operand<'a>],
    ) -> Folded {
        let pattern = args[1].as_str().ok_or(Rejection::Unmodelled)?;
        let names = matching_files(dir, pattern).ok_or(Rejection::Unmodelled)?;
        self.spend(names.len());
        if !names.is_empty() {
            return Ok(Value::set(
                Type::String,
                names.into_iter().map(Value::string).collect(),
                args.span,
            ));
        }
        let beside = self.beside_module(&args[0]).filter(|it| it != dir);
        if beside.and_then(|it| matching_files(&it, pattern)).is_some_and(|it| !it.is_empty()) {
            self.fail_with(
                Reach::Always,
                expr,
                FaultKind::MisplacedFiles,
                vec![operands[0].clone()],
            );
        }
        // As with `fileexists`, the files may come later.
        Err(Rejection::Unmodelled)
    }

    fn render_template(
        &mut self,
        call: &'a Expr,
        template: Result<&'a Expr, crate::syntax::SyntaxError>,
        variables: &Operand<'a>,
    ) -> Folded {
        let template = match template {
            Err(error) if error.is_limit() => return Err(Rejection::Unmodelled),
            Err(error) => return Ok(self.fail(call, FaultKind::TemplateSyntax(error), Vec::new())),
            Ok(_) if self.template_calls.len() >= MAX_CALL_DEPTH => {
                return Err(Rejection::Unmodelled);
            }
            Ok(template) => template,
        };
        self.sight(call, SightingKind::Template(template));
        let keys = variables.value.keys();
        if keys.as_ref().is_some_and(|keys| !keys.iter().all(|key| is_identifier(key))) {
            return Err(Rejection::value(1, "every variable's name must be an identifier"));
        }
        // Every name is checked before rendering, even in a branch that is not taken.
        let mut symbols: Vec<(&str, Value)> = Vec::new();
        let mut failure = None;
        for read in template.free_names() {
            let Some(name) = read.as_name().filter(|name| symbols.iter().all(|it| it.0 != *name))
            else {
                continue;
            };
            let value = variables
                .value
                .field(name)
                .or_else(|| variables.value.element().filter(|_| keys.is_none()));
            if value.is_none() {
                failure = Some(self.fail(
                    call,
                    FaultKind::TemplateVariable(read),
                    vec![variables.clone()],
                ));
            }
            symbols.push((
                name,
                value.unwrap_or_else(Value::anything).marked(variables.value.marks()),
            ));
        }
        if let Some(failure) = failure {
            return Ok(failure);
        }
        let outer = std::mem::replace(&mut self.frame.symbols, symbols);
        self.template_calls.push(call);
        let rendered = self.eval(template);
        self.template_calls.pop();
        self.frame.symbols = outer;
        if rendered.as_str().is_some() {
            self.sight(call, SightingKind::Rendered(rendered.clone()));
        }
        Ok(if rendered.is_failed() { Value::failed(Type::Dynamic) } else { rendered })
    }
}

fn may_hold_secrets(name: &str) -> bool {
    name.split('.').skip(1).any(|it| matches!(it, "env" | "envrc" | "pem" | "key"))
        || name.contains("secret")
}

/// The files under `dir` that match, or `None` if that cannot be told.
fn matching_files(dir: &Path, pattern: &str) -> Option<Vec<String>> {
    let pattern = pattern.trim_start_matches("./");
    if pattern.contains("..") || pattern.starts_with('/') || pattern.contains("//") {
        return None;
    }
    let matcher =
        globset::GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher();
    let depth = if pattern.contains("**") { usize::MAX } else { pattern.matches('/').count() + 1 };
    let mut names = Vec::new();
    for (seen, entry) in
        walkdir::WalkDir::new(dir).min_depth(1).max_depth(depth).into_iter().flatten().enumerate()
    {
        if seen >= MAX_LISTED_FILES || (entry.path_is_symlink() && !entry.path().is_file()) {
            return None;
        }
        let name = paths::relative(entry.path(), dir);
        if !entry.file_type().is_dir() && matcher.is_match(&name) {
            names.push(name);
        }
    }
    Some(names)
}
