//! One cause gives one finding.

use rustc_hash::FxHashMap;

use super::Report;
use crate::diag::wording::count;
use crate::diag::{Diagnostic, Edit, Label};

/// Fewer findings of one cause are each worth their own place.
const MIN_FINDINGS: usize = 3;

impl Report {
    /// Lets the first finding of each rule and root stand for the others, which become its labels.
    pub fn fold(&mut self) {
        let key = |finding: &Diagnostic| {
            Some((finding.rule.clone(), finding.severity, finding.root.clone()?))
        };
        let mut sizes = FxHashMap::<_, usize>::default();
        self.findings.iter().filter_map(key).for_each(|key| *sizes.entry(key).or_default() += 1);
        let (mut kept, mut firsts) = (Vec::<Diagnostic>::new(), FxHashMap::default());
        for finding in std::mem::take(&mut self.findings) {
            let first = key(&finding)
                .filter(|key| sizes[key] >= MIN_FINDINGS)
                .map(|key| *firsts.entry(key).or_insert(kept.len()));
            match first.and_then(|at| kept.get_mut(at)) {
                Some(first) => take_in(first, finding),
                None => kept.push(finding),
            }
        }
        for finding in kept.iter_mut().filter(|finding| finding.folded > 0) {
            finding.message = format!(
                "{}; the same cause shows in {}",
                finding.message,
                count(finding.folded, "more place")
            );
            // One fix may mend several of them.
            finding.fix.iter_mut().for_each(|fix| Edit::drop_repeats(&mut fix.edits));
        }
        self.findings = kept;
    }
}

fn take_in(first: &mut Diagnostic, other: Diagnostic) {
    first.folded += 1;
    first.related.push(Label { span: other.primary.span, message: other.message });
    for environment in other.environments {
        if !first.environments.contains(&environment) {
            first.environments.push(environment);
        }
    }
    if let Some((ours, theirs)) = first.fix.as_mut().zip(other.fix)
        && (&ours.title, ours.safety) == (&theirs.title, theirs.safety)
    {
        ours.edits.extend(theirs.edits);
    }
}
