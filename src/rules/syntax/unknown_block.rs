use crate::diag::Safety;
use crate::language::BlockType;
use crate::rules::Ctx;

rule!("unknown-block", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    for block in cx.module.top_level_blocks().filter(|it| BlockType::top_level(it.kind()).is_none())
    {
        let kind = block.kind();
        let outer = BlockType::holder_of(kind)
            .map(|outer| format!("move it inside a `{}` block", outer.name));
        let meant =
            if outer.is_some() { None } else { BlockType::meant_by(kind).map(|meant| meant.name) };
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

        if help.is_some() || block.broken.is_none() {
            cx.report(block.kind.span, format!("`{kind}` is not a top-level block"))
                .doubt(cx.doubt_of_unknown(help.is_some()))
                .maybe_help(help)
                .fix(fix);
        }
    }
    for attribute in cx.module.files.iter().flat_map(|it| &it.document.body.attributes) {
        let name = attribute.name();
        let help = match BlockType::top_level(name) {
            Some(_) => format!("a block takes no `=`: write `{name} {{`"),
            None => "move it into a `locals` block, or into a `.tfvars` file".to_owned(),
        };
        cx.report(attribute.key.span, format!("the argument `{name}` stands outside any block"))
            .help(help);
    }
}
