use crate::rules::{Reporter, Selector};
use crate::source::Span;
use crate::syntax::{Directive, Ident, Ignore};

rule!("invalid-ignore", Suspicious, Warning, [Ignore(check)]);

const FORM: &str = "write `tfsift:ignore RULE, RULE -- reason`, or `tfsift:ignore-file RULE`";

fn check(cx: &Reporter, ignore: &Ignore, _: &[Span]) {
    if ignore.directive == Directive::Unknown {
        let message = format!("`{}` means nothing to tfsift", cx.quote(ignore.keyword));
        cx.report(ignore.keyword, message).help(FORM);
        return;
    }
    if ignore.names.is_empty() {
        cx.report(ignore.keyword, "this names no rule, so it silences nothing").help(FORM);
    }
    // After the first unknown word, the rest is probably a reason that lacks its dashes.
    let refusal = |word: &Ident| cx.known_rules().check(&Selector::of(&word.name)).err();
    if let Some((name, error)) = ignore.names.iter().find_map(|word| Some((word, refusal(word)?))) {
        cx.report(name.span, format!("there is no rule or group `{}`", name.name))
            .help("`tfsift rules` lists them; a reason must follow `--`")
            .remedy(cx.respelling(name.span, &name.name, error.nearest()));
    }
}
