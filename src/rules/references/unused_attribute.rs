use crate::language::DeclKind;
use crate::rules::Ctx;
use crate::value::Constraint;

rule!("unused-attribute", Simplify, Notice, [Module(check)]);

fn check(cx: &Ctx) {
    for decl in cx.module.all(DeclKind::Variable) {
        let Some(Constraint::Object(fields)) = cx.variable(decl).map(|it| &it.constraint) else {
            continue;
        };
        let reads: Vec<_> = cx.module.uses_of(decl.id).map(|it| it.member).collect();
        // Whoever gets the whole object, or shares the file, may read any attribute.
        let is_shared = cx.is_shared(decl.span.file);
        if reads.is_empty() || reads.contains(&None) || is_shared {
            continue;
        }
        // Required attributes often describe an object that comes whole from another module.
        for (name, field) in fields
            .iter()
            .filter(|(name, field)| field.optional && !reads.contains(&Some(name.as_str())))
        {
            cx.report(
                field.span.unwrap_or(decl.span),
                format!("nothing reads `{}.{name}`, so setting it has no effect", decl.address),
            )
            .doubt(cx.doubt_of_use(decl))
            .help("use it, or remove it from the type");
        }
    }
}
