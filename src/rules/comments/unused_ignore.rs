use crate::diag::Fix;
use crate::rules::Reporter;
use crate::source::Span;
use crate::syntax::Ignore;

rule!("unused-ignore", Simplify, Notice, [Ignore(check)]);

fn check(cx: &Reporter, ignore: &Ignore, unused: &[Span]) {
    for &name in unused {
        let is_alone = unused.len() == ignore.names.len();
        cx.report(name, format!("`{}` finds nothing here to silence", cx.quote(name)))
            .help(if is_alone { "remove the comment" } else { "remove it from the comment" })
            .fix(
                is_alone.then(|| {
                    Fix::risky("remove the comment", [cx.comment_removal(ignore.comment)])
                }),
            );
    }
}
