//! JUnit and Checkstyle.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Printer, printable};
use crate::diag::{Diagnostic, Severity};
use crate::engine::Report;

type Xml<'w> = Writer<&'w mut dyn Write>;

fn document(out: &mut dyn Write, root: impl FnOnce(&mut Xml) -> io::Result<()>) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    root(&mut xml)?;
    writeln!(xml.into_inner())
}

fn element<'w>(
    xml: &mut Xml<'w>,
    name: &str,
    attributes: &[(&str, &str)],
    content: impl FnOnce(&mut Xml<'w>) -> io::Result<()>,
) -> io::Result<()> {
    let values: Vec<_> = attributes.iter().map(|it| printable(it.1)).collect();
    let attributes = attributes.iter().map(|it| it.0).zip(values.iter().map(String::as_str));
    xml.create_element(name).with_attributes(attributes).write_inner_content(content).map(drop)
}

fn by_file(report: &Report) -> impl Iterator<Item = &[Diagnostic]> {
    report.findings.chunk_by(|a, b| a.primary.span.file == b.primary.span.file)
}

pub(super) fn print_junit(
    printer: &Printer,
    report: &Report,
    out: &mut dyn Write,
) -> io::Result<()> {
    let case = |xml: &mut Xml, finding: &Diagnostic| {
        let span = finding.primary.span;
        let (path, line) = (printer.path(span), printer.start(span).line.to_string());
        let name = format!("{} at {}", finding.rule, printer.place(span));
        let attributes = [("name", &*name), ("classname", &path), ("file", &path), ("line", &line)];
        element(xml, "testcase", &attributes, |xml| {
            element(
                xml,
                "failure",
                &[("message", &finding.message), ("type", finding.severity.name())],
                |xml| {
                    xml.write_event(Event::Text(BytesText::new(&printable(
                        &printer.description(finding),
                    ))))
                },
            )
        })
    };
    let suite = |xml: &mut Xml, name: &str, findings: &[Diagnostic]| {
        let (tests, failures) = (findings.len().max(1).to_string(), findings.len().to_string());
        element(
            xml,
            "testsuite",
            &[("name", name), ("tests", &tests), ("failures", &failures)],
            |xml| {
                // Some readers take a report without a test for a broken one.
                if findings.is_empty() {
                    element(
                        xml,
                        "testcase",
                        &[("name", "no findings"), ("classname", name)],
                        |_| Ok(()),
                    )?;
                }
                findings.iter().try_for_each(|finding| case(xml, finding))
            },
        )
    };
    let (tests, failures) =
        (report.findings.len().max(1).to_string(), report.findings.len().to_string());
    document(out, |xml| {
        element(
            xml,
            "testsuites",
            &[("name", "tfsift"), ("tests", &tests), ("failures", &failures)],
            |xml| {
                if report.findings.is_empty() {
                    suite(xml, "tfsift", &[])?;
                }
                by_file(report).try_for_each(|it| suite(xml, &printer.path(it[0].primary.span), it))
            },
        )
    })
}

pub(super) fn print_checkstyle(
    printer: &Printer,
    report: &Report,
    out: &mut dyn Write,
) -> io::Result<()> {
    let error = |xml: &mut Xml, finding: &Diagnostic| {
        let start = printer.start(finding.primary.span);
        let severity =
            if finding.severity == Severity::Notice { "info" } else { finding.severity.name() };
        let attributes = [
            ("line", &*start.line.to_string()),
            ("column", &start.column.to_string()),
            ("severity", severity),
            ("message", &printable(&finding.message)),
            ("source", &format!("tfsift.{}", finding.rule)),
        ];
        xml.create_element("error").with_attributes(attributes).write_empty().map(drop)
    };
    document(out, |xml| {
        element(xml, "checkstyle", &[("version", "4.3")], |xml| {
            by_file(report).try_for_each(|findings| {
                element(xml, "file", &[("name", &printer.path(findings[0].primary.span))], |xml| {
                    findings.iter().try_for_each(|finding| error(xml, finding))
                })
            })
        })
    })
}
