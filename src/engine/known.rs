//! Which baseline holds for each finding: for dropping what is known, and for recording it.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::baseline::{Baseline, Identifier};
use super::load::Loaded;
use super::{Error, Report, Workspace};
use crate::config::{BASELINE_NAME, BaselineChoice, Policies, Settings};
use crate::diag::Diagnostic;
use crate::source::{FileSystem, ReadError, Redactions, Sources, is_configuration, paths};

/// The new text of a baseline.
pub struct Recording {
    pub path: PathBuf,
    pub text: String,
    /// How many findings of this check it got.
    pub findings: usize,
    /// Whether a check leaves those out without being told of the file.
    pub is_configured: bool,
}

fn read(
    sources: &Sources,
    settings: &Settings,
    path: &Path,
    may_be_missing: bool,
) -> Result<Baseline, Error> {
    let read = match sources.open(path) {
        _ if is_configuration(path) => Err("it is a Terraform file".to_owned()),
        Err(ReadError::Missing) if may_be_missing => Ok(Baseline::default()),
        Err(error) => Err(error.to_string()),
        Ok(file) if file.text.trim().is_empty() => Ok(Baseline::default()),
        Ok(file) => Baseline::parse(&file.text),
    };
    let path = paths::relative(path, &settings.working_dir);
    match read {
        Err(_) if settings.is_lenient => Ok(Baseline::default()),
        read => read.map_err(|reason| Error::Baseline { path, reason }),
    }
}

/// Drops the findings that a baseline has, and says how many those were.
pub(super) fn drop_known(
    loaded: &Loaded,
    redactions: &Redactions,
    findings: &mut Vec<Diagnostic>,
) -> Result<usize, Error> {
    let Loaded { project, settings, .. } = *loaded;
    let sources = project.sources();
    let open = |path: &Path, may_be_missing| {
        let baseline = read(sources, settings, path, may_be_missing)?;
        let roots = std::slice::from_ref(&project.root);
        Ok::<_, Error>((
            Identifier::new(
                project.documents,
                redactions,
                roots,
                Some(&sources.fs().resolve(path)),
            ),
            baseline,
        ))
    };
    let mut baselines = BTreeMap::new();
    if let BaselineChoice::File(path) = &settings.baseline {
        let path = settings.working_dir.join(path);
        baselines.insert(path.clone(), open(&path, false)?);
    }
    let all = std::mem::take(findings);
    let count = all.len();
    for finding in all {
        let policy = loaded.policies.of(&sources.file(finding.primary.span.file).path);
        let baseline = match policy.baseline.clone().map(|it| baselines.entry(it)) {
            Some(Entry::Occupied(entry)) => Some(entry.into_mut()),
            Some(Entry::Vacant(entry)) => {
                // One that only the configuration names may not have been written yet.
                let baseline = open(entry.key(), true)?;
                Some(entry.insert(baseline))
            }
            None => None,
        };
        if !baseline.is_some_and(|(identifier, it)| it.take(&identifier.identify(&finding))) {
            findings.push(finding);
        }
    }
    Ok(count - findings.len())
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
        let read_policies = |root: &PathBuf| self.policies(settings, root, &report.checked);
        let policies: Vec<_> = report.roots.iter().map(read_policies).collect::<Result<_, _>>()?;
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
            let mut baseline = read(self.sources(), settings, &path, true)?;
            let mut identifier =
                Identifier::new(self.documents(), &report.redactions, &report.roots, Some(&path));
            baseline
                .retain(|entry| !identifier.files(entry).any(|it| is_replaced(&it, &entry.rule)));
            baseline.replace(findings.iter().map(|it| identifier.identify(it)));
            let is_configured = in_use.contains(&path) || findings.is_empty();
            Ok(Recording { path, text: baseline.text(), findings: findings.len(), is_configured })
        };
        found.into_iter().map(record).collect()
    }
}
