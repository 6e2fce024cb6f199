use crate::diag::{Doubt, Safety};
use crate::language::BlockType;
use crate::rules::Ctx;
use crate::syntax::Document;

rule!("unknown-block", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    cx.module.files.iter().for_each(|file| check_file(cx, file.document, None));
    cx.inputs.tests.owned_by(cx.id).for_each(|test| check_file(cx, test.document, test.doubt));
}

fn check_file(cx: &Ctx, document: &Document, doubt: Option<Doubt>) {
    let Some(file) = cx.file_type(document) else { return };
    for block in document.body.blocks.iter().filter(|it| file.block(it.kind()).is_none()) {
        let kind = block.kind();
        let outer =
            file.holder_of(kind).map(|outer| format!("move it inside a `{}` block", outer.name));
        let meant =
            if outer.is_some() { None } else { file.meant_by(kind).map(|meant| meant.name) };
        let mut fix = meant.and_then(|meant| cx.rename(block.kind.span, kind, meant));
        // Nothing ran before, and nothing else can have been meant.
        if let Some(fix) = &mut fix
            && kind == "local"
            && block.labels.is_empty()
        {
            fix.safety = Safety::Safe;
        }
        let help = outer.or_else(|| {
            meant.map(|meant| match meant {
                "locals" => "write `locals`; `local` is only the prefix for reading one".to_owned(),
                _ => format!("write `{meant}`"),
            })
        });

        let help = help.or_else(|| {
            BlockType::top_level(kind).map(|_| "only a module's own files can hold it".to_owned())
        });
        if help.is_some() || block.broken.is_none() {
            cx.report(block.kind.span, format!("`{kind}` is not a top-level block"))
                .doubt(cx.doubt_of_unknown(help.is_some()))
                .doubt(doubt)
                .maybe_help(help)
                .fix(fix);
        }
    }
    for attribute in &document.body.attributes {
        let name = attribute.name();
        let help = match file.block(name) {
            Some(_) => format!("a block takes no `=`: write `{name} {{`"),
            None if file.block("variables").is_some() => {
                "move it into a `variables` block".to_owned()
            }
            None => "move it into a `locals` block, or into a `.tfvars` file".to_owned(),
        };
        cx.report(attribute.key.span, format!("the argument `{name}` stands outside any block"))
            .doubt(doubt)
            .help(help);
    }
}
