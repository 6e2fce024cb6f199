use crate::language::DeclKind;
use crate::rules::Ctx;

rule!("untyped-variable", Hygiene, Warning, [Module(check)], tflint = "terraform_typed_variables");

fn check(cx: &Ctx) {
    for decl in cx.module.all(DeclKind::Variable).filter(|it| it.is_untyped()) {
        let default = cx.variable(decl).and_then(|it| it.default.as_ref());
        let ty = default.map(crate::value::Value::ty).filter(|it| it.is_primitive());
        cx.report(decl.span, format!("`{}` has no type", decl.address))
            .caused_by(decl.span)
            .help(format!("add `type = {}`", ty.map_or("...".to_owned(), ToString::to_string)));
    }
}
