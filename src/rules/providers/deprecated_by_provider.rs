use crate::eval::Objection;
use crate::rules::{Ctx, Reporter};

rule!("deprecated-by-provider", Simplify, Notice, [Objection(check_member), Module(check_types)]);

const HELP: &str = "the provider's documentation names what replaces it";

fn check_member(cx: &Reporter, Objection { span, name, owner, .. }: &Objection) {
    cx.report(*span, format!("`{name}` of {owner} is deprecated")).help(HELP);
}

fn check_types(cx: &Ctx) {
    for decl in
        cx.module.decls.iter().filter(|decl| decl.kind().is_resource() && decl.is_readable())
    {
        if let Some(schema) =
            cx.project.schema(cx.id, cx.site(decl)).filter(|schema| schema.is_deprecated())
        {
            cx.report(decl.span, format!("{schema} is deprecated")).help(HELP);
        }
    }
}
