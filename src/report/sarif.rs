//! SARIF 2.1.0.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::Printer;
use super::text::write_json;
use crate::diag::{Diagnostic, Edit, Fix, Severity};
use crate::engine::{Aligner, Report};
use crate::rules::Rule;
use crate::source::{Span, paths};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Code scanning refuses a run with more.
const MAX_RESULTS: usize = 25_000;

pub(super) fn print(printer: &Printer, report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let names: BTreeSet<_> = report.findings.iter().map(|it| &it.rule).collect();
    let rules: Vec<_> = names.into_iter().filter_map(|name| report.rules.find(name)).collect();
    let mut aligner = Aligner::new(printer.sources());
    let mut findings: Vec<_> = report.findings.iter().zip(printer.fingerprints(report)).collect();
    let left_out = findings.len().saturating_sub(MAX_RESULTS);
    if left_out > 0 {
        findings.sort_by_key(|(finding, _)| Reverse(finding.severity));
        findings.truncate(MAX_RESULTS);
    }
    let results = findings.into_iter().map(|(finding, fingerprint)| {
        let mut result = result(printer, finding);
        result["ruleIndex"] = rules.iter().position(|it| it.name == finding.rule).into();
        result["partialFingerprints"] =
            json!({ "tfsift/v1": fingerprint, "primaryLocationLineHash": fingerprint });
        if let Some(it) = &finding.fix {
            result["fixes"] = json!([fix(printer, it, &aligner.edits(it))]);
        }
        result
    });

    let mut run = json!({
        "tool": { "driver": {
            "name": "tfsift",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.iter().copied().map(descriptor).collect::<Json>(),
        } },
        "invocations": [{
            "executionSuccessful": report.failures.is_empty(),
            "toolExecutionNotifications": notifications(printer, report, left_out),
        }],
        "columnKind": "unicodeCodePoints",
    });
    run["results"] = results.collect();
    let mut log = json!({ "$schema": SCHEMA, "version": "2.1.0" });
    log["runs"] = vec![run].into();
    write_json(&log, out)
}

fn notifications(printer: &Printer, report: &Report, left_out: usize) -> Json {
    let failures = report.failures.iter().map(|(path, reason)| {
        let text = format!("{}: {reason}", paths::relative(path, printer.base));
        json!({ "level": "error", "message": message(&text) })
    });
    let overflow = (left_out > 0).then(|| {
        let text = format!(
            "the {left_out} least severe findings are left out, as a run may have {MAX_RESULTS}"
        );
        json!({ "level": "warning", "message": message(&text) })
    });
    let unchecked = report.unchecked.iter().map(|record| {
        let mut location = json!({ "artifactLocation": uri(&paths::relative(record.at.path(printer.sources()), printer.base)) });
        if let Some(span) = record.at.span() { location["region"] = region(printer, span); }
        json!({
            "level": "note",
            "descriptor": { "id": record.why.kind() },
            "message": message(&printer.note(record)),
            "locations": [{ "physicalLocation": location }],
        })
    });
    failures.chain(overflow).chain(unchecked).collect()
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Notice { "note" } else { severity.name() }
}

/// Even plain text holds placeholders, as `{0}`, and links, as `[text](target)`.
fn escaped(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") { without_links(&text) } else { text }
}

fn without_links(text: &str) -> String {
    text.replace('[', "\\[").replace(']', "\\]")
}

fn message(text: &str) -> Json {
    json!({ "text": escaped(text) })
}

fn descriptor(rule: &Rule) -> Json {
    json!({
        "id": rule.name.as_str(),
        "shortDescription": { "text": rule.summary() },
        "fullDescription": { "text": rule.summary() },
        "help": { "text": rule.page, "markdown": rule.page },
        "defaultConfiguration": { "level": level(rule.severity) },
        "properties": { "tags": [rule.group.name()] },
    })
}

fn artifact(printer: &Printer, span: Span) -> Json {
    uri(&printer.path(span))
}

fn uri(path: &str) -> Json {
    json!({ "uri": utf8_percent_encode(path, ESCAPED).to_string() })
}

fn region(printer: &Printer, span: Span) -> Json {
    let (start, end) = (printer.start(span), printer.end(span));
    json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column })
}

fn result(printer: &Printer, finding: &Diagnostic) -> Json {
    let location = |span| json!({ "artifactLocation": artifact(printer, span), "region": region(printer, span) });
    let related = finding.related.iter().enumerate().map(|(at, label)| {
        json!({ "id": at + 1, "physicalLocation": location(label.span), "message": message(&label.message) })
    });
    let help = finding.help.as_ref().map(|it| format!("\n{it}")).unwrap_or_default();
    // Code scanning shows a related place only if the message links to it.
    let mut text = escaped(&format!("{}{help}", finding.message));
    for (at, label) in finding.related.iter().enumerate() {
        let _ = write!(
            text,
            "\n[{}]({}): {}",
            without_links(&printer.place(label.span)),
            at + 1,
            escaped(&label.message)
        );
    }
    json!({ "ruleId": finding.rule.as_str(),
        "level": level(finding.severity),
        "message": { "text": text },
        "locations": [{ "physicalLocation": location(finding.primary.span) }],
        "relatedLocations": related.collect::<Json>(),
    })
}

fn fix(printer: &Printer, fix: &Fix, edits: &[Edit]) -> Json {
    let replacement = |it: &Edit| json!({ "deletedRegion": region(printer, it.span), "insertedContent": { "text": it.text } });
    let changes = edits.chunk_by(|a, b| a.span.file == b.span.file).map(|edits| {
        json!({
            "artifactLocation": artifact(printer, edits[0].span),
            "replacements": edits.iter().map(replacement).collect::<Json>(),
        })
    });
    json!({
        "description": message(&fix.title),
        "artifactChanges": changes.collect::<Json>(),
        "properties": { "safety": fix.safety },
    })
}
