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
        let text = &cx.file(comment).text[comment.range()];
        let opener = comment.with_range(comment.start()..comment.start() + 2);
        if text.starts_with("//") {
            cx.report(opener, "this comment starts with `//`")
                .help("start it with `#`")
                .fix(Fix::safe("start it with `#`", [Edit::replace(opener, "#")]));
        } else if text.starts_with("/*")
            && text.contains('\n')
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
    let (file, indent) = (cx.file(comment), cx.indentation(comment));
    let (first, last) = (
        file.line_range(file.line_of(comment.start()))?,
        file.line_range(file.line_of(comment.end()))?,
    );
    if first.start + indent.len() < comment.start()
        || !file.text[comment.end()..last.end].trim().is_empty()
    {
        return None;
    }
    let inside = cx.copy(comment)?.strip_suffix("*/")?.get(2..)?.trim_matches('*').trim();
    let mut lines: Vec<_> = inside.lines().map(str::trim_end).collect();
    let is_starred = lines.iter().skip(1).all(|it| it.trim_start().starts_with('*'));
    let depth = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = lines.iter().skip(1).filter(|it| !it.is_empty()).map(depth).min().unwrap_or(0);
    for (at, line) in lines.iter_mut().enumerate() {
        *line = if at == 0 { line } else { line.get(margin..).unwrap_or_default() };
        *line = line
            .strip_prefix('*')
            .filter(|_| is_starred)
            .map_or(line, |it| it.strip_prefix(' ').unwrap_or(it));
    }
    let lines: Vec<_> =
        lines.iter().map(|line| format!("# {line}").trim_end().to_owned()).collect();
    Some(Fix::safe(
        "start each line with `#`",
        [Edit::replace(comment, lines.join(&format!("\n{indent}")))],
    ))
}
