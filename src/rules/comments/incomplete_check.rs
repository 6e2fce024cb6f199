use crate::diag::Reason;
use crate::rules::Reporter;
use crate::source::Span;

rule!("incomplete-check", Coverage, Warning, [Unchecked(check)]);

fn check(cx: &Reporter, place: Span, why: &Reason) {
    let help = match why {
        Reason::RemoteModule(Some(_)) => "run `tfsift fetch` first, or ignore this rule here",
        _ => "check it in another way, and then ignore this rule here",
    };
    cx.report(place, why.to_string()).about(why.kind()).help(help);
}
