use crate::diag::Severity;
use crate::eval::{Fault, FaultKind, Sighting, SightingKind};
use crate::rules::Ctx;
use crate::source::Span;
use crate::syntax::{ExprKind, Part, Problem, SyntaxError};

rule!("unescaped-shell-in-template", Correctness, Error, [Fault(check), Sighting(check_doubled)]);

const RENDERED: &str = "the file is read as a template here, comments included";

fn check(cx: &Ctx, fault: &Fault) {
    let (span, message, help) = match &fault.kind {
        FaultKind::TemplateVariable(read) if super::is_shell_variable(cx, read) => {
            let name = cx.code(read);
            (
                read.span,
                format!("Terraform takes the script's `${{{name}}}` for a template variable"),
                format!("write `$${{{name}}}` or `${name}`"),
            )
        }
        FaultKind::TemplateSyntax(error) => {
            let escape = if error.problem == Problem::Directive { "%%{" } else { "$${" };
            (
                error.span,
                format!("the template does not parse: {}", error.problem),
                format!("if it is not meant for Terraform, write `{escape}`"),
            )
        }
        _ => return,
    };
    let mut finding = cx.report(span, message);
    finding.cause = Some(span);
    finding
        .label(fault.expr.as_call().map_or(fault.expr.span, |it| it.function.span), RENDERED)
        .help(help);
    // Any other mistake in a template is more likely Terraform's business.
    let is_shell = |it: &SyntaxError| {
        matches!(it.problem, Problem::Directive | Problem::Interpolation | Problem::Character(_))
            || is_expansion(cx, it.span)
    };
    if !matches!(&fault.kind, FaultKind::TemplateSyntax(error) if !is_shell(error)) {
        finding.fix(cx.escape(span));
    }
}

/// Whether `span` lies in a form of the shell's own, such as `${#list[@]}` or `${name%.*}`.
fn is_expansion(cx: &Ctx, span: Span) -> bool {
    let text = cx.opener(span).and_then(|at| cx.file(span).text[at..].strip_prefix("${"));
    let is_name_part = |it: char| it.is_ascii_alphanumeric() || it == '_';
    text.is_some_and(|it| it.trim_start_matches(is_name_part).starts_with(['#', '%', ',', '/']))
}

/// `$$` is an escape only before a brace. A shell expands it to its process id.
fn check_doubled(cx: &Ctx, sighting: &Sighting) {
    let SightingKind::Template(template) = sighting.kind else { return };
    let file = cx.project.sources().file(template.span.file);
    let first_line = file.text[file.content_start()..].lines().next().unwrap_or_default();
    let is_script = (first_line.starts_with("#!") && first_line.contains("sh"))
        || crate::source::kind::is_for_shell(&file.path);
    if !is_script {
        return;
    }
    let texts = match &template.kind {
        ExprKind::Template(parts) => parts
            .iter()
            .filter_map(|it| if let Part::Text(_, span) = it { Some(*span) } else { None })
            .collect(),
        _ => vec![template.span],
    };
    for span in texts {
        let text = cx.text(span);
        for (at, _) in text.match_indices("$$") {
            let name: String = text[at + 2..]
                .chars()
                .take_while(|it| it.is_ascii_alphanumeric() || *it == '_')
                .collect();
            // Only a variable that the script sets; otherwise it may be for make, compose or systemd.
            if !name.is_empty() && super::is_set_for(&file.text, &name) {
                let place =
                    Span::new(span.file, span.start() + at..span.start() + at + 2 + name.len());
                let mut finding = cx.report(
                    place,
                    format!("`$${name}` reaches the shell as it is, where `$$` is the process id"),
                );
                finding.cause = Some(place);
                finding
                    .ignoring_callers()
                    .severity(Severity::Warning)
                    .help(format!("write `${name}`; only `${{` needs doubling"))
                    .fix(cx.rename(place, "$$", "$"));
            }
        }
    }
}
