//! One check, from paths to findings.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::fix::{Failures, Trace};
use super::selection::{Selection, Targets, with_callees, with_callers};
use super::suppress::Suppressor;
use super::walk::is_configuration;
use super::workspace::Loaded;
use super::{Error, Report, Workspace, affected, analyse, known, merge};
use crate::config::{Policy, Scope, Settings};
use crate::diag::{Diagnostic, Severity, wording};
use crate::rules::{Checker, Finding, Group, Rule, Selector};
use crate::source::FileId;

impl Workspace {
    pub fn check(&mut self, settings: &Settings, paths: &[PathBuf]) -> Result<Report, Error> {
        let mut report = Report::default();
        self.for_each_project(settings, paths, |loaded, named| {
            let targets = match &settings.scope {
                Scope::Named | Scope::Alone => named.to_vec(),
                Scope::Affected => affected::files(loaded, named),
                Scope::Changed(changed) => {
                    let named = Targets::new(named);
                    affected::files(loaded, changed)
                        .into_iter()
                        .filter(|it| named.covers(it))
                        .collect()
                }
            };
            let causes = match &settings.scope {
                Scope::Changed(changed) => changed,
                _ => named,
            };
            let mut selection = Selection::new(loaded, &targets, causes);
            if !matches!(settings.scope, Scope::Alone) {
                selection.modules = with_callers(loaded.program.project, selection.modules);
            }
            let policies = FxHashMap::default();
            Check { loaded, settings, selection, policies, report: &mut report }.run(named)?;
            report.checked.extend(targets);
            Ok(())
        })?;
        let has_nothing =
            report.files + report.excluded + report.findings.len() + report.failures.len() == 0;
        if has_nothing && matches!(settings.scope, Scope::Named) {
            return Err(Error::NothingToCheck(wording::names(paths.iter().map(|it| it.display()))));
        }
        merge::sort(self.sources(), &mut report.findings);
        Ok(report)
    }

    /// Every failure in the modules that `paths` bear on, whichever rules are chosen or silenced.
    pub(super) fn failures(
        &mut self,
        settings: &Settings,
        paths: &[PathBuf],
    ) -> Result<Failures, Error> {
        let rules: Vec<_> = Selector::Default.rules().collect();
        let mut failures = Failures::default();
        self.for_each_project(settings, paths, |loaded, targets| {
            let Loaded { program, inputs, .. } = *loaded;
            let selection = Selection::new(loaded, targets, targets);
            let modules = with_callers(program.project, selection.modules);
            let modules = &with_callees(program.project, modules);
            let checker =
                Checker { rules: &rules, program, inputs, options: &|_, _| None, modules };
            let (found, _) =
                analyse::findings(&checker, |_| true, &settings.progress, &mut Report::default());
            let is_failure = |finding: &&Finding| {
                finding.severity == Severity::Error
                    || (finding.severity == Severity::Warning
                        && Rule::find(finding.rule)
                            .is_some_and(|it| it.group == Group::Correctness))
            };
            for finding in found.iter().filter(is_failure) {
                failures.entry(Trace::of(finding)).or_default().insert(finding.primary.span);
            }
            Ok(())
        })?;
        Ok(failures)
    }

    fn for_each_project(
        &mut self,
        settings: &Settings,
        paths: &[PathBuf],
        mut work: impl FnMut(&Loaded, &[PathBuf]) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let projects = self.by_project(settings, paths)?;
        self.run(|this| {
            projects.iter().try_for_each(|(root, targets)| {
                this.with_project(settings, root, targets, |loaded| work(loaded, targets))?
            })
        })
    }
}

/// The check of one project.
struct Check<'c, 'l, 'a> {
    loaded: &'c Loaded<'l, 'a>,
    settings: &'c Settings,
    selection: Selection,
    policies: FxHashMap<FileId, Arc<Policy>>,
    report: &'c mut Report,
}

