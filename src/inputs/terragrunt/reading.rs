//! Evaluates one terragrunt file, in the order in which terragrunt does.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use super::MissingPath;
use super::config::{Config, Link};
use crate::diag::Reason;
use crate::eval::{Evaluator, Fault, Program};
use crate::limits::Limit;
use crate::model::Cycle;
use crate::source::{Extent, FileKind, FileSystem, Name, paths};
use crate::syntax::{Attribute, Block, Body, Document, Expr, ExprKind, Part};
use crate::value::{Facts, Fields, Type, Value};

const VALUES_FILE: &str = "terragrunt.values.hcl";

/// What goes on while one unit is read, in whichever of its files.
#[derive(Default)]
pub(super) struct Log<'a> {
    reads: Cell<usize>,
    pub unchecked: RefCell<Vec<Reason>>,
    /// Each with whether it surely stops the unit.
    pub faults: RefCell<Vec<(Fault<'a>, bool)>>,
    pub missing: RefCell<Vec<MissingPath<'a>>>,
    pub cycles: RefCell<Vec<Cycle>>,
    /// The unit's file and those that it includes.
    pub files: RefCell<Vec<&'a Document>>,
}

impl Log<'_> {
    fn admit(&self, limit: Limit, amount: usize) -> Result<(), Limit> {
        limit.admit(amount).inspect_err(|limit| self.unchecked.borrow_mut().push((*limit).into()))
    }
}

/// What a file is to the unit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Unit,
    Included,
    /// By a function, whose failure `try` may hide.
    Read,
}

struct Includes<'a> {
    /// Those that are merged in.
    configs: Vec<Config<'a>>,
    dirs: Vec<(Name, PathBuf)>,
    /// The value of `include`.
    exposed: Value,
    is_lacking: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Context<'c, 'a> {
    pub program: &'c Program<'a>,
    /// The file of the unit that is run.
    pub unit: &'c Path,
    /// The directory that paths start from: the unit's, even in an included file.
    pub dir: &'c Path,
    /// The directory of the included file, while one is read.
    pub included: Option<&'c Path>,
    /// The label and the directory of each file that the one being read includes.
    pub includes: &'c [(Name, PathBuf)],
    pub role: Role,
    pub wants_inputs: bool,
    pub log: &'c Log<'a>,
}

impl<'c, 'a> Context<'c, 'a> {
    pub fn of(program: &'c Program<'a>, unit: &'c Path, log: &'c Log<'a>) -> Self {
        Self {
            program,
            unit,
            dir: paths::parent(unit),
            included: None,
            includes: &[],
            role: Role::Unit,
            wants_inputs: true,
            log,
        }
    }

    /// Relative paths of files start at the file that names them.
    fn evaluator(&self) -> Evaluator<'a, '_> {
        let mut evaluator = self.bare_evaluator();
        evaluator.bind("values", self.values());
        evaluator
    }

    fn bare_evaluator(&self) -> Evaluator<'a, '_> {
        Evaluator::hosted(self.program, self, self.included.unwrap_or(self.dir))
    }

