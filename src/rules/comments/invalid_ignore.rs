use crate::rules::{Reporter, Selector};
use crate::source::Span;
use crate::syntax::{Directive, Ident, Ignore};

rule!("invalid-ignore", Suspicious, Warning, [Ignore(check)], options = Options);

#[derive(Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
struct Options {
    /// Whether every ignore comment must give a reason.
    require_reason: bool,
}

const FORM: &str = "write `tfsift:ignore RULE, RULE -- reason`, or `tfsift:ignore-file RULE`";

fn check(cx: &Reporter, ignore: &Ignore, _: &[Span]) {
    if ignore.directive == Directive::Unknown {
        let message = format!("`{}` means nothing to tfsift", cx.quote(ignore.keyword));
        cx.report(ignore.keyword, message).help(FORM);
        return;
    }
    if !ignore.has_reason && cx.options::<Options>(ignore.keyword).require_reason {
        cx.report(ignore.keyword, "this gives no reason, which the configuration requires")
            .about("reason")
            .help("add `-- REASON` after the rules");
    }
    if ignore.directive == Directive::Tflint {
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
