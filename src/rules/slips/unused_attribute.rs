use rustc_hash::FxHashMap;

use crate::model::{DeclId, DeclKind};
use crate::rules::Ctx;
use crate::value::Constraint;

rule!("unused-attribute", Simplify, Notice, [Module(check)]);

fn check(cx: &Ctx) {
    let mut reads = FxHashMap::<DeclId, Vec<Option<&str>>>::default();
    for decl in cx.module.decls.iter().filter(|_| cx.module.is_fully_read()) {
        for read in cx.module.uses(decl.id).iter().filter(|it| it.target != decl.id) {
            reads.entry(read.target).or_default().push(read.member);
        }
    }
    for decl in cx.module.all(DeclKind::Variable) {
        let (Some(Constraint::Object(fields)), Some(reads)) =
            (cx.variable(decl).map(|it| &it.constraint), reads.get(&decl.id))
        else {
            continue;
        };
        // Whoever gets the whole object, or shares the file, may read any attribute.
        let is_shared = cx.is_shared(decl.span.file);
        if reads.contains(&None) || is_shared || cx.project.generated.words.contains(decl.name()) {
            continue;
        }
        // Required attributes often describe an object that comes whole from another module.
        for (name, field) in
            fields.iter().filter(|it| it.1.optional && !reads.contains(&Some(it.0.as_str())))
        {
            cx.report(
                field.span,
                format!("nothing reads `{}.{name}`, so setting it has no effect", decl.address),
            )
            .help("use it, or remove it from the type");
        }
    }
}
