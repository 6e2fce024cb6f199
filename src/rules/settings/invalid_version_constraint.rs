use crate::language::{DeclKind, Grammar};
use crate::rules::Ctx;
use crate::syntax::Expr;

rule!("invalid-version-constraint", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    let written = |kind, name| cx.module.all(kind).filter_map(move |decl| decl.value(name));
    let general =
        written(DeclKind::Settings, "required_version").chain(written(DeclKind::Module, "version"));
    general.for_each(|constraint| check_one(cx, Grammar::General, constraint));
    let required = cx
        .module
        .provider_requirements()
        .map(|entry| entry.value.item("version").unwrap_or(&entry.value));
    required
        .chain(written(DeclKind::Provider, "version"))
        .for_each(|constraint| check_one(cx, Grammar::Provider, constraint));
}

fn check_one(cx: &Ctx, grammar: Grammar, constraint: &Expr) {
    let Some(flaw) = constraint.as_text().and_then(|text| grammar.flaw(text)) else { return };
    let help = match () {
        () if flaw.contains('/') => "that is a source: write `{ source = ..., version = ... }`",
        () if flaw.starts_with(['^', '~']) && !flaw.starts_with("~>") => {
            "write `~> 1.2` to admit later minor versions"
        }
        () if flaw.contains(['*', 'x']) => {
            "there are no wildcards: write `~> 1.2` for all from 1.2 to before 2.0"
        }
        () if flaw.matches(['<', '>']).count() > 1 => "put a comma between two conditions",
        () if flaw.trim_start_matches(['<', '>', '=', '~', ' ']).starts_with('v') => {
            "leave out the `v`"
        }
        () => {
            "write a version of up to three numbers, perhaps after `>=`, `<=`, `>`, `<`, `!=` or `~>`"
        }
    };
    cx.report(constraint.span, format!("`{}` is not a version constraint", cx.code(constraint)))
        .help(help);
}
