use super::invalid_test::check_declared;
use crate::inputs::TestRun;
use crate::language::DeclKind;
use crate::model::{Address, Decl, Named};
use crate::rules::Ctx;

rule!("unmet-expected-failure", Correctness, Error, [TestRun(check)]);

fn check(cx: &Ctx, run: TestRun) {
    for entry in run.expected_failures() {
        if entry.as_text().is_some_and(|text| !text.contains('.')) {
            cx.report(entry.span, "this names nothing that could fail")
                .help("write a reference, as in `var.NAME`, `output.NAME` or `check.NAME`");
        }
        let words = entry.leading_names();
        let address = match (&words[..], Named::of_words(&words)) {
            (["output", name, ..], _) => Address::new(DeclKind::Output, name),
            (["check", name, ..], _) => Address::new(DeclKind::Check, name),
            (_, Some((Named::Decl(address), _))) if address.kind != DeclKind::Module => address,
            _ => continue,
        };
        check_declared(cx, cx.id, address, entry);
        if let Some(decl) =
            cx.module.find(address).filter(|decl| decl.is_readable() && !has_conditions(decl))
        {
            cx.report(
                entry.span,
                format!("`{address}` has no condition that could fail, so this run cannot pass"),
            )
            .label(decl.span, "this has no validation, precondition or postcondition")
            .help("name the object that holds the check");
        }
    }
}

fn has_conditions(decl: &Decl) -> bool {
    decl.block().is_some_and(|block| {
        block.body.all_attributes().any(|argument| argument.name() == "error_message")
    })
}
