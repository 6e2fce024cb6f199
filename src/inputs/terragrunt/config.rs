//! Evaluates one terragrunt file, with terragrunt's own functions.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use crate::diag::Reason;
use crate::eval::{Evaluator, Fault, Host, Program};
use crate::limits::Limit;
use crate::source::{FileKind, FileSystem, Name, UNIT_FILE, paths};
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind, Part};
use crate::value::{Facts, Fields, Marks, Type, Value};

const VALUES_FILE: &str = "terragrunt.values.hcl";

/// What goes on while one unit is read, in whichever of its files.
#[derive(Default)]
pub(super) struct Log<'a> {
    reads: Cell<usize>,
    pub unchecked: RefCell<Vec<Reason>>,
    pub faults: RefCell<Vec<Fault<'a>>>,
}

impl Log<'_> {
    fn admit(&self, limit: Limit, amount: usize) -> Result<(), Limit> {
        limit.admit(amount).inspect_err(|limit| self.unchecked.borrow_mut().push((*limit).into()))
    }
}

pub(super) struct Config<'a> {
    pub path: PathBuf,
    body: &'a Body,
    /// Whether it includes a file that cannot be found or read.
    pub lacks_include: bool,
    includes: Vec<Config<'a>>,
    locals: Value,
    pub inputs: Option<(&'a Expr, Value)>,
    /// Each value that `terraform.source` can have.
    pub sources: Vec<Value>,
    /// Each `dependency` block, with the directory of its unit.
    pub dependencies: Vec<(&'a Block, Option<PathBuf>)>,
}

#[derive(Clone, Copy)]
struct Context<'c, 'a> {
    program: &'c Program<'a>,
    /// The file of the unit that is run.
    unit: &'c Path,
    /// The directory that paths start from: the unit's, even in an included file.
    dir: &'c Path,
    /// The directory of the included file, while one is read.
    included: Option<&'c Path>,
    /// The label and the directory of each file that the one being read includes.
    includes: &'c [(Name, PathBuf)],
    wants_inputs: bool,
    log: &'c Log<'a>,
}

impl<'a> Config<'a> {
    pub fn read_unit(program: &Program<'a>, path: &Path, log: &Log<'a>) -> Result<Self, Reason> {
        Context::of(program, path, log).read(path)
    }

    /// The same without its inputs and dependencies.
    pub fn read_layout(program: &Program<'a>, path: &Path, log: &Log<'a>) -> Result<Self, Reason> {
        Context { wants_inputs: false, ..Context::of(program, path, log) }.read(path)
    }

    /// Whether it says which of its files are copied over its module.
    pub fn filters_copies(&self) -> bool {
        self.body.blocks_of("terraform").any(|block| {
            block.value("exclude_from_copy").or(block.value("include_in_copy")).is_some()
        })
    }

    /// The included files, then this one.
    pub fn chain(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.includes.iter().chain([self])
    }

    /// Whether it may pass values that are not in sight.
    pub fn is_open_ended(&self) -> bool {
        self.inputs.as_ref().is_some_and(|it| it.1.fields().is_none())
            || self.lacks_include
            || self.passes_more()
    }

    /// Whether it hands Terraform flags or files, which outrank its inputs.
    pub fn passes_more(&self) -> bool {
        self.body
            .blocks_of("terraform")
            .any(|it| it.nested("extra_arguments").any(passes_variables))
            || self.body.blocks_of("generate").any(|it| {
                it.value("path").and_then(Expr::as_text).is_none_or(|path| {
                    matches!(
                        FileKind::of(path.as_ref()),
                        FileKind::Variables(_) | FileKind::Configuration { is_override: true, .. }
                    )
                })
            })
    }

    /// Any strategy that is not known to be shallow counts.
    pub fn merges_deeply(&self) -> bool {
        let mut strategies =
            self.body.blocks_of("include").filter_map(|include| include.value("merge_strategy"));
        strategies.any(|strategy| !matches!(strategy.as_text(), Some("shallow" | "no_merge")))
    }

    /// What `read_terragrunt_config` and an exposed `include` give.
    fn exposed(&self) -> Value {
        let inputs = self
            .inputs
            .iter()
            .filter(|_| self.includes.is_empty())
            .map(|it| ("inputs".into(), it.1.clone()));
        Value::unknown(
            Type::Mapping,
            Facts {
                fields: inputs.chain([("locals".into(), self.locals.clone())]).collect(),
                ..Facts::never_null()
            },
        )
    }
}

fn passes_variables(extra: &Block) -> bool {
    let is_harmless = |it: &Attribute| match it.name() {
        "commands" => true,
        "arguments" => {
            it.value.is_literal()
                && it
                    .value
                    .descendants()
                    .iter()
                    .all(|it| !it.as_text().is_some_and(|it| it.contains("-var")))
        }
        _ => false,
    };
    !extra.body.attributes.iter().all(is_harmless)
}

impl<'c, 'a> Context<'c, 'a> {
    fn of(program: &'c Program<'a>, unit: &'c Path, log: &'c Log<'a>) -> Self {
        Self {
            program,
            unit,
            dir: paths::parent(unit),
            included: None,
            includes: &[],
            wants_inputs: true,
            log,
        }
    }

    /// Relative paths of files start at the file that names them.
    fn evaluator(&self) -> Evaluator<'a, '_> {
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
        if let Some(error) = document.errors.first() {
            let line = file.position(error.span.start()).line;
            return Err(Reason::Unread(format!("line {line} does not parse: {}", error.problem)));
        }
        Ok(&document.body)
    }

    fn include(self, block: &'a Block) -> Result<Config<'a>, Reason> {
        let path = self.path_of(&mut self.evaluator(), block.value("path"));
        let path = path.ok_or_else(|| Reason::unread("the path of an `include` is not known"))?;
        Context { included: Some(paths::parent(&path)), ..self }.read(&path).map_err(|why| {
            Reason::Unread(format!("`{}` is not included: {why}", paths::file_name(&path)))
        })
    }

    /// What a stack has written beside the unit.
    fn values(self) -> Value {
        let path = self.dir.join(VALUES_FILE);
        let is_there = self.program.project.resolver.files(self.unit).exists(&path);
        let Some(Ok(body)) = is_there.then(|| self.parse(&path)) else { return Value::anything() };
        let value = |attribute: &'a Attribute| {
            (
                attribute.key.name.clone(),
                without_failures(&self.evaluator().evaluate(&attribute.value)),
            )
        };
        Value::object(body.attributes.iter().map(value).collect())
    }

    fn read(self, path: &Path) -> Result<Config<'a>, Reason> {
        let body = self.parse(path)?;
        let (mut includes, mut exposed, mut dirs, mut lacks_include) =
            (Vec::new(), Vec::new(), Vec::new(), false);
        let own_includes = self.included.is_none().then(|| body.blocks_of("include"));
        for block in own_includes.into_iter().flatten() {
            let Ok(config) =
                self.include(block).map_err(|why| self.log.unchecked.borrow_mut().push(why))
            else {
                lacks_include = true;
                continue;
            };
            let label = Name::from(block.label(0).unwrap_or_default());
            exposed.push((label.clone(), config.exposed()));
            dirs.push((label, paths::parent(&config.path).to_owned()));
            includes.extend(
                (block.value("merge_strategy").and_then(Expr::as_text) != Some("no_merge"))
                    .then_some(config),
            );
        }
        let context = Context { includes: &dirs, ..self };
        let mut evaluator = context.evaluator();
        evaluator.bind("values", self.values());
        let exposed: Fields<_> = exposed.into_iter().collect();
        evaluator.bind(
            "include",
            exposed.get("").cloned().unwrap_or_else(|| {
                Value::unknown(
                    Type::Mapping,
                    Facts { fields: exposed.clone(), ..Facts::never_null() },
                )
            }),
        );
        let mut written: Vec<_> =
            body.blocks_of("locals").flat_map(|block| &block.body.attributes).collect();
        if let Err(limit) = self.log.admit(Limit::UnitLocals, written.len()) {
            written.truncate(limit.value());
        }
        let locals = locals(&mut evaluator, written);
        let sources = body
            .blocks_of("terraform")
            .filter_map(|it| it.value("source"))
            .flat_map(|it| alternatives(&mut evaluator, it))
            .collect();
        let dependencies = body
            .blocks_of("dependency")
            .map(|block| {
                (block, self.path_of(&mut evaluator, block.value("config_path")).map(unit_dir))
            })
            .collect();
        let inputs = self.wants_inputs.then(|| body.attribute("inputs")).flatten();
        let inputs = inputs.map(|inputs| (&inputs.value, evaluator.evaluate(&inputs.value)));
        self.log.faults.borrow_mut().append(&mut evaluator.take_faults());
        Ok(Config {
            path: path.to_owned(),
            lacks_include,
            body,
            includes,
            locals,
            inputs: inputs.map(|(expr, it)| (expr, without_failures(&it))),
            sources,
            dependencies,
        })
    }

    fn path_of(self, evaluator: &mut Evaluator<'a, '_>, expr: Option<&'a Expr>) -> Option<PathBuf> {
        Some(paths::normalize(&self.dir.join(evaluator.evaluate(expr?).as_str()?)))
    }
}

