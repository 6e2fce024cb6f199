use crate::diag::Doubt;
use crate::eval::{Fault, FaultKind, Sighting, SightingKind};
use crate::rules::{Ctx, Reporter};
use crate::source::{Span, kind};
use crate::syntax::{ExprKind, Part, Problem, SyntaxError};

rule!("unescaped-shell-in-template", Correctness, Error, [Fault(check), Sighting(check_doubled)]);

const RENDERED: &str = "the file is read as a template here, comments included";

fn check(cx: &Reporter, fault: &Fault) {
    let (span, message, help) = match &fault.kind {
        FaultKind::TemplateVariable(read) => {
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
    finding
        .about("shell")
        .caused_by(span)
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
fn is_expansion(cx: &Reporter, span: Span) -> bool {
    let inside = cx
        .opener(span)
        .and_then(|at| cx.written(span.with_range(at..at)).after().strip_prefix("${"));
    inside.is_some_and(|inside| {
        inside.skip_while(is_name_part).first_is(|next| "#%,/".contains(next))
    })
}

fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// `$$` is an escape only before a brace. A shell expands it to its process id.
fn check_doubled(cx: &Ctx, sighting: &Sighting) {
    let SightingKind::Template(template) = sighting.kind else { return };
    let script = cx.written(template.span).whole_file();
    let has_shebang =
        script.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("sh"));
    if !has_shebang && !kind::is_for_shell(cx.path_of(template.span)) {
        return;
    }
    let texts = match &template.kind {
        ExprKind::Template(parts) => parts
            .iter()
            .filter_map(|it| if let Part::Text(_, span) = it { Some(*span) } else { None })
            .collect(),
        _ => vec![template.span],
    };
    for signs in texts.into_iter().flat_map(|text| cx.written(text).matches("$$")) {
        let word = signs.after().take_while(is_name_part).span();
        // Only a variable that the script sets; otherwise it may be for make, compose or systemd.
        if let Some(name) = cx.copy(word)
            && !name.is_empty()
            && !signs.before().ends_with("\\")
            && super::is_set_for(script, name)
        {
            let place = signs.span().to(word);
            cx.report(
                place,
                format!("`$${name}` reaches the shell as it is, where `$$` is the process id"),
            )
            .about(name)
            .caused_by(place)
            .ignoring_callers()
            .doubt([Doubt::Accepted])
            .help(format!("write `${name}`; only `${{` needs doubling"))
            .fix(cx.rename(place, "$$", "$"));
        }
    }
}
