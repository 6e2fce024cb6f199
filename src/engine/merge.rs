//! One mistake gives one finding, however many worlds, callers and rules come across it.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Basis;
use crate::diag::Diagnostic;
use crate::model::Project;
use crate::rules::Finding;
use crate::source::{Sources, Span};

pub(super) fn merge(project: &Project, mut findings: Vec<Finding>) -> Vec<Finding> {
    drop_disputed_fixes(project, &mut findings);
    findings.sort_by_key(|it| (it.callers.len(), Reverse(it.severity), it.basis));
    let findings = keep_most_general(drop_explained(findings));
    let mut seen = FxHashSet::default();
    // The message counts where one place has several faults, but not for one fault in several worlds.
    let is_new = |it: &Finding| {
        let message = it.cause.is_none().then(|| it.message.clone());
        seen.insert((it.rule, it.primary.span, it.cause, message))
    };
    findings.into_iter().filter(is_new).collect()
}

/// A file that several modules share is fixed only if all of them ask for the same fix.
fn drop_disputed_fixes(project: &Project, findings: &mut [Finding]) {
    let sharers = |finding: &Finding| {
        let edits =
            finding.fix.iter().filter(|_| finding.module.is_some()).flat_map(|it| &it.edits);
        edits.map(|it| project.modules_with(it.span.file).len()).max().unwrap_or(0)
    };
    let mut askers = FxHashMap::<_, FxHashSet<_>>::default();
    for finding in findings.iter().filter(|it| sharers(it) > 1) {
        askers.entry(finding.fix.clone()).or_default().insert(finding.module);
    }
    for finding in findings.iter_mut().filter(|it| sharers(it) > 1) {
        if askers[&finding.fix].len() < sharers(finding) {
            finding.fix = None;
        }
    }
}

/// A finding that explains a failure replaces it, and is as severe.
fn drop_explained(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut explainers = FxHashMap::<Span, usize>::default();
    for (at, finding) in findings.iter().enumerate() {
        for span in &finding.explains {
            explainers.entry(*span).or_insert(at);
        }
    }
    let explainer_of =
        |it: &Finding| explainers.get(&it.cause?).copied().filter(|_| it.explains.is_empty());
    for at in 0..findings.len() {
        if let Some(explainer) = explainer_of(&findings[at]) {
            findings[explainer].severity = findings[explainer].severity.max(findings[at].severity);
        }
    }
    findings.retain(|it| explainer_of(it).is_none());
    findings
}

/// Of the findings for one failure, keeps that which needs the fewest calls and inputs.
fn keep_most_general(findings: Vec<Finding>) -> Vec<Finding> {
    let mut surest = FxHashMap::default();
    for finding in &findings {
        surest
            .entry((finding.rule, finding.cause))
            .and_modify(|it: &mut Basis| *it = finding.basis.min(*it))
            .or_insert(finding.basis);
    }
    let mut kept: Vec<Finding> = Vec::new();
    let mut by_cause = FxHashMap::<_, Vec<usize>>::default();
    for finding in findings {
        let Some(cause) = finding.cause else {
            kept.push(finding);
            continue;
        };
        let earlier = by_cause.entry((finding.rule, cause)).or_default();
        let covers = |general: &Finding| {
            finding.callers.ends_with(&general.callers)
                && (general.basis == Basis::Open
                    || general.primary.span == finding.primary.span
                    || finding.basis == Basis::Open)
        };
        match earlier.iter().copied().find(|&at| {
            covers(&kept[at])
                && (kept[at].basis <= finding.basis || kept[at].callers == finding.callers)
        }) {
            Some(at) if finding.severity > kept[at].severity => {
                kept[at]
                    .severity(finding.severity)
                    .label(finding.primary.span, "this call makes it certain");
            }
            Some(_) => {}
            None if finding.basis > Basis::Inputs
                && finding.callers.is_empty()
                && surest[&(finding.rule, finding.cause)] < finding.basis => {}
            None => {
                earlier.push(kept.len());
                kept.push(finding);
            }
        }
    }
    kept
}

pub(super) fn sort(sources: &Sources, findings: &mut Vec<Diagnostic>) {
    let key = |it: &Diagnostic| {
        (
            &sources.file(it.primary.span.file).path,
            it.primary.span.start(),
            it.rule,
            it.message.clone(),
        )
    };
    findings.sort_by_cached_key(key);
    findings.dedup_by(|a, b| key(a) == key(b));
}
