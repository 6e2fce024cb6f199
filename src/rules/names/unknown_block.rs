use crate::diag::{Safety, Severity};
use crate::model::DeclKind;
use crate::rules::Ctx;

rule!("unknown-block", Correctness, Error, [Module(check)]);

/// Blocks that belong inside another, and which one.
const NESTED: [(&str, &str); 7] = [
    ("backend", "terraform"),
    ("cloud", "terraform"),
    ("required_providers", "terraform"),
    ("lifecycle", "resource"),
    ("provisioner", "resource"),
    ("dynamic", "resource"),
    ("validation", "variable"),
];

fn check(cx: &Ctx) {
    for block in cx.module.top_level_blocks().filter(|it| DeclKind::of_block(it.kind()).is_none()) {
        let kind = block.kind();
        let outer = NESTED
            .iter()
            .find(|it| it.0 == kind)
            .map(|it| format!("move it inside a `{}` block", it.1));
        let meant = DeclKind::meant_by(kind).filter(|_| outer.is_none());
        let mut fix = meant.and_then(|meant| cx.rename(block.kind.span, kind, meant));
        // Nothing ran before, and nothing else can have been meant.
        if let Some(fix) = fix.as_mut().filter(|_| kind == "local" && block.labels.is_empty()) {
            fix.safety = Safety::Safe;
        }
        let help = outer.or_else(|| {
            meant.map(|meant| match meant {
                "locals" => "write `locals`; `local` is only the prefix for reading one".to_owned(),
                _ => format!("write `{meant}`"),
            })
        });
        // Any other name may be one that a newer release has added.
        if help.is_some() || block.broken.is_none() {
            let is_certain = help.is_some() || cx.module.dialect.is_some();
            let severity = if is_certain { Severity::Error } else { Severity::Warning };
            cx.report(block.kind.span, format!("`{kind}` is not a top-level block"))
                .severity(severity)
                .maybe_help(help)
                .fix(fix);
        }
    }
    for attribute in cx.module.files.iter().flat_map(|it| &it.document.body.attributes) {
        let name = attribute.name();
        let help = match DeclKind::of_block(name) {
            Some(_) => format!("a block takes no `=`: write `{name} {{`"),
            None => "move it into a `locals` block, or into a `.tfvars` file".to_owned(),
        };
        cx.report(attribute.key.span, format!("the argument `{name}` stands outside any block"))
            .help(help);
    }
}
