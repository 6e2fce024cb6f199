//! Evaluates one terragrunt file, with terragrunt's own functions.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use crate::diag::Reason;
use crate::eval::{Evaluator, Fault, Host, Program};
use crate::limits::Limit;
use crate::source::{FileKind, FileSystem, UNIT_FILE, paths};
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind, Part};
use crate::value::{Facts, Fields, Marks, Type, Value};

/// What goes on while one unit is read, in whichever of its files.
#[derive(Default)]
pub(super) struct Log<'a> {
    reads: Cell<usize>,
    pub exceeded: RefCell<Vec<Limit>>,
    pub faults: RefCell<Vec<Fault<'a>>>,
}

impl Log<'_> {
    fn admit(&self, limit: Limit, amount: usize) -> Result<(), Limit> {
        limit.admit(amount).inspect_err(|limit| self.exceeded.borrow_mut().push(*limit))
    }
}

pub(super) struct Config<'a> {
    body: &'a Body,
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
    log: &'c Log<'a>,
}

impl<'a> Config<'a> {
    pub fn read_unit(program: &Program<'a>, path: &Path, log: &Log<'a>) -> Result<Self, Reason> {
        Context { program, unit: path, dir: paths::parent(path), included: None, log }.read(path)
    }

    /// The included files, then this one.
    pub fn chain(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.includes.iter().chain([self])
    }

    /// Whether it may pass values that are not in sight.
    pub fn is_open_ended(&self) -> bool {
        self.inputs.as_ref().is_some_and(|it| it.1.fields().is_none())
            || self.includes.len() < self.body.blocks_of("include").count()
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

    pub fn merges_deeply(&self) -> bool {
        self.body
            .blocks_of("include")
            .any(|it| it.value("merge_strategy").and_then(Expr::as_text) == Some("deep"))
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

impl<'a> Context<'_, 'a> {
    fn read(self, path: &Path) -> Result<Config<'a>, Reason> {
        let project = self.program.project;
        self.log.reads.update(|reads| reads + 1);
        self.log.admit(Limit::UnitReads, self.log.reads.get())?;
        let file = project.resolver.files(self.unit).open_within(&project.root, path)?;
        let document = project.documents.parse(file);
        if let Some(error) = document.errors.first() {
            let line = file.position(error.span.start()).line;
            return Err(Reason::Unread(format!("line {line} does not parse: {}", error.problem)));
        }
        let body = &document.body;
        let (mut includes, mut exposed) = (Vec::new(), Vec::new());
        for block in body.blocks_of("include").filter(|_| self.included.is_none()) {
            let Some(path) = self.path_of(
                &mut Evaluator::hosted(self.program, &self, self.dir),
                block.value("path"),
            ) else {
                continue;
            };
            let Ok(config) = Context { included: Some(paths::parent(&path)), ..self }.read(&path)
            else {
                continue;
            };
            exposed.push((block.label(0).unwrap_or_default().into(), config.exposed()));
            includes.extend(
                (block.value("merge_strategy").and_then(Expr::as_text) != Some("no_merge"))
                    .then_some(config),
            );
        }
        let mut evaluator = Evaluator::hosted(self.program, &self, self.dir);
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
            .map(|it| (it, self.path_of(&mut evaluator, it.value("config_path"))))
            .collect();
        let inputs = body.attribute("inputs").map(|it| (&it.value, evaluator.evaluate(&it.value)));
        self.log.faults.borrow_mut().append(&mut evaluator.take_faults());
        Ok(Config {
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
        let root = &self.program.project.root;
        let path = |path: &Path| path.to_str().map(Value::string);
        let between = |to: &Path, from: &Path| Some(Value::string(paths::relative(to, from)));
        let known = match name {
            "get_terragrunt_dir" => path(self.dir),
            "get_original_terragrunt_dir" => path(paths::parent(self.unit)),
            "get_parent_terragrunt_dir" => self.included.and_then(path),
            "get_repo_root" => path(root),
            "get_path_to_repo_root" => between(root, self.dir),
            "get_path_from_repo_root" => between(self.dir, root),
            "path_relative_to_include" => {
                self.included.and_then(|included| between(self.dir, included))
            }
            "path_relative_from_include" => {
                self.included.and_then(|included| between(included, self.dir))
            }
            "find_in_parent_folders" => {
                args.first().map_or(Some(UNIT_FILE), Value::as_str).and_then(|wanted| {
                    let parents =
                        self.dir.ancestors().skip(1).take_while(|it| it.starts_with(root));
                    let files = self.program.project.resolver.files(self.unit);
                    path(&parents.map(|dir| dir.join(wanted)).find(|path| files.exists(path))?)
                })
            }
            "read_terragrunt_config" => args.first().and_then(Value::as_str).and_then(|wanted| {
                let file = paths::normalize(&self.dir.join(wanted));
                Context { dir: paths::parent(&file), included: None, ..*self }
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