    fn parse(self, path: &Path) -> Result<&'a Body, Reason> {
        let project = self.program.project;
        self.log.reads.update(|reads| reads + 1);
        self.log.admit(Limit::UnitReads, self.log.reads.get())?;
        let file = project.resolver.files(self.unit).open_within(&project.root, path)?;
        if file.is_json() && file.kind != FileKind::Unit {
            return Err(Reason::unread("only a unit's own file is read as JSON"));
        }
        let document = project.documents.parse(file);
        self.log.files.borrow_mut().extend(self.is_checked().then_some(document));
        if let Some(error) = document.errors.first() {
            let line = file.position(error.span.start()).line;
            return Err(Reason::Unread(format!("line {line} does not parse: {}", error.problem)));
        }
        Ok(&document.body)
    }

    fn include(self, block: &'a Block) -> Result<Config<'a>, Reason> {
        let (mut evaluator, written) = (self.evaluator(), block.value("path"));
        evaluator.bind("feature", Value::anything());
        let path = self.path_of(&mut evaluator, written);
        self.log_faults(&mut evaluator);
        if let Some((written, path)) = written.zip(path.as_ref()) {
            self.note_if_missing(written, path, "file to include");
        }
        let path = path.ok_or_else(|| Reason::unread("the path of an `include` is not known"))?;
        Context {
            included: Some(paths::parent(&path)),
            role: self.role.max(Role::Included),
            ..self
        }
        .read(&path)
        .map_err(|why| {
            Reason::Unread(format!("`{}` is not included: {why}", paths::file_name(&path)))
        })
    }

    /// What a stack has written beside the unit.
    fn values(self) -> Value {
        let path = self.dir.join(VALUES_FILE);
        let is_there = self.program.project.resolver.files(self.unit).exists(&path);
        let Some(Ok(body)) = is_there.then(|| Context { role: Role::Read, ..self }.parse(&path))
        else {
            return Value::anything();
        };
        let value = |attribute: &'a Attribute| {
            (
                attribute.key.name.clone(),
                without_failures(&self.bare_evaluator().evaluate(&attribute.value)),
            )
        };
        Value::object(body.attributes.iter().map(value).collect())
    }

    pub fn read(self, path: &Path) -> Result<Config<'a>, Reason> {
        let body = self.parse(path)?;
        let Includes { configs: includes, dirs, exposed, is_lacking: lacks_include } =
            self.includes(body);
        let context = Context { includes: &dirs, ..self };
        let mut evaluator = context.evaluator();
        evaluator.bind("include", exposed);
        // A file that is not the unit's own sees what the unit and its other includes declare.
        let is_whole = self.role == Role::Unit && !lacks_include;
        let declared = |kind| {
            includes.iter().map(|it| it.body).chain([body]).flat_map(move |it| it.blocks_of(kind))
        };
        let features =
            declared("feature").filter_map(|it| Some((it.label(0)?.into(), Value::anything())));
        evaluator.bind("feature", object(features.collect(), is_whole));

        let locals = self.locals(&mut evaluator, body);
        let dependencies: Vec<_> = body
            .blocks_of("dependency")
            .map(|block| self.dependency(&mut evaluator, block))
            .collect();
        let all = includes.iter().flat_map(|it| &it.dependencies).chain(&dependencies);
        let outputs = all.filter_map(|it| Some((it.block.label(0)?.into(), self.outputs_of(it))));
        evaluator.bind("dependency", object(outputs.collect(), is_whole));

        let source = body.blocks_of("terraform").find_map(|it| it.value("source"));
        let sources = source.map(|it| alternatives(&mut evaluator, it)).unwrap_or_default();
        let inputs = self.wants_inputs.then(|| body.attribute("inputs")).flatten();
        let inputs = inputs.map(|inputs| (&inputs.value, evaluator.evaluate(&inputs.value)));
        if self.is_checked() {
            self.check_rest(&mut evaluator, body);
        }
        self.log_faults(&mut evaluator);
        Ok(Config {
            path: path.to_owned(),
            lacks_include,
            body,
            includes,
            locals,
            inputs: inputs.map(|(expr, it)| (expr, without_failures(&it))),
            source,
            sources,
            dependencies,
        })
    }

    /// Whether what is wrong in the file surely stops the unit, and is of interest.
    fn is_checked(self) -> bool {
        self.wants_inputs && self.role != Role::Read
    }

    fn log_faults(self, evaluator: &mut Evaluator<'a, '_>) {
        let faults = evaluator.take_faults().into_iter().filter(|fault| fault.caught_by.is_none());
        self.log.faults.borrow_mut().extend(faults.map(|fault| (fault, self.is_checked())));
    }

    fn note_if_missing(self, expr: &'a Expr, path: &Path, what: &'static str) {
        let files = self.program.project.resolver.files(self.unit);
        if self.is_checked() && !files.exists(path) {
            self.log.missing.borrow_mut().push(MissingPath {
                expr,
                path: path.to_owned(),
                what,
                doubt: None,
            });
        }
    }

    fn includes(self, body: &'a Body) -> Includes<'a> {
        let (mut configs, mut exposed, mut dirs, mut is_lacking) =
            (Vec::new(), Vec::new(), Vec::new(), false);
        for block in body.blocks_of("include").filter(|_| self.included.is_none()) {
            let Ok(config) =
                self.include(block).map_err(|why| self.log.unchecked.borrow_mut().push(why))
            else {
                is_lacking = true;
                continue;
            };
            let label = Name::from(block.label(0).unwrap_or_default());
            exposed.extend(may_be_on(block, "expose").map(|_| (label.clone(), config.exposed())));
            dirs.push((label, paths::parent(&config.path).to_owned()));
            configs.extend(
                (block.value("merge_strategy").and_then(Expr::as_text) != Some("no_merge"))
                    .then_some(config),
            );
        }
        let exposed: Fields<_> = exposed.into_iter().collect();
        let bare = exposed.get("").cloned();
        let exposed =
            bare.unwrap_or_else(|| object(exposed, self.included.is_none() && !is_lacking));
        Includes { configs, dirs, exposed, is_lacking }
    }

    /// Evaluates each local once those that it reads are done, and leaves `local` bound.
    fn locals(self, evaluator: &mut Evaluator<'a, '_>, body: &'a Body) -> Value {
        let mut written: Vec<_> =
            body.blocks_of("locals").flat_map(|block| &block.body.attributes).collect();
        let is_whole = self
            .log
            .admit(Limit::UnitLocals, written.len())
            .map_err(|limit| written.truncate(limit.value()))
            .is_ok();
        let mut values: Vec<_> =
            written.iter().map(|it| (it.key.name.clone(), Value::anything())).collect();
        evaluator.bind("local", object(values.iter().cloned().collect(), is_whole));

        let mut edges = vec![Vec::new(); written.len()];
        for (local, edges) in written.iter().zip(&mut edges) {
            for reference in local.value.free_references() {
                let position = |name| written.iter().position(|it| it.name() == name);
                match reference.leading_names()[..] {
                    ["local", name, ..] if position(name).is_some() => {
                        edges.extend(position(name).map(|at| (at, reference.span)));
                    }
                    ["include" | "feature" | "values", ..] | ["local"] => {}
                    // Terragrunt refuses it before it evaluates anything, so `try` does not help.
                    _ => _ = evaluator.evaluate(reference),
                }
            }
        }
        let (order, cycles) = Cycle::order(&edges, |at| format!("local.{}", written[at].name()));
        self.log.cycles.borrow_mut().extend(cycles.into_iter().filter(|_| self.is_checked()));
        for at in order {
            if !edges[at].is_empty() {
                evaluator.bind("local", object(values.iter().cloned().collect(), is_whole));
            }
            values[at].1 = without_failures(&evaluator.evaluate(&written[at].value));
        }
        let all = object(values.into_iter().collect(), is_whole);
        evaluator.bind("local", all.clone());
        all
    }

    fn dependency(self, evaluator: &mut Evaluator<'a, '_>, block: &'a Block) -> Link<'a> {
        let mut flag = |name, default| {
            block.value(name).map_or(Some(default), |it| evaluator.evaluate(it).as_bool())
        };
        let (is_enabled, skips_outputs) = (flag("enabled", true), flag("skip_outputs", false));
        let written = block.value("config_path");
        let path = self.path_of(evaluator, written);
        let files = self.program.project.resolver.files(self.unit);
        let dir = path
            .map(|path| if files.is_file(&path) { paths::parent(&path).to_owned() } else { path });
        let link = Link { block, dir, is_enabled, skips_outputs };
        if let Some((expr, dir)) = written.zip(link.dir.as_ref()).filter(|_| link.reads_outputs()) {
            let has_unit = || {
                files.list(dir).iter().any(|entry| {
                    matches!(FileKind::of(&entry.path), FileKind::Unit | FileKind::Includable)
                })
            };
            if self.is_checked() && !has_unit() {
                self.log.missing.borrow_mut().push(MissingPath {
                    expr,
                    path: dir.clone(),
                    what: "unit",
                    doubt: None,
                });
            }
        }
        if let Some(mocks) = block.value("mock_outputs").filter(|_| self.is_checked()) {
            evaluator.evaluate(mocks);
        }
        link
    }

    /// The outputs have the types that the module gives them. Their names are another rule's concern.
    fn outputs_of(self, link: &Link) -> Value {
        let project = self.program.project;
        let dir = link.dir.as_ref().filter(|_| link.reads_outputs() && self.is_checked());
        let module =
            dir.and_then(|dir| project.module_in(project.generated.sure_modules.get(dir)?));
        let outputs = module.map(|id| {
            project.resolver.files(self.unit).depend_on(&project.folder(id).dir, Extent::Entries);
            self.program.output_types(id).clone()
        });
        let outputs = outputs.map_or_else(Value::anything, |outputs| object(outputs, false));
        Value::object(
            [("outputs".into(), outputs), ("inputs".into(), Value::anything())]
                .into_iter()
                .collect(),
        )
    }

    /// Evaluates what gives tfsift nothing but its failures.
    fn check_rest(self, evaluator: &mut Evaluator<'a, '_>, body: &'a Body) {
        let blocks = body
            .blocks
            .iter()
            .filter(|it| matches!(it.kind(), "terraform" | "generate" | "remote_state"));
        let attributes =
            body.attributes.iter().chain(blocks.flat_map(|block| block.body.all_attributes()));
        for attribute in attributes.filter(|it| !matches!(it.name(), "inputs" | "source")) {
            evaluator.evaluate(&attribute.value);
        }
        let lists =
            body.blocks_of("dependencies").filter_map(|block| block.value("paths")?.as_tuple());
        for written in lists.flatten() {
            if let Some(path) = self.path_of(evaluator, Some(written)) {
                self.note_if_missing(written, &path, "directory");
            }
        }
    }

    fn path_of(self, evaluator: &mut Evaluator<'a, '_>, expr: Option<&'a Expr>) -> Option<PathBuf> {
        Some(paths::normalize(&self.dir.join(evaluator.evaluate(expr?).as_str()?)))
    }
}

/// `is_whole` if it has nothing but these.
fn object(fields: Fields<Value>, is_whole: bool) -> Value {
    if is_whole {
        Value::object(fields)
    } else {
        Value::unknown(Type::Mapping, Facts { fields, ..Facts::never_null() })
    }
}

fn may_be_on<'a>(block: &'a Block, flag: &str) -> Option<&'a Expr> {
    block.value(flag).filter(|_| block.flag(flag) != Some(false))
}

/// Terragrunt's functions differ a little from Terraform's, so what fails may have any value.
fn without_failures(value: &Value) -> Value {
    match value.facts() {
        _ if !value.is_failed() => value.clone(),
        Some(_) => Value::anything(),
        None => value.map_members(without_failures),
    }
}

/// The value of `expr`, or that of each arm if it is a choice that cannot be made.
fn alternatives<'a>(evaluator: &mut Evaluator<'a, '_>, expr: &'a Expr) -> Vec<Value> {
    let value = evaluator.evaluate(expr);
    match &expr.kind {
        ExprKind::Conditional(parts) if !value.is_known() => {
            parts[1..].iter().flat_map(|arm| alternatives(evaluator, arm)).collect()
        }
        ExprKind::Template(parts) => match &**parts {
            [Part::Interpolation(inner)] => alternatives(evaluator, inner),
            _ => vec![value],
        },
        _ => vec![value],
    }
}
