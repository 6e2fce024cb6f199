use crate::model::DeclKind;
use crate::rules::Ctx;
use crate::source::Span;

rule!("duplicate-declaration", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    // Files that are used one at a time may well repeat each other.
    let is_in_one_file = |first, again: Span| cx.module.decl(first).span.file == again.file;
    for &(first, again) in
        cx.module.duplicates.iter().filter(|it| {
            is_in_one_file(it.0, it.1) || !(cx.module.is_fragment || cx.may_be_snippets())
        })
    {
        let first = cx.module.decl(first);
        let help = match first.kind() {
            DeclKind::Provider => "give one of them an `alias` of its own, or remove it",
            _ => "rename or remove one of them",
        };
        cx.report(again, format!("`{}` is declared twice", first.address))
            .label(again, "declared again")
            .label(first.span, "first declared here")
            .help(help);
    }
}
