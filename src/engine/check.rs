//! One check, from paths to findings.

use std::path::{Path, PathBuf};

use super::analyse::{Analysed, analyse};
use super::baseline::Known;
use super::load::Loaded;
use super::selection::{Selection, Targets, with_callees};
use super::suppress::Suppressor;
use super::{Error, Report, Workspace, affected, fix, merge};
use crate::config::{Scope, Settings};
use crate::diag::{Reason, Unchecked, wording};
use crate::eval::Program;
use crate::model::{Completeness, ModuleId};
use crate::review::{Review, Snapshot};
use crate::rules::{Checker, Finding, Group, Rule, Selector};
use crate::source::fs::Unlisted;
use crate::source::{FileId, Span};

impl Workspace {
    pub fn check(&mut self, settings: &Settings, paths: &[PathBuf]) -> Result<Report, Error> {
        let mut report = Report { keeps_unused: settings.keeps_unused, ..Report::default() };
        let projects = self.by_project(settings, paths)?;
        self.run(|this| {
            projects.iter().try_for_each(|(root, named)| {
                let earlier = this.earlier(settings, root, named);
                this.with_project(settings, root, named, |loaded| {
                    let targets = targets(loaded, named);
                    let check =
                        Check { earlier: earlier.as_deref(), ..Check::new(loaded, &targets) };
                    check.run(named, &targets, &mut report)?;
                    report.checked.extend(targets);
                    Ok::<_, Error>(())
                })?
            })
        })?;
        let has_nothing =
            report.files + report.excluded + report.findings.len() + report.failures.len() == 0;
        if has_nothing && matches!(settings.scope, Scope::Named) {
            return Err(Error::NothingToCheck(wording::names(
                paths.iter().map(|path| path.display()),
            )));
        }
        merge::sort(self.sources(), &mut report.findings);
        Ok(report)
    }

    pub(super) fn for_each_project(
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

/// The paths whose findings are wanted.
pub(super) fn targets(loaded: &Loaded, named: &[PathBuf]) -> Vec<PathBuf> {
    let scope = &loaded.settings.scope;
    let causes = if let Scope::Changed(changed) = scope { changed } else { named };
    loaded.find_readers_by_evaluation(causes);
    match scope {
        Scope::Named | Scope::Alone => named.to_vec(),
        Scope::Affected => affected::files(loaded, causes),
        Scope::Changed(_) => {
            let named = Targets::new(named);
            affected::files(loaded, causes).into_iter().filter(|path| named.covers(path)).collect()
        }
    }
}

/// The check of one project.
pub(super) struct Check<'c, 'l, 'a> {
    /// The revision to review the change against.
    earlier: Option<&'c Snapshot>,
    loaded: &'c Loaded<'l, 'a>,
    selection: Selection,
    /// The modules that are selected, and those that they call.
    modules: Vec<ModuleId>,
    program: Program<'a>,
}

impl<'c, 'l, 'a> Check<'c, 'l, 'a> {
    pub fn new(loaded: &'c Loaded<'l, 'a>, targets: &[PathBuf]) -> Self {
        let mut selection = Selection::new(loaded, targets);
        if !matches!(loaded.settings.scope, Scope::Alone) {
            selection.add_callers(loaded);
        }
        let modules = with_callees(loaded.project, selection.modules.clone());
        Self { loaded, selection, program: loaded.program(&modules), modules, earlier: None }
    }

    /// Takes the project to be an earlier revision, in which some files were `absent`.
    pub fn snapshot(&self, absent: &dyn Fn(&Path) -> bool) -> Snapshot {
        let Self { loaded, selection, modules, program, .. } = self;
        Snapshot::earlier(program, loaded.inputs, &selection.modules, modules, absent)
    }

    fn path(&self, file: FileId) -> &Path {
        &self.loaded.project.sources().file(file).path
    }

    fn with_checker<T>(&self, rules: &[&Rule], work: impl FnOnce(&Checker<'_, 'a>) -> T) -> T {
        let Loaded { inputs, policies, .. } = *self.loaded;
        let options = |rule: &Rule, file| policies.of_file(file).options(&rule.name);
        work(&Checker {
            rules,
            known: policies.known,
            program: &self.program,
            inputs,
            options: &options,
            modules: &self.modules,
        })
    }

    fn run(self, named: &[PathBuf], targets: &[PathBuf], report: &mut Report) -> Result<(), Error> {
        let Loaded { project, policies, .. } = *self.loaded;
        let mut rules = policies.possible_rules();
        if self.loaded.settings.traces_failures {
            rules.extend(
                policies
                    .known
                    .select(&Selector::Default)
                    .filter(|rule| rule.group != Group::Custom),
            );
            rules.sort_by_key(|rule| &rule.name);
            rules.dedup_by_key(|rule| rule.name.clone());
        }
        let findings = self.with_checker(&rules, |checker| self.findings(checker, report));
        let mut groups = merge::group(project.sources(), findings);
        let mut known = Known::new(self.loaded, &self.program.redactions)?;
        report.known += known.drop_from(&mut groups)?;
        report.stale += known.stale(targets, |path, rule| {
            let is_lasting = policies.known.find(rule).is_none_or(|rule| !rule.reviews_changes());
            self.selection.targets.covers(path) && policies.of(path).runs(rule) && is_lasting
        })?;

        let named = Targets::new(named);
        for mut finding in groups.into_iter().filter_map(merge::unite) {
            let policy = policies.of_file(finding.primary.span.file);
            finding.severity = policy.severity(&finding.rule).unwrap_or(finding.severity);
            report.fails |= policy.fail_on.includes(finding.severity);
            finding.fix.take_if(|fix| {
                !policy.fixes(&finding.rule)
                    || !fix.edits.iter().all(|edit| self.may_edit(edit.span.file))
            });
            let edited = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span.file);
            report.editable.extend(edited.filter(|file| self.is_named(&named, *file)));
            report.findings.push(finding);
        }
        self.summarize(report);
        Ok(())
    }

