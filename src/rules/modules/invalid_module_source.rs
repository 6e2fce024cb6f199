use crate::language::DeclKind;
use crate::model::ModuleSource;
use crate::rules::Ctx;
use crate::source::paths;

rule!("invalid-module-source", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    for call in cx.module.all(DeclKind::Module) {
        let Some((source, text)) = call.value("source").zip(cx.module.source_text(call)) else {
            continue;
        };
        if let Some(flaw) = ModuleSource::flaw(text) {
            let lead = if text.ends_with('.') { format!("{text}/") } else { format!("./{text}") };
            let is_module =
                cx.project.module_in(&paths::normalize(&cx.module.dir.join(text))).is_some();
            cx.report(
                source.span,
                format!("`{}` is not a module's source: {flaw}", cx.code(source)),
            )
            .maybe_help((is_module && !text.is_empty()).then(|| format!("write `\"{lead}\"`")));
        } else if cx.project.callee(cx.site(call)).is_none()
            && cx.project.is_recursive(cx.site(call))
        {
            cx.report(
                source.span,
                format!("`{}` leads back to the module that holds it", call.address),
            )
            .help("modules cannot recurse, whatever their `count`");
        }
    }
}
