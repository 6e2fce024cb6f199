//! The functions that read files and render templates. They never look outside the project.

use std::path::{Path, PathBuf};

use super::budget::cost;
use super::fault::MissingFile;
use super::{Evaluator, FaultKind, Operand, Reach, SightingKind};
use crate::language::Dialect;
use crate::language::functions::{Args, FileOperation, Folded, Rejection};
use crate::limits::Limit;
use crate::source::fs::{Next, Node};
use crate::source::{
    Extent, FileKind, FileSystem, ReadError, SourceFile, is_configuration, kind, paths,
};
use crate::syntax::{Expr, Problem, SyntaxError, Text, is_sealed, parse_template};
use crate::value::{Marks, Truth, Type, Value, is_identifier};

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
            let is_opentofu = self.is_opentofu(expr);
            if operands[0].expr.as_text().is_some() && !is_opentofu {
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
            if is_opentofu {
                return Ok(rendered);
            }
            return rendered
                .convert(&crate::value::Constraint::String)
                .map_err(|_| Rejection::value(0, "the template must give a string"));
        }
        let path = self.locate(&args[0]).ok_or(Rejection::Unmodelled)?;
        match operation {
            // A file that is not there may be written or checked out before Terraform runs.
            FileOperation::Exists => {
                self.files().is_file(&path).then(|| Value::bool(true)).ok_or(Rejection::Unmodelled)
            }
            FileOperation::List => self.fileset(expr, &path, args, operands),
            _ if !self.files().exists(&path) => {
                let kind = FaultKind::MissingFile(self.missing(path, &args[0]));
                let mut trial = self.trial(|this| this.fail(expr, kind, vec![operands[0].clone()]));
                // Nothing else may follow from that, for the same reason.
                trial.fails = Truth::Maybe;
                self.commit(trial, Reach::Always, None);
                Err(Rejection::Unmodelled)
            }
            _ if self.files().is_dir(&path) => Err(Rejection::value(0, "the path is a directory")),
            FileOperation::Digest(digest) => {
                Ok(Value::string(digest(self.read(&path)?.text.as_bytes())))
            }
            FileOperation::TemplateFile => {
                let template = self.program.project.documents.template(self.read(&path)?);
                self.render_template(expr, template.as_ref().map_err(Clone::clone), &operands[1])
            }
            _ => {
                if self
                    .program
                    .project
                    .sources()
                    .read(&path)
                    .is_ok_and(|file| !file.is_utf8 && !is_sealed(&file.text))
                {
                    return Err(Rejection::value(
                        0,
                        "the file is not UTF-8; `filebase64` reads any file",
                    ));
                }
                let file = self.read(&path)?;
                let marks =
                    if kind::may_hold_secrets(&file.path) { Marks::HIDDEN } else { Marks::empty() };
                Ok(Value::string(file.text.as_str()).marked(marks))
            }
        }
    }

    fn is_opentofu(&self, expr: &Expr) -> bool {
        let kind = self.program.project.sources().file(expr.span.file).kind;
        matches!(kind, FileKind::Configuration { is_tofu: true, .. })
            || self.module().is_some_and(|module| module.dialect == Some(Dialect::OpenTofu))
    }

    /// The place in the project that `path` names, with links resolved as far as it exists.
    pub(super) fn locate(&self, path: &Value) -> Option<PathBuf> {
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
        let files = self.program.project.sources().fs();
        self.files().depend_on(&normal, Extent::Itself);
        let existing = normal.ancestors().find(|part| files.exists(part) || files.is_link(part))?;
        let resolved = files.canonicalize(existing).ok()?.join(normal.strip_prefix(existing).ok()?);
        resolved.starts_with(&self.program.project.root).then(|| resolved.components().collect())
    }

    pub(super) fn missing(&self, path: PathBuf, written: &Value) -> MissingFile {
        let (dir, name) = (paths::parent(&path), paths::file_name(&path));
        let entries = self.program.project.sources().fs().list(dir);
        let names = entries.iter().map(|entry| paths::file_name(&entry.path));
        let stem = |name: &str| name.split('.').next().map(str::to_owned);
        let is_namesake =
            |other: &&str| stem(other) == stem(name) && !is_configuration(other.as_ref());
        let same_stem = names.clone().find(is_namesake);
        MissingFile {
            neighbour: crate::diag::wording::nearest(name, names).or(same_stem).map(str::to_owned),
            is_beside_module: self
                .beside_module(written)
                .is_some_and(|path| self.files().is_file(&path)),
            is_outside_checkout: self.program.project.is_outside_checkout(&path),
            lacks_directory: !self.program.project.sources().fs().is_dir(dir),
            path,
        }
    }

    /// Where a relative path would lead from the module that holds it.
    fn beside_module(&self, written: &Value) -> Option<PathBuf> {
        let project = self.program.project;
        let path = project
            .sources()
            .resolve(&paths::normalize(&self.module()?.dir.join(written.as_str()?)));
        path.starts_with(&project.root).then_some(path)
    }

    fn read(&mut self, path: &Path) -> Result<&'a SourceFile, Rejection> {
        let file = match self.program.project.sources().read(path) {
            Err(ReadError::TooLarge) => return Err(Limit::FileBytes.into()),
            read => read.ok().filter(|file| file.is_utf8 && !is_sealed(&file.text)),
        };
        file.filter(|file| self.spend(cost::FILE + file.text.len() / 256))
            .ok_or(Rejection::Unmodelled)
    }

    fn fileset(
        &mut self,
        expr: &'a Expr,
        dir: &Path,
        args: &Args,
        operands: &[Operand<'a>],
    ) -> Folded {
        let pattern = args[1].as_str().ok_or(Rejection::Unmodelled)?;
        let names = matching_files(&self.files(), dir, pattern)?;
        self.spend(names.len());
        if !names.is_empty() {
            return Ok(Value::set(
                Type::String,
                names.into_iter().map(Value::string).collect(),
                args.span,
            ));
        }
        let beside = self.beside_module(&args[0]).filter(|it| it != dir);
        if beside.is_some_and(|dir| {
            matching_files(&self.files(), &dir, pattern).is_ok_and(|names| !names.is_empty())
        }) {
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
        template: Result<&'a Expr, SyntaxError>,
        variables: &Operand<'a>,
    ) -> Folded {
        let template = match template {
            Err(SyntaxError { problem: Problem::Limit(limit), .. }) => return Err(limit.into()),
            Err(error) => return Ok(self.fail(call, FaultKind::TemplateSyntax(error), Vec::new())),
            Ok(template) => template,
        };
        Limit::CallDepth.admit(self.template_calls.len() + 1)?;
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

/// The files under `dir` that match.
fn matching_files(files: &dyn FileSystem, dir: &Path, pattern: &str) -> Folded<Vec<String>> {
    let pattern = pattern.trim_start_matches("./");
    if pattern.contains("..") || pattern.starts_with('/') || pattern.contains("//") {
        return Err(Rejection::Unmodelled);
    }
    let glob = globset::GlobBuilder::new(pattern).literal_separator(true).build();
    let matcher = glob.map_err(|_| Rejection::Unmodelled)?.compile_matcher();
    let depth = if pattern.contains("**") { usize::MAX } else { pattern.matches('/').count() + 1 };
    let (mut names, mut seen, mut rejection) = (Vec::new(), 0, None);
    files.walk(dir, &mut |entry| {
        let Some(entry) = entry.ok().filter(|entry| entry.depth > 0) else { return Next::Enter };
        seen += 1;
        rejection = match Limit::ListedFiles.admit(seen) {
            Err(limit) => Some(limit.into()),
            Ok(()) if entry.node == Node::Link && !files.is_file(&entry.path) => {
                Some(Rejection::Unmodelled)
            }
            // To globset, `?` and a class stand for one byte.
            Ok(())
                if pattern.contains(['?', '['])
                    && !paths::relative(&entry.path, dir).is_ascii() =>
            {
                Some(Rejection::Unmodelled)
            }
            Ok(()) => None,
        };
        let name = paths::relative(&entry.path, dir);
        if entry.node != Node::Dir && matcher.is_match(&name) {
            names.push(name);
        }
        match rejection {
            Some(_) => Next::Stop,
            None if entry.depth < depth => Next::Enter,
            None => Next::Skip,
        }
    });
    rejection.map_or(Ok(names), Err)
}
