//! SARIF 2.1.0.

use std::collections::BTreeSet;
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

pub(super) fn print(printer: &Printer, report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let names: BTreeSet<_> = report.findings.iter().map(|it| &it.rule).collect();
    let rules: Vec<_> = names.into_iter().filter_map(|name| report.rules.find(name)).collect();
    let mut aligner = Aligner::new(printer.sources());
    let findings = report.findings.iter().zip(printer.fingerprints(report));
    let results = findings.map(|(finding, fingerprint)| {
        let mut result = result(printer, finding);
        result["ruleIndex"] = rules.iter().position(|it| it.name == finding.rule).into();
        result["partialFingerprints"] = json!({ "tfsift/v1": fingerprint });
        if let Some(it) = &finding.fix {
            result["fixes"] = json!([fix(printer, it, &aligner.edits(it))]);
        }
        result
    });
    let failures = report.failures.iter().map(|(path, reason)| {
        let text = format!("{}: {reason}", paths::relative(path, printer.base));
        json!({ "level": "error", "message": message(&text) })
    });
    let mut run = json!({
        "tool": { "driver": {
            "name": "tfsift",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.iter().copied().map(descriptor).collect::<Json>(),
        } },
        "invocations": [{
            "executionSuccessful": report.failures.is_empty(),
            "toolExecutionNotifications": failures.collect::<Json>(),
        }],
        "columnKind": "unicodeCodePoints",
    });
    run["results"] = results.collect();
    let mut log = json!({ "$schema": SCHEMA, "version": "2.1.0" });
    log["runs"] = vec![run].into();
    write_json(&log, out)
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Notice { "note" } else { severity.name() }
}

/// Even plain text holds links, as `[text](target)`.
fn message(text: &str) -> Json {
    let is_link = text.contains("](");
    json!({ "text": if is_link { text.replace('[', "\\[").replace(']', "\\]") } else { text.to_owned() } })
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
    json!({ "uri": utf8_percent_encode(&printer.path(span), ESCAPED).to_string() })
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
    json!({
        "ruleId": finding.rule.as_str(),
        "level": level(finding.severity),
        "message": message(&format!("{}{help}", finding.message)),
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
