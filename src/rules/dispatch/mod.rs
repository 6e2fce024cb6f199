//! Calls the hooks of the chosen rules.

mod claims;
mod faults;
mod idle;
mod instances;
mod objections;
mod occasion;
mod walk;

use super::context::OptionsOf;
use super::{Ctx, Finding, Hook, Reporter, Rule, RuleSet};
use crate::analysis::{Setup, World};
use crate::diag::{Location, Unchecked};
use crate::eval::{Focus, Program, SightingKind};
use crate::inputs::{Assignment, Channel, Environment, Inputs};
use crate::model::ModuleId;
use crate::review::Review;
use crate::source::Span;
use crate::syntax::{Document, Ignore};

/// Runs rules on a project.
pub struct Checker<'c, 'a> {
    /// Those to run, sorted by name.
    pub rules: &'c [&'c Rule],
    pub known: &'c RuleSet,
    pub program: &'c Program<'a>,
    pub inputs: &'c Inputs<'a>,
    pub options: OptionsOf<'c>,
    /// The modules that are checked and those that they call, sorted.
    pub modules: &'c [ModuleId],
}

/// Some hooks, each with the position of its rule.
type Hooks<'c> = Vec<(usize, &'c Hook)>;

impl<'c, 'a> Checker<'c, 'a> {
    fn hooks(&self, is_wanted: fn(&Hook) -> bool) -> Hooks<'c> {
        let all = self
            .rules
            .iter()
            .enumerate()
            .flat_map(|(at, rule)| rule.hooks.iter().map(move |hook| (at, hook)));
        all.filter(|(_, hook)| is_wanted(hook)).collect()
    }

    /// The files of the modules and their tests, all variable files, and the units that do not parse.
    pub fn documents(&self) -> impl Iterator<Item = &'a Document> {
        let project = self.program.project;
        let checked = self.modules.iter().filter(|id| project.foreignness(**id).is_none());
        let tests = checked
            .clone()
            .flat_map(|id| self.inputs.tests.owned_by(*id))
            .map(|test| test.document);
        let files = checked.flat_map(|id| &project.module(*id).files);
        files
            .map(|file| file.document)
            .chain(tests)
            .chain(self.inputs.variable_files.iter().copied())
            .chain(
                self.inputs
                    .units
                    .files
                    .values()
                    .copied()
                    .filter(|document| !document.errors.is_empty()),
            )
    }

    /// Checks all that is no part of one module.
    pub fn check_project(&self) -> Vec<Finding> {
        let cx = Reporter::new(self, None, None);
        let mut assignments = self.inputs.assignments();
        let is_checked = |environment: &&Environment| {
            self.modules.binary_search(&environment.root).is_ok()
                && cx.project.foreignness(environment.root).is_none()
        };
        assignments.retain(|(_, environments)| environments.iter().any(is_checked));
        for (rule, hook) in self.hooks(|_| true) {
            cx.ask(rule, || match hook {
                Hook::Project(check) => check(&cx),
                Hook::Document(check) => {
                    for document in self.documents() {
                        let doubt = cx
                            .is_variable_file(document)
                            .then(|| self.inputs.doubt_of_loading(document.file))
                            .flatten();
                        cx.amend(|| check(&cx, document), |finding| _ = finding.doubt(doubt));
                    }
                }
                Hook::Assignment(check) => {
                    for (assignment, environments) in &assignments {
                        let identify = |finding: &mut Finding| {
                            identify(&cx, finding, assignment, environments);
                        };
                        cx.amend(|| check(&cx, assignment, environments), identify);
                    }
                }
                _ => {}
            });
        }
        for (fault, doubt) in &self.inputs.units.faults {
            self.report_fault(&cx, &Setup::default(), fault, doubt.as_slice());
        }
        cx.take_findings()
    }

    /// Each comment comes with its names that silence nothing.
    pub fn check_ignores(&self, ignores: &[(&Ignore, Vec<Span>)]) -> Vec<Finding> {
        let cx = Reporter::new(self, None, None);
        for (rule, hook) in self.hooks(|_| true) {
            if let Hook::Ignore(check) = hook {
                cx.ask(rule, || {
                    ignores.iter().for_each(|(ignore, unused)| check(&cx, ignore, unused));
                });
            }
        }
        cx.take_findings()
    }

    pub fn check_change(&self, review: &Review) -> Vec<Finding> {
        let cx = Reporter::new(self, None, None);
        for (rule, hook) in self.hooks(|_| true) {
            if let Hook::Change(check) = hook {
                cx.ask(rule, || check(&cx, review));
            }
        }
        cx.take_findings()
    }

    pub fn check_unchecked(&self, records: &[Unchecked]) -> Vec<Finding> {
        let cx = Reporter::new(self, None, None);
        for (rule, hook) in self.hooks(|_| true) {
            let Hook::Unchecked(check) = hook else { continue };
            for Unchecked { why, at } in records {
                let place = match at {
                    Location::Span(span) => *span,
                    Location::Path(path) => cx.project.start_of(path),
                };
                cx.ask(rule, || check(&cx, place, why));
            }
        }
        cx.take_findings()
    }

    /// Analyses a module and runs the rules on it.
    pub fn check_module(
        &self,
        id: ModuleId,
        focus: Option<&Focus>,
    ) -> (Vec<Finding>, Vec<Unchecked>) {
        let (analysis, observed) = self.analyse(id, focus);
        let reporter = Reporter::new(self, Some(id), Some(&analysis));
        let cx = Ctx::new(&reporter, id, &analysis);
        let to_reads = self.walk(&cx);
        for (rule, hook) in self.hooks(|_| true) {
            cx.ask(rule, || match hook {
                Hook::Module(check) => check(&cx),
                Hook::Declarations(check) => check(&cx),
                Hook::TestRun(check) => {
                    for run in self.inputs.tests.runs_of(id) {
                        cx.amend(|| check(&cx, run), |finding| _ = finding.doubt(run.file.doubt));
                    }
                }
                Hook::Call(_) | Hook::Sighting(_) => {
                    analysis.worlds.iter().for_each(|world| ask_about_sightings(&cx, world, hook));
                }
                _ => {}
            });
        }
        self.report_faults(&cx);
        self.report_objections(&cx, to_reads);

        let mut findings = reporter.take_findings();
        findings.extend(observed);
        idle::doubt(&cx, &mut findings);
        (findings, analysis.unchecked)
    }
}

/// One line may assign many names, and in a file that terragrunt includes, one value for each unit.
fn identify(
    cx: &Reporter,
    finding: &mut Finding,
    assignment: &Assignment,
    environments: &[&Environment],
) {
    finding.about(assignment.name.clone());
    if let (Channel::Terragrunt { .. }, [unit]) = (assignment.channel, environments) {
        finding.occasion.environment = Some(unit.name(&cx.project.root));
    }
}

fn ask_about_sightings<'a>(cx: &Ctx<'_, 'a>, world: &World<'a>, hook: &Hook) {
    for sighting in &world.sightings {
        let ask = || match (hook, &sighting.kind) {
            (Hook::Sighting(check), _) => check(cx, sighting),
            (Hook::Call((name, check)), SightingKind::Call(args))
                if sighting.expr.args_of(name).is_some() =>
            {
                check(cx, sighting, args);
            }
            _ => {}
        };
        cx.amend(ask, |finding| {
            finding.doubt(occasion::doubts(&world.setup, sighting.reach));
            occasion::identify_by(finding, sighting.expr);
            occasion::add(cx, finding, &world.setup, &sighting.context, sighting.expr.span);
        });
    }
}