/// A dependency may name a unit's file, or its directory.
fn unit_dir(path: PathBuf) -> PathBuf {
    if FileKind::of(&path) == FileKind::Unit { paths::parent(&path).to_owned() } else { path }
}

/// Terragrunt's functions differ a little from Terraform's, so what fails may have any value.
fn without_failures(value: &Value) -> Value {
    match value.facts() {
        _ if !value.is_failed() => value.clone(),
        Some(_) => Value::anything(),
        None => value.map_members(without_failures),
    }
}

/// Evaluates each local once those that it reads are done, and leaves `local` bound.
fn locals<'a>(evaluator: &mut Evaluator<'a, '_>, mut pending: Vec<&'a Attribute>) -> Value {
    let mut done = Vec::new();
    loop {
        let object = Value::unknown(
            Type::Mapping,
            Facts { fields: done.iter().cloned().collect(), ..Facts::never_null() },
        );
        let object =
            if pending.is_empty() { Value::object(done.iter().cloned().collect()) } else { object };
        evaluator.bind("local", object.clone());
        let names: Vec<_> = pending.iter().map(|it| it.name()).collect();
        let waits = |expr: &&Expr| {
            expr.as_attr().is_some_and(|(base, it)| {
                base.as_name() == Some("local") && names.contains(&it.name.as_str())
            })
        };
        let ready: Vec<_> =
            pending.extract_if(.., |it| !it.value.descendants().iter().any(waits)).collect();
        if ready.is_empty() {
            return object;
        }
        done.extend(
            ready
                .iter()
                .map(|it| (it.key.name.clone(), without_failures(&evaluator.evaluate(&it.value)))),
        );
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

impl Host for Context<'_, '_> {
    fn reader(&self) -> &Path {
        self.unit
    }
    fn call(&self, name: &str, args: &[Value]) -> Option<Value> {
        let root = &self.program.project.resolver.repository.top;
        let included =
            self.included.or_else(|| match (self.includes, args.first().and_then(Value::as_str)) {
                ([(_, only)], _) => Some(only),
                (all, wanted) => all
                    .iter()
                    .find(|(label, _)| Some(label.as_str()) == wanted)
                    .map(|(_, dir)| &**dir),
            });
        let path = |path: &Path| path.to_str().map(Value::string);
        let between = |to: &Path, from: &Path| Some(Value::string(paths::relative(to, from)));
        let known = match name {
            "get_terragrunt_dir" => path(self.dir),
            "get_original_terragrunt_dir" => path(paths::parent(self.unit)),
            "get_parent_terragrunt_dir" => included.and_then(path),
            "get_repo_root" => path(root),
            "get_path_to_repo_root" => between(root, self.dir),
            "get_path_from_repo_root" => between(self.dir, root),
            "path_relative_to_include" => included.and_then(|included| between(self.dir, included)),
            "path_relative_from_include" => {
                included.and_then(|included| between(included, self.dir))
            }
            "find_in_parent_folders" => {
                args.first().map_or(Some(UNIT_FILE), Value::as_str).and_then(|wanted| {
                    let parents =
                        self.dir.ancestors().skip(1).take_while(|it| it.starts_with(root));
                    let files = self.program.project.resolver.files(self.unit);
                    parents
                        .map(|dir| dir.join(wanted))
                        .find(|path| files.exists(path))
                        .map_or_else(|| args.get(1).cloned(), |found| path(&found))
                })
            }
            "read_terragrunt_config" => args.first().and_then(Value::as_str).and_then(|wanted| {
                let file = paths::normalize(&self.dir.join(wanted));
                Context {
                    dir: paths::parent(&file),
                    included: None,
                    includes: &[],
                    wants_inputs: true,
                    ..*self
                }
                .read(&file)
                .ok()
                .map(|it| it.exposed())
            }),
            "get_env" | "run_cmd" | "sops_decrypt_file" => {
                Some(Value::some(Type::String).marked(Marks::HIDDEN))
            }
            _ => return None,
        };
        Some(known.unwrap_or_else(Value::anything))
    }
}
