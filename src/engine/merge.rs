//! One mistake gives one finding, however many worlds, callers and rules come across it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Basis;
use crate::diag::{Diagnostic, Reason, Unchecked, Verdict};
use crate::model::Project;
use crate::rules::{Finding, Occasion};
use crate::source::{Sources, Span};

/// Leaves one finding for each mistake and environment, and a record for each that is too doubtful.
pub(super) fn merge(project: &Project, findings: Vec<Finding>) -> (Vec<Finding>, Vec<Unchecked>) {
    let (mut findings, doubted): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| finding.verdict().severity().is_some());
    let causes = findings.iter().flat_map(|finding| finding.cause.iter().chain(&finding.explains));
    let reported: FxHashSet<_> = causes.collect();
    let record = |finding: Finding| match finding.verdict() {
        Verdict::Unchecked(doubt)
            if finding.cause.is_none_or(|cause| !reported.contains(&cause)) =>
        {
            Some(Reason::Doubted { rule: finding.rule, doubt }.at(finding.primary.span))
        }
        _ => None,
    };
    let unchecked = doubted.into_iter().filter_map(record).collect();

    drop_disputed_fixes(project, &mut findings);
    findings.sort_by_cached_key(|finding| {
        (
            finding.occasion.callers.len(),
            Reverse(finding.verdict().severity()),
            finding.occasion.basis,
        )
    });
    (keep_most_general(drop_explained(findings)), unchecked)
}

/// The findings of each identity, sorted by place.
pub(super) fn group(sources: &Sources, findings: Vec<Finding>) -> Vec<Vec<Finding>> {
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    for finding in findings {
        groups
            .entry((finding.rule.clone(), finding.primary.span, finding.subject.clone()))
            .or_default()
            .push(finding);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_cached_key(|((rule, span, subject), _)| {
        (&sources.file(span.file).path, span.start(), rule.clone(), subject.clone(), span.end())
    });
    groups.into_iter().map(|(_, group)| group).collect()
}

/// Makes one finding of a group.
pub(super) fn unite(group: Vec<Finding>) -> Option<Diagnostic> {
    let milder_environments = milder_environments(&group);
    let mut findings = group.into_iter();
    let mut united = findings.next()?;
    findings.for_each(|other| united.unite(other));
    Some(Diagnostic { milder_environments, ..united.into_diagnostic()? })
}

/// The environments in which the finding of a group is less severe than in some other.
pub(super) fn milder_environments(group: &[Finding]) -> Vec<String> {
    let most = group.iter().filter_map(|finding| finding.verdict().severity()).max();
    let of = |is_severest: bool| {
        let alike =
            group.iter().filter(|finding| (finding.verdict().severity() == most) == is_severest);
        alike.filter_map(|finding| finding.occasion.environment.as_ref()).collect::<BTreeSet<_>>()
    };
    of(false).difference(&of(true)).map(|name| (*name).clone()).collect()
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
        if let Some(explainer) = explainer_of(&findings[at])
            && let Ok([explainer, failure]) = findings.get_disjoint_mut([explainer, at])
        {
            explainer.stand_in_for(failure);
        }
    }
    findings.retain(|it| explainer_of(it).is_none());
    findings
}

/// Of the findings for one failure, keeps those that need the fewest calls and inputs.
fn keep_most_general(findings: Vec<Finding>) -> Vec<Finding> {
    let mut surest = FxHashMap::<_, Basis>::default();
    for Finding { rule, cause, occasion, .. } in &findings {
        let basis = surest.entry((rule.clone(), *cause)).or_insert(occasion.basis);
        *basis = occasion.basis.min(*basis);
    }
    let mut kept: Vec<Finding> = Vec::new();
    let mut by_cause = FxHashMap::<_, Vec<usize>>::default();
    for finding in findings {
        if finding.cause.is_none() {
            kept.push(finding);
            continue;
        }
        let key = (finding.rule.clone(), finding.cause);
        let Occasion { basis, callers, environment, .. } = &finding.occasion;
        let is_outdone = *basis > Basis::Inputs
            && callers.is_empty()
            && environment.is_none()
            && surest[&key] < *basis;
        let earlier = by_cause.entry(key).or_default();
        if let Some(&at) = earlier.iter().find(|&&at| covers(&kept[at], &finding)) {
            if kept[at].stand_in_for(&finding) {
                kept[at].label(finding.primary.span, "this call makes it certain");
            }
        } else if !is_outdone {
            earlier.push(kept.len());
            kept.push(finding);
        }
    }
    kept
}

/// Whether `particular` says no more than `general`, which is for the same failure.
fn covers(general: &Finding, particular: &Finding) -> bool {
    let (ours, theirs) = (&general.occasion, &particular.occasion);
    let is_other_environment = ours.environment.is_some()
        && theirs.environment.is_some()
        && ours.environment != theirs.environment;
    !is_other_environment
        && theirs.callers.ends_with(&ours.callers)
        && (ours.basis == Basis::Open
            || theirs.basis == Basis::Open
            || general.primary.span == particular.primary.span)
        && (ours.basis <= theirs.basis || ours.callers == theirs.callers)
}

/// Puts findings in order of place. Projects that share a file may have the same ones.
pub(super) fn sort(sources: &Sources, findings: &mut Vec<Diagnostic>) {
    let key = |finding: &Diagnostic| {
        let span = finding.primary.span;
        (
            &sources.file(span.file).path,
            span.start(),
            finding.rule.clone(),
            finding.subject.clone(),
            span.end(),
        )
    };
    findings.sort_by_cached_key(key);
    findings.dedup_by(|a, b| key(a) == key(b));
}
