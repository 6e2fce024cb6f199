use rustc_hash::FxHashMap;

use crate::diag::Doubt;
use crate::diag::wording::{did_you_mean, related};
use crate::inputs::{Subject, TestRun};
use crate::language::DeclKind;
use crate::model::{Address, Configuration, Decl, Endpoint, ModuleId, Named};
use crate::rules::Ctx;
use crate::syntax::{Block, Body, Expr};

rule!("invalid-test", Correctness, Error, [Module(check_files), TestRun(check_run)]);

const OVERRIDES: [(&str, DeclKind); 3] = [
    ("override_resource", DeclKind::Resource),
    ("override_data", DeclKind::Data),
    ("override_module", DeclKind::Module),
];

fn check_files(cx: &Ctx) {
    for file in cx.inputs.tests.owned_by(cx.id) {
        check_repeats(cx, &file.document.body, file.doubt);
        for (run, subject) in &file.runs {
            if let Some(source) = run
                .nested("module")
                .find_map(|it| it.value("source"))
                .filter(|_| *subject == Subject::Missing)
            {
                cx.report(
                    source.span,
                    format!("the module directory `{}` does not exist", cx.key(source)),
                )
                .doubt(file.doubt)
                .help("the path starts at the module under test, and not at the test file");
            }
        }
    }
}

fn check_repeats(cx: &Ctx, body: &Body, doubt: Option<Doubt>) {
    let mut seen = FxHashMap::default();
    for block in &body.blocks {
        let kind = block
            .kind()
            .strip_prefix("mock_")
            .filter(|rest| *rest == "provider")
            .unwrap_or(block.kind());
        let (alias, target) =
            (block.value("alias").and_then(Expr::as_text), block.value("target").map(Expr::form));
        let is_named = (block.label(0).is_some() && kind != "module") || target.is_some();
        if let Some(first) = is_named
            .then(|| seen.insert((kind, block.label(0), alias, target), block.header()))
            .flatten()
        {
            cx.report(block.header(), format!("an earlier `{kind}` block is for the same name"))
                .doubt(doubt.or(cx.doubt_of_opentofu()))
                .label(first, "first here")
                .help("rename or remove one of them");
        }
        if matches!(block.kind(), "run" | "mock_provider") {
            check_repeats(cx, &block.body, doubt);
        }
    }
}

fn check_run(cx: &Ctx, run: TestRun) {
    for reference in run.variables().flat_map(|given| given.value.free_references()) {
        match reference.leading_names()[..] {
            ["run", ..] => check_earlier_run(cx, run, reference),
            ["var", ..] => {}
            _ => {
                _ = cx
                    .report(
                        reference.span,
                        "the `variables` of a test can read only other variables and earlier runs",
                    )
                    .help("make it an output of an earlier run, and read `run.NAME.OUTPUT`");
            }
        }
    }
    for reference in run.assertions().flat_map(|it| it.value.free_references()) {
        let words = reference.leading_names();
        match (&words[..], Named::of_words(&words)) {
            (["run", ..], _) => check_earlier_run(cx, run, reference),
            (["var", name, ..], _) if run.provides(name) => {}
            (["output", name, ..], _) => {
                check_declared(cx, cx.id, Address::new(DeclKind::Output, name), reference);
            }
            (["check", ..], _)
            | (_, Some((Named::Builtin("path" | "terraform" | "tofu", _), _))) => {}
            (_, Some((Named::Decl(address), _))) => check_declared(cx, cx.id, address, reference),
            _ => {
                _ = cx.report(
                    reference.span,
                    format!("`{}` is not defined in a test", cx.code(reference)),
                );
            }
        }
    }
    let passed = run.block.value("providers").and_then(Expr::as_object).into_iter().flatten();
    for (written, wanted) in
        passed.filter_map(|item| Some((&item.value, Configuration::of(&item.value)?)))
    {
        let is_it = |block: &Block| {
            block.label(0) == Some(wanted.local_name)
                && block.value("alias").and_then(Expr::as_text).unwrap_or_default() == wanted.alias
        };
        if !run.blocks("provider").chain(run.blocks("mock_provider")).any(is_it)
            && run.file.document.errors.is_empty()
        {
            cx.report(written.span, format!("this file has no provider configuration `{wanted}`"))
                .help("add a `provider` or a `mock_provider` block for it");
        }
    }
    for (kind, wanted) in OVERRIDES {
        for target in run.blocks(kind).filter_map(|block: &Block| block.value("target")) {
            if !Endpoint::of(target).is_ok_and(|target| target.kind() == wanted) {
                cx.report(
                    target.span,
                    format!("the target of `{kind}` must be the address of a {}", wanted.noun()),
                );
            }
        }
    }
}

fn check_earlier_run(cx: &Ctx, run: TestRun, reference: &Expr) {
    let words = reference.leading_names();
    let Some(&name) = words.get(1) else { return };
    // What the file sets for all runs is worked out only for one that uses it.
    let is_shared = !run.block.span.contains(reference.span);
    let earlier =
        || run.file.runs.iter().take_while(|(other, _)| is_shared || other.span != run.block.span);
    match (earlier().find(|(other, _)| other.label(0) == Some(name)), words.get(2)) {
        (None, _) if run.file.document.errors.is_empty() => {
            cx.report(reference.span, format!("no run `{name}` comes before this")).maybe_help(
                related(name, earlier().filter_map(|(other, _)| other.label(0))).map(did_you_mean),
            );
        }
        (Some((_, Subject::Module(id))), Some(output)) => {
            check_declared(cx, *id, Address::new(DeclKind::Output, output), reference);
        }
        _ => {}
    }
}

pub(super) fn check_declared(cx: &Ctx, id: ModuleId, address: Address, reference: &Expr) {
    let module = cx.project.module(id);
    if module.find(address).is_none() {
        let names = module
            .all(address.kind)
            .filter(|it| it.address.type_name == address.type_name)
            .map(Decl::name);
        cx.report(reference.span, format!("`{address}` is not declared in {}", cx.module_name(id)))
            .doubt(cx.doubts_of_absence(id, address))
            .maybe_help(related(address.name, names).map(did_you_mean));
    }
}