    /// Other users of a file outside the project are out of sight.
    fn may_edit(&self, file: FileId) -> bool {
        !self.selection.hides(self.loaded, file)
            && self.path(file).starts_with(&self.loaded.project.root)
    }

    fn is_named(&self, named: &Targets, file: FileId) -> bool {
        let (settings, path) = (self.loaded.settings, self.path(file));
        let is_linked = || {
            !matches!(settings.scope, Scope::Affected)
                && self.selection.holds(self.loaded.project.sources(), file)
        };
        !settings.frozen.iter().any(|frozen| frozen == path) && (named.covers(path) || is_linked())
    }

    fn summarize(&self, report: &mut Report) {
        let Loaded { project, policies, listing, .. } = *self.loaded;
        report.roots.push(project.root.clone());
        report.rules.add_all(policies.known);
        report.redactions.extend(self.program.redactions.spans());

        for Unlisted { path, error } in &listing.unlisted {
            if self.selection.targets.covers(path) && !policies.excludes_dir(path) {
                report.failures.push((path.clone(), format!("cannot read the directory: {error}")));
            }
        }
        report.files += self.selection.file_count;
        report.excluded += self.selection.excluded;
        let is_off = |file: &&FileId| {
            project.sources().file(**file).kind.is_configuration()
                && policies.of_file(**file).rules.is_empty()
        };
        report.without_rules += self.selection.files.iter().filter(is_off).count();
    }

    /// What the chosen rules find at the targets, and no comment silences.
    fn findings(&self, checker: &Checker, report: &mut Report) -> Vec<Finding> {
        let Loaded { project, policies, settings, .. } = *self.loaded;
        let review =
            |earlier| Review::of(earlier, checker.program, checker.inputs, checker.modules);
        let (Analysed { mut findings, mut unchecked, skipped }, review) = rayon::join(
            || analyse(checker, &self.selection, &settings.progress),
            || self.earlier.map(review),
        );
        if settings.traces_failures {
            fix::trace(project.sources(), policies.known, &findings, &mut report.traced);
        }
        if let Some(review) = review {
            findings.extend(checker.check_change(&review));
            unchecked.extend(review.unchecked);
        }

        let is_chosen = |finding: &Finding| policies.of_file(finding.governed).runs(&finding.rule);
        findings.retain(is_chosen);
        let (mut findings, doubted) = merge::merge(project, findings);
        let unchecked =
            [&self.loaded.unchecked[..], &self.selection.unchecked, &unchecked, &doubted];
        let unchecked = self.concerning(unchecked.concat(), report);
        findings.extend(checker.check_unchecked(&unchecked).into_iter().filter(is_chosen));
        report.unchecked.extend(unchecked);
        let mut suppressor =
            Suppressor::new(project.sources(), policies.known, &self.selection.files, &findings);
        findings.retain(|finding| {
            !suppressor.silences(finding) && self.selection.shows(self.loaded, finding)
        });

        // A comment may be for a finding that a syntax error keeps from showing.
        let is_readable = |file| {
            let mut modules = project.modules_with(file).iter();
            modules
                .all(|id| project.completeness(*id) == Completeness::Whole && !skipped.contains(id))
        };
        let has_run = |file, rule: &Rule| {
            policies.of_file(file).runs(&rule.name)
                && !rule.judges_comments()
                && !rule.reviews_changes()
                && is_readable(file)
        };
        let mut on_comments =
            checker.check_ignores(&suppressor.review(&self.selection.files, has_run));
        on_comments.retain(|finding| is_chosen(finding) && !suppressor.silences(finding));
        findings.extend(on_comments);
        findings
    }

    /// Those of `records` that bear on the targets, sorted. A bug in tfsift fails the run instead.
    fn concerning(&self, mut records: Vec<Unchecked>, report: &mut Report) -> Vec<Unchecked> {
        let sources = self.loaded.project.sources();
        let key = |record: &Unchecked| {
            (
                record.at.path(sources).to_owned(),
                record.at.span().map(Span::start),
                record.why.to_string(),
            )
        };
        records.sort_by_cached_key(key);
        records.dedup();
        for bug in records.extract_if(.., |record| record.why == Reason::Bug) {
            report.failures.push((bug.at.path(sources).to_owned(), bug.why.to_string()));
        }
        records.retain(|record| self.selection.is_concerned(self.loaded, record));
        records
    }
}
