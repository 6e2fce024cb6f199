use crate::diag::{Edit, Fix};
use crate::rules::Ctx;
use crate::source::Span;

rule!(
    "comment-syntax",
    Style,
    Notice,
    [Module(check)],
    options = Options,
    tflint = "terraform_comment_syntax"
);

#[derive(Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
struct Options {
    /// Whether a `/* */` comment over several lines is reported too.
    block_comments: bool,
}

fn check(cx: &Ctx) {
    for comment in cx.comments() {
        let text = cx.written(comment);
        let opener = comment.with_range(comment.start()..comment.start() + 2);
        if text.starts_with("//") {
            cx.report(opener, "this comment starts with `//`")
                .help("start it with `#`")
                .fix(Fix::safe("start it with `#`", [Edit::replace(opener, "#")]));
        } else if text.starts_with("/*")
            && text.line_breaks() > 0
            && cx.options::<Options>(comment).block_comments
        {
            cx.report(opener, "this `/* */` comment spans several lines")
                .help("start each line with `#`")
                .fix(line_comments(cx, comment));
        }
    }
}

/// Only for a comment that has its lines to itself, as `#` would swallow any code after it.
fn line_comments(cx: &Ctx, comment: Span) -> Option<Fix> {
    let (written, indent) = (cx.written(comment), cx.indentation(comment));
    if !written.starts_line() || !written.ends_line() {
        return None;
    }
    let inside = cx.copy(comment)?.strip_suffix("*/")?.get(2..)?.trim_matches('*').trim();
    let mut lines: Vec<_> = inside.lines().map(str::trim_end).collect();
    let is_starred = lines.iter().skip(1).all(|it| it.trim_start().starts_with('*'));
    let depth = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = lines.iter().skip(1).filter(|it| !it.is_empty()).map(depth).min().unwrap_or(0);
    for (at, line) in lines.iter_mut().enumerate() {
        *line = if at == 0 { line } else { line.get(margin..).unwrap_or_default() };
        if is_starred && let Some(rest) = line.strip_prefix('*') {
            *line = rest.strip_prefix(' ').unwrap_or(rest);
        }
    }
    let lines: Vec<_> =
        lines.iter().map(|line| format!("# {line}").trim_end().to_owned()).collect();
    Some(Fix::safe(
        "start each line with `#`",
        [Edit::replace(comment, lines.join(&format!("\n{indent}")))],
    ))
}
