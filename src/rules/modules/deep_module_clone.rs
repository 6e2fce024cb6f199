use crate::diag::{Edit, Fix};
use crate::language::DeclKind;
use crate::model::{ModuleSource, Vcs};
use crate::rules::Ctx;

rule!(
    "deep-module-clone",
    Style,
    Notice,
    [Module(check)],
    tflint = "terraform_module_shallow_clone"
);

fn check(cx: &Ctx) {
    for call in cx.module.all(DeclKind::Module) {
        let (Some(source), Some(ModuleSource::Remote(checkout))) =
            (call.value("source"), call.source())
        else {
            continue;
        };
        // A shallow clone takes only the bare name of a branch or a tag.
        let is_path = |name: &str| name.starts_with("tags/") || name.starts_with("refs/");
        let is_commit =
            |name: &str| name.len() >= 7 && name.bytes().all(|it| it.is_ascii_hexdigit());
        if checkout.vcs != Some(Vcs::Git)
            || checkout.parameter("depth").is_some()
            || checkout.parameter("ref").is_none_or(|it| is_commit(it) || is_path(it))
        {
            continue;
        }
        let end = source.span.with_range(source.span.end() - 1..source.span.end());
        let fix = Fix::risky("add `depth=1`", [Edit::before(end, "&depth=1")]);
        cx.report(
            source.span,
            format!("`{}` clones the whole history for one revision", call.address),
        )
        .help("add `&depth=1`")
        .fix(cx.written(end).is("\"").then_some(fix));
    }
}
