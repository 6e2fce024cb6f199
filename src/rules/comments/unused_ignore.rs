use crate::diag::{Edit, Fix};
use crate::rules::Reporter;
use crate::source::Span;
use crate::syntax::Ignore;

rule!("unused-ignore", Simplify, Notice, [Ignore(check)]);

fn check(cx: &Reporter, ignore: &Ignore, unused: &[Span]) {
    for &name in unused {
        let is_alone = unused.len() == ignore.names.len();
        cx.report(name, format!("`{}` finds nothing here to silence", cx.text(name)))
            .help(if is_alone { "remove the comment" } else { "remove it from the comment" })
            .fix(is_alone.then(|| removal(cx, ignore.comment)));
    }
}

fn removal(cx: &Reporter, comment: Span) -> Fix {
    let file = cx.file(comment);
    let line = file.line_of(comment.start());

    let range = if file.line_text(line).trim() == &file.text[comment.range()] {
        file.lines(line..line + 1)
    } else {
        file.text[..comment.start()].trim_end_matches([' ', '\t']).len()..comment.end()
    };
    Fix::risky("remove the comment", [Edit::delete(file.span(range))])
}
