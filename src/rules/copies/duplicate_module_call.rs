use rustc_hash::FxHashMap;

use crate::diag::Doubt;
use crate::language::DeclKind;
use crate::model::Decl;
use crate::rules::Ctx;

rule!("duplicate-module-call", Suspicious, Warning, [Module(check)]);

fn check(cx: &Ctx) {
    let mut groups = FxHashMap::default();
    for call in cx.module.all(DeclKind::Module).filter(|call| call.arguments().next().is_some()) {
        let Some(block) = call.block() else { continue };
        let mut arguments: Vec<_> = block
            .body
            .attributes
            .iter()
            .map(|argument| (argument.name(), argument.value.form()))
            .collect();
        arguments.sort_by_key(|(name, _)| *name);
        let alike: &mut Vec<_> = groups.entry(arguments).or_default();
        alike.push(call);
        let [first, _] = **alike else { continue };
        let callee = cx.project.exact_callee(cx.site(call)).map(|id| cx.project.module(id));
        let is_random = callee.is_some_and(|module| module.decls.iter().any(Decl::is_generator));
        cx.report(
            call.span,
            format!("`{}` has the same source and arguments as `{}`", call.address, first.address),
        )
        .doubt_if(is_random, Doubt::DifferAnyway)
        .doubt_if(cx.is_in_example(), Doubt::Illustration)
        .label(first.span, "the same call")
        .help("change what should set it apart, or remove it");
    }
}