impl Check<'_, '_, '_> {
    fn policy(&mut self, finding: &Diagnostic) -> Arc<Policy> {
        let (Loaded { program, policies, .. }, file) = (self.loaded, finding.primary.span.file);
        let of_file = || policies.of(&program.project.sources().file(file).path);
        Arc::clone(self.policies.entry(file).or_insert_with(of_file))
    }

    fn run(mut self, named: &[PathBuf]) -> Result<(), Error> {
        let Loaded { program, inputs, listing, policies } = *self.loaded;
        let (project, sources) = (program.project, program.project.sources());
        let mut findings = self.findings();
        merge::sort(sources, &mut findings);
        let named = Targets::new(named);
        self.report.known += known::drop_known(self.loaded, self.settings, &mut findings)?;
        for mut finding in findings {
            let policy = self.policy(&finding);
            finding.severity = policy.severity(finding.rule).unwrap_or(finding.severity);
            self.report.fails |= policy.fail_on.includes(finding.severity);

            // Other users of a file outside the project are out of sight.
            let path = |file| &sources.file(file).path;
            let is_ours = |file| {
                !self.selection.hides(self.loaded, file) && path(file).starts_with(&project.root)
            };
            finding.fix.take_if(|fix| !fix.edits.iter().all(|it| is_ours(it.span.file)));
            let is_named = |file: &FileId| match self.settings.scope {
                Scope::Affected => named.covers(path(*file)),
                _ => self.selection.holds(sources, *file),
            };
            let edited = finding.fix.iter().flat_map(|it| &it.edits).map(|it| it.span.file);
            self.report.editable.extend(edited.filter(is_named));
            self.report.findings.push(finding);
        }
        self.report.roots.push(project.root.clone());
        self.report.notes.extend(inputs.notes.iter().cloned());
        self.report.notes.dedup();
        let unreadable = listing
            .unreadable
            .iter()
            .filter(|it| self.selection.targets.covers(&it.0) && !policies.excludes_dir(&it.0));
        self.report.failures.extend(unreadable.cloned());
        self.report.files += self.selection.file_count;
        self.report.excluded += self.selection.excluded;
        let paths = self.selection.files.iter().map(|id| &sources.file(*id).path);
        let is_off = |path: &&PathBuf| is_configuration(path) && policies.of(path).rules.is_empty();
        self.report.without_rules += paths.filter(is_off).count();
        Ok(())
    }

    /// What the chosen rules find at the targets, and no comment silences.
    fn findings(&mut self) -> Vec<Diagnostic> {
        let Loaded { program, inputs, policies, .. } = *self.loaded;
        let sources = program.project.sources();
        let policy = |file| policies.of(&sources.file(file).path);
        let options = |rule: &Rule, file| policy(file).options(rule.name);
        let rules = policies.possible_rules();
        let modules = with_callees(program.project, self.selection.modules.clone());
        let checker =
            Checker { rules: &rules, program, inputs, options: &options, modules: &modules };

        let is_wanted = |id| self.selection.modules.contains(&id);
        let (mut found, skipped) =
            analyse::findings(&checker, is_wanted, &self.settings.progress, self.report);
        found.retain(|it| it.is_placed() && self.policy(it).runs(it.rule));
        let mut found = merge::merge(program.project, found);
        let mut suppressor = Suppressor::new(sources, &self.selection.files, &found);
        found.retain(|it| !suppressor.silences(it) && self.selection.shows(self.loaded, it));

        // A comment may be for a finding that a syntax error keeps from showing.
        let is_readable = |file| {
            let mut modules = program.project.modules_with(file).iter();
            modules.all(|id| program.project.module(*id).is_fully_read() && !skipped.contains(id))
        };
        let has_run = |file, rule: &Rule| {
            policy(file).runs(rule.name) && !rule.judges_comments() && is_readable(file)
        };
        let mut more = checker.check_ignores(&suppressor.review(&self.selection.files, has_run));
        more.retain(|it| self.policy(it).runs(it.rule) && !suppressor.silences(it));
        found.into_iter().chain(more).map(|it| it.diagnostic).collect()
    }
}
