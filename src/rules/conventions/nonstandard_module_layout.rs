use crate::diag::wording::names;
use crate::language::DeclKind;
use crate::model::ModuleFile;
use crate::rules::Ctx;

rule!(
    "nonstandard-module-layout",
    Style,
    Notice,
    [Module(check)],
    tflint = "terraform_standard_module_structure"
);

const HOMES: [(DeclKind, &str); 2] =
    [(DeclKind::Variable, "variables"), (DeclKind::Output, "outputs")];

fn check(cx: &Ctx) {
    if cx.files().all(|file| cx.is_json(file.span())) {
        return;
    }
    let named = |stem: &str| {
        let is_named = |file: &&ModuleFile| file.path.file_stem().is_some_and(|name| name == stem);
        cx.module.files.iter().find(is_named).map(|file| file.document.file)
    };
    let mut missing: Vec<_> = named("main").is_none().then_some("main").into_iter().collect();
    for (kind, stem) in HOMES {
        let (home, mut decls) =
            (named(stem), cx.module.all(kind).filter(|it| it.is_readable()).peekable());
        // Where there are declarations, their findings already name the file.
        missing.extend((home.is_none() && decls.peek().is_none()).then_some(stem));
        for decl in decls.filter(|it| Some(it.span.file) != home && !cx.is_json(it.span)) {
            cx.report(
                decl.span,
                format!("the {} `{}` is not in {stem}.tf", kind.noun(), decl.name()),
            )
            .doubt(cx.completeness().doubt_of_names())
            .help(format!("move it to {stem}.tf"));
        }
    }
    if let Some(start) = cx.module_start()
        && !missing.is_empty()
    {
        let files = names(missing.iter().map(|stem| format!("{stem}.tf")));
        cx.report(start, format!("{} lacks {files}", cx.module_name(cx.id)))
            .about(cx.module_path(cx.id))
            .doubt(cx.completeness().doubt_of_names())
            .help("add each, even if it stays empty");
    }
}
