//! Puts findings into baselines.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Identifier;
use super::entries::{Baseline, Terms};
use crate::config::{BASELINE_NAME, Policies, Settings};
use crate::diag::Diagnostic;
use crate::engine::{Error, Report, Workspace};

/// The new text of a baseline.
pub struct Recording {
    pub path: PathBuf,
    pub text: String,
    /// How many findings of this check it got.
    pub findings: usize,
    /// Whether a check leaves those out without being told of the file.
    pub is_configured: bool,
}

impl Workspace {
    /// Puts each finding of `report` into the baseline that is `named`, or else configured for its
    /// file. That replaces the entries for what was checked, and keeps all others.
    pub fn record(
        &self,
        settings: &Settings,
        report: &Report,
        named: Option<&Path>,
    ) -> Result<Vec<Recording>, Error> {
        let policies: Vec<_> =
            report.roots.iter().map(|root| self.policies(settings, root)).collect();
        let policy = |path: &Path| {
            let project = report.roots.iter().rposition(|root| path.starts_with(root));
            Some(policies.get(project.unwrap_or(0))?.of(path))
        };
        let configured = |path: &Path| policy(path)?.baseline.clone();
        // Several configuration files may name one baseline, each in its own way.
        let choose = |configured: Option<PathBuf>| {
            self.locate(settings, named.or(configured.as_deref()).unwrap_or(BASELINE_NAME.as_ref()))
        };
        let was_checked = |path: &Path| report.checked.iter().any(|it| path.starts_with(it));

        // A baseline whose findings are all mended is written too.
        let configs = policies.iter().flat_map(Policies::files).filter(|it| was_checked(it));
        let places = configs.chain(report.checked.iter().cloned());
        let in_use: BTreeSet<_> =
            places.filter_map(|it| Some(self.locate(settings, &configured(&it)?))).collect();
        let mut found: BTreeMap<_, Vec<_>> =
            in_use.iter().map(|it| (choose(Some(it.clone())), Vec::new())).collect();
        let path_of = |finding: &Diagnostic| &self.sources().file(finding.primary.span.file).path;
        for group in report.findings.chunk_by(|a, b| path_of(a) == path_of(b)) {
            found.entry(choose(configured(path_of(&group[0])))).or_default().extend(group);
        }
        if found.is_empty() {
            found.insert(choose(configured(&settings.working_dir)), Vec::new());
        }

        let is_narrowed = settings.choice.select.is_some() || !settings.choice.ignore.is_empty();
        let is_replaced = |path: &Path, rule: &str| {
            was_checked(path) && (!is_narrowed || policy(path).is_some_and(|it| it.runs(rule)))
        };
        let record = |(path, findings): (PathBuf, Vec<&Diagnostic>)| {
            let mut baseline = Baseline::read(self.sources(), settings, &path, true)?;
            let mut identifier =
                Identifier::new(self.documents(), &report.redactions, &report.roots, Some(&path));
            baseline.0.retain(|entry, _| {
                !identifier.files(&entry.path).any(|file| is_replaced(&file, &entry.rule))
            });
            let mut fresh = Baseline::default();
            for finding in &findings {
                let span = finding.primary.span;
                let spelt = |names: &[String]| {
                    names.iter().map(|name| identifier.environment(span, name)).collect()
                };
                let terms = Terms {
                    severity: Some(finding.own_severity),
                    about: finding.subject.names.iter().map(ToString::to_string).collect(),
                    environments: spelt(&finding.environments),
                    milder: spelt(&finding.milder_environments),
                };
                fresh.add(identifier.identify(&finding.rule, span), terms, 1);
            }
            baseline.0.append(&mut fresh.0);
            let is_configured = in_use.contains(&path) || findings.is_empty();
            Ok(Recording { path, text: baseline.text(), findings: findings.len(), is_configured })
        };
        found.into_iter().map(record).collect()
    }
}
