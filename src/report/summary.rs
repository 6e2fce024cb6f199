//! What is said about all findings together.

use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::io::{self, Write};

use crate::diag::Reason;
use crate::diag::wording::count;
use crate::diag::{Safety, Severity};
use crate::engine::Report;

pub(super) fn closing_line(report: &Report) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Notice]
        .map(|severity| (report.count(severity), severity.name()));
    let found: Vec<_> = counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, name)| count(*number, name))
        .collect();
    let found = if found.is_empty() { "no findings".to_owned() } else { found.join(", ") };
    let safe = report.fixable(Safety::Safe);
    let sentences = [
        (report.excluded, "excluded"),
        (report.without_rules, "had no rule selected"),
        (report.known, "in the baseline"),
        (report.stale, "in the baseline can be removed with --write-baseline"),
        (report.fixed, "fixed"),
        (safe, "can be fixed with --fix"),
        (report.fixable(Safety::Unsafe) - safe, "can be fixed with --fix --unsafe-fixes"),
    ];
    let checked = format!("Checked {}: {found}.", count(report.files, "file"));
    let sentences = sentences
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, fate)| format!("{number} {fate}."));
    let unchecked = (!report.unchecked.is_empty()).then(|| {
        format!("{} left unchecked; see --verbose.", count(report.unchecked.len(), "place"))
    });
    let remote = report.unchecked.iter().filter_map(|record| match &record.why {
        Reason::RemoteModule(name) => name.as_ref(),
        _ => None,
    });
    let remote = remote.collect::<BTreeSet<_>>().len();
    let unfetched = (remote > 0)
        .then(|| format!("{} not fetched; run `tfsift fetch`.", count(remote, "module")));
    std::iter::once(checked)
        .chain(sentences)
        .chain(unfetched)
        .chain(unchecked)
        .collect::<Vec<_>>()
        .join(" ")
}

/// A line for each rule that has findings, the busiest first.
pub fn statistics(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut by_rule = BTreeMap::<_, (usize, usize)>::new();
    for finding in &report.findings {
        let (all, fixable) = by_rule.entry(&finding.rule).or_default();
        *all += 1;
        *fixable += usize::from(report.applicable(finding, Safety::Unsafe).is_some());
    }
    let mut rows: Vec<_> = by_rule.into_iter().collect();
    rows.sort_by_key(|(_, (all, _))| std::cmp::Reverse(*all));
    let width = rows.first().map_or(0, |(_, (all, _))| all.to_string().len());
    for (rule, (all, fixable)) in rows {
        let fixes = if fixable > 0 { format!(" ({fixable} with a fix)") } else { String::new() };
        writeln!(out, "{all:width$}  {rule}{fixes}")?;
    }
    writeln!(out, "{}", closing_line(report))
}
