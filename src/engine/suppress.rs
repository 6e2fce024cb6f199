//! Drops the findings that comments silence, and tells which comments silence nothing.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diag::{Diagnostic, Edit, Fix};
use crate::rules::{Finding, Rule, RuleSet, Selector};
use crate::source::{FileId, Sources, Span};
use crate::syntax::{Directive, Ignore, ignores, layout};

pub(super) struct Suppressor<'s> {
    sources: &'s Sources,
    rules: &'s RuleSet,
    ignores: FxHashMap<FileId, Vec<Ignore>>,
    /// The names in comments that have silenced something.
    used: FxHashSet<Span>,
}

impl<'s> Suppressor<'s> {
    /// Reads the comments of `files`, and of those that `findings` are in.
    pub fn new(
        sources: &'s Sources,
        rules: &'s RuleSet,
        files: &FxHashSet<FileId>,
        findings: &[Finding],
    ) -> Self {
        let mut files = files.clone();
        let spans = findings.iter().flat_map(|it| it.spans().chain(it.cause));
        files.extend(spans.map(|it| it.file));
        let read =
            |id: &FileId| Some((*id, ignores(sources.file(*id)))).filter(|it| !it.1.is_empty());
        Self {
            sources,
            rules,
            ignores: files.par_iter().filter_map(read).collect(),
            used: FxHashSet::default(),
        }
    }

    /// A comment counts where the finding is shown, where the failure behind it is written, and at
    /// the line of a script or variable file that has a part in it.
    pub fn silences(&mut self, finding: &Finding) -> bool {
        let Some(rule) = self.rules.find(&finding.rule).filter(|_| !self.ignores.is_empty()) else {
            return false;
        };
        let inputs = finding.related.iter().map(|it| it.span);
        let inputs = inputs.filter(|it| !self.sources.file(it.file).kind.is_configuration());
        let places = [finding.primary.span].into_iter().chain(finding.cause).chain(inputs);
        let mut is_silenced = false;
        for place in places {
            let ignores = self.ignores.get(&place.file).into_iter().flatten();
            let covering =
                ignores.filter(|it| it.covers(self.sources.file(place.file), place.start()));
            for name in covering.flat_map(|it| &it.names) {
                if Selector::of(&name.name).matches(rule) {
                    self.used.insert(name.span);
                    is_silenced = true;
                }
            }
        }
        is_silenced
    }

    /// The comments in `files`, each with its names that have silenced nothing although
    /// all of their rules ran.
    pub fn review(
        &self,
        files: &FxHashSet<FileId>,
        has_run: impl Fn(FileId, &Rule) -> bool,
    ) -> Vec<(&Ignore, Vec<Span>)> {
        let ignores = self.ignores.iter().filter(|it| files.contains(it.0)).flat_map(|it| it.1);
        let with_unused = |ignore: &Ignore| {
            let is_judged = |selector: Selector| {
                let counts =
                    |rule: &&Rule| rule.group.is_default() || !matches!(selector, Selector::All);
                self.rules.check(&selector).is_ok()
                    && self
                        .rules
                        .select(&selector)
                        .filter(counts)
                        .all(|rule| has_run(ignore.comment.file, rule))
            };
            let names = ignore
                .names
                .iter()
                .filter(|_| !matches!(ignore.directive, Directive::Unknown | Directive::Tflint));
            let unused = names.filter(|it| !self.used.contains(&it.span));
            unused.filter(|it| is_judged(Selector::of(&it.name))).map(|it| it.span).collect()
        };
        ignores.map(|it| (it, with_unused(it))).collect()
    }
}

/// Adds a comment that silences `finding`, if its file is of a kind that has comments.
pub fn silencer(sources: &Sources, rules: &RuleSet, finding: &Diagnostic) -> Option<Fix> {
    let (file, offset) = (sources.file(finding.primary.span.file), finding.primary.span.start());
    if rules.find(&finding.rule)?.judges_comments() || file.is_json() {
        return None;
    }
    // It must not come to stand inside a heredoc, or between lines that are one command.
    let line = if file.is_hcl() {
        file.line_of(
            layout::lines(&file.text).iter().rfind(|it| it.range.start <= offset)?.range.start,
        )
    } else {
        let is_continued = |line: &usize| *line > 0 && file.line_text(line - 1).ends_with('\\');
        (0..=file.line_of(offset))
            .rev()
            .find(|it| !is_continued(it))
            .filter(|_| file.kind.is_source())?
    };
    // One of TFLint's comments reaches only the next line.
    let is_tflint = |line: usize| {
        let text = file.line_text(line).trim_start();
        text.starts_with(['#', '/']) && text.contains("tflint-ignore:")
    };
    let line = line.checked_sub(1).filter(|it| is_tflint(*it)).unwrap_or(line);
    let (start, indent) = (file.line_range(line)?.start, file.indentation(line));
    let comment = format!("{indent}# tfsift:ignore {}{}", finding.rule, file.line_ending(start));
    Some(Fix::safe(
        format!("ignore `{}` here", finding.rule),
        [Edit::replace(file.span(start..start), comment)],
    ))
}
