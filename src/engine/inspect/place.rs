//! Where an expression from the command line stands, and what it gives there.

use super::Query;
use crate::diag::wording::{abridge, choices};
use crate::eval::{Bindings, Fault, FaultKind, Instance, Program, Reach, Run};
use crate::inputs::{Channel, Environment};
use crate::language::DeclKind;
use crate::model::{Address, Decl, DeclId, Module, ModuleId, Named, Site};
use crate::syntax::Expr;
use crate::value::Value;

/// The name that stands for what a unit passes to its module.
const INPUTS: &str = "inputs";

pub(super) struct Place<'p, 'a> {
    program: &'p Program<'a>,
    root: Option<ModuleId>,
    /// The address of an instance, and the calls that lead to its module.
    call: Option<(&'p str, Vec<Site>)>,
    module: Option<ModuleId>,
    expr: &'a Expr,
}

/// What `read` refers to. Here `output.NAME` is an output.
fn address_of(read: &Expr) -> Option<Address<'_>> {
    match Named::of(read)? {
        Named::Decl(Address { type_name: "output", name, .. }) => {
            Some(Address::new(DeclKind::Output, name))
        }
        Named::Decl(address) => Some(address),
        Named::Builtin(..) => None,
    }
}

fn undeclared<'e>(module: Option<&Module>, expr: &'e Expr, is_unit: bool) -> Option<&'e Expr> {
    let all = expr.descendants();
    expr.free_names()
        .into_iter()
        .filter(|name| !(is_unit && name.as_name() == Some(INPUTS)))
        .find_map(|name| {
            let Some(read) =
                all.iter().copied().find(|read| read.root().is(name) && Named::of(read).is_some())
            else {
                return Some(name);
            };
            let is_declared = match address_of(read) {
                Some(address) => module.is_some_and(|module| module.find(address).is_some()),
                None => !matches!(name.as_name(), Some("each" | "count")),
            };
            (!is_declared).then_some(read)
        })
}

impl<'p, 'a> Place<'p, 'a> {
    pub fn find(
        program: &'p Program<'a>,
        root: Option<ModuleId>,
        query: &Query<'p>,
        expr: &'a Expr,
        is_unit: bool,
    ) -> Result<Self, String> {
        let (project, mut module, mut sites) = (program.project, root, Vec::new());
        let outside_keys = query
            .call
            .into_iter()
            .flat_map(|call| call.split('['))
            .filter_map(|part| part.rsplit(']').next());
        for name in outside_keys
            .flat_map(|part| part.split('.'))
            .filter(|word| !word.is_empty())
            .skip(1)
            .step_by(2)
        {
            let site = module.and_then(|module| {
                Some(Site {
                    module,
                    decl: project.module(module).find(Address::new(DeclKind::Module, name))?.id,
                })
            });
            let site = site.ok_or(format!("there is no call `module.{name}`"))?;
            module = Some(
                project
                    .evaluated_callee(site)
                    .ok_or(format!("the module of `module.{name}` is not in sight"))?,
            );
            sites.push(site);
        }
        if query.call.is_some() && sites.is_empty() {
            return Err("`--call` takes an address such as `module.network`".to_owned());
        }
        if let Some(unknown) =
            undeclared(module.map(|id| project.module(id)), expr, is_unit && sites.is_empty())
        {
            let dir = module.map_or(query.dir, |id| &project.folder(id).dir);
            return Err(format!(
                "`{}` is not declared in `{}`",
                program.quote(unknown.span),
                dir.display()
            ));
        }
        Ok(Self { program, root, call: query.call.map(|call| (call, sites)), module, expr })
    }

    /// The variables of the root that the value depends on.
    pub fn variables(&self) -> Vec<&'a Decl<'a>> {
        let project = self.program.project;
        let Some(mut module) = self.module.map(|id| project.module(id)) else { return Vec::new() };
        let read = self
            .expr
            .descendants()
            .into_iter()
            .filter_map(|read| Some(module.find(address_of(read)?)?.id));
        let mut start: Vec<DeclId> = read.collect();
        if self.expr.free_names().iter().any(|name| name.as_name() == Some(INPUTS)) {
            start.extend(module.all(DeclKind::Variable).map(|decl| decl.id));
        }
        let variables = |module: &'a Module<'a>, start| {
            let upstream = module.upstream(start).into_iter().map(move |id| module.decl(id));
            upstream.filter(|decl| decl.kind() == DeclKind::Variable)
        };
        for site in self.call.iter().flat_map(|(_, sites)| sites).rev() {
            let (caller, call) = (project.module(site.module), project.decl(*site));
            let passed = variables(module, start)
                .filter_map(|variable| Some(call.argument(variable.name())?.value.span));
            let spans = passed.chain(call.repetition().map(|(_, expr)| expr.span));
            start = spans
                .flat_map(|span| caller.uses_within(call.id, span))
                .map(|read| read.target)
                .collect();
            module = caller;
        }
        variables(module, start).collect()
    }

    /// `given` is `None` outside any module.
    pub fn evaluate(&self, given: Option<(Bindings, &Environment)>) -> Result<Value, String> {
        let (Some((mut bindings, environment)), Some(root), Some(module)) =
            (given, self.root, self.module)
        else {
            let (value, faults) = self.program.evaluate_in(None, self.expr);
            return self.unless_failed(value, &faults);
        };
        let project = self.program.project;
        let working_dir = Some(&*project.folder(root).dir);
        bindings.reads_arguments = true;
        let is_input = |decl: &&Decl| {
            environment
                .effective(decl.name())
                .is_some_and(|given| matches!(given.channel, Channel::Terragrunt { .. }))
        };
        let inputs = project.module(root).all(DeclKind::Variable).filter(is_input);
        let value_of =
            |decl: &Decl| bindings.variables.get(&decl.id).cloned().unwrap_or_else(Value::anything);
        let inputs =
            Value::object(inputs.map(|decl| (decl.name().into(), value_of(decl))).collect());
        if let Some((address, sites)) = &self.call {
            bindings =
                self.passed(&Run::whole(root, &bindings, working_dir), address, sites, module)?;
        }
        let mut session = self.program.session(&Run::whole(module, &bindings, working_dir));
        session.bind_outputs();
        session.bind(INPUTS, inputs);
        self.unless_failed(session.evaluate(self.expr), &session.take_faults())
    }

    /// What the instance at `address` of the last of `sites` gives the variables of its module.
    fn passed(
        &self,
        run: &Run,
        address: &str,
        sites: &[Site],
        callee: ModuleId,
    ) -> Result<Bindings, String> {
        let (program, mut instances) = (self.program, Vec::new());
        program.run_observed(run, &mut |Instance { context, block }| {
            if context.call_sites().chain(context.site).eq(sites.iter().copied()) {
                let variable = |decl: &Decl| {
                    let variable = program.variable(Site { module: callee, decl: decl.id })?;
                    let taken = block
                        .argument(decl.name())
                        .map(|argument| variable.take(&argument.value(program)).ok());
                    Some((decl.id, taken.unwrap_or_else(|| variable.default.clone())?))
                };
                let variables = program
                    .project
                    .module(callee)
                    .all(DeclKind::Variable)
                    .filter_map(variable)
                    .collect();
                instances.push((
                    context.address(program),
                    Bindings { variables, reads_arguments: true, ..Bindings::default() },
                ));
            }
            true
        });
        // An instance whose key is not known stands for all.
        let is_sole =
            |other: &str| instances.len() == 1 && (other.contains("[*]") || !address.contains('['));
        match instances.iter().position(|(other, _)| other == address || is_sole(other)) {
            Some(at) => Ok(instances.swap_remove(at).1),
            None if instances.is_empty() => Err(format!("`{address}` has no instance")),
            None => Err(format!(
                "there is no `{address}`, but {}",
                choices(instances.iter().map(|(other, _)| other))
            )),
        }
    }

    fn unless_failed(&self, value: Value, faults: &[Fault]) -> Result<Value, String> {
        let is_refusal = |fault: &Fault| {
            fault.context.site.is_none()
                && fault.caught_by.is_none()
                && matches!(fault.kind, FaultKind::Objection(_))
        };
        if !value.is_failed() && !faults.iter().any(is_refusal) {
            return Ok(value);
        }
        // The expression's own failure comes last, after any in the module that it builds on.
        let fault =
            faults.iter().rfind(|fault| fault.reach == Reach::Always && fault.caught_by.is_none());
        Err(fault.map_or("the expression fails".to_owned(), |fault| {
            let code = self.program.quote(fault.expr.span).reworded(|text| abridge(text, 80));
            format!("`{code}` fails: {}", fault.summary())
        }))
    }
}
