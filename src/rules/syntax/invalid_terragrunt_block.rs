use crate::diag::Doubt;
use crate::diag::wording::{count, nearest};
use crate::language::terragrunt::{FORMER_ARGUMENTS, UNIT};
use crate::language::{BlockType, Others};
use crate::rules::Reporter;
use crate::syntax::{Block, Body, Ident};

rule!("invalid-terragrunt-block", Correctness, Error, [Project(check)]);

fn check(cx: &Reporter) {
    let files = cx.inputs.units.files.values().filter(|file| file.errors.is_empty());
    files
        .filter(|file| !cx.is_json_file(file))
        .for_each(|file| _ = check_body(cx, &file.body, &UNIT));
}

/// Returns the names that were meant.
fn check_body(cx: &Reporter, body: &Body, outer: &BlockType) -> Vec<&'static str> {
    let mut meant = Vec::new();
    if outer.others != Others::Nothing {
        return meant;
    }
    for key in
        body.attributes.iter().map(|it| &it.key).filter(|key| outer.argument(&key.name).is_none())
    {
        meant.extend(report_stray(cx, outer, key, "argument"));
    }
    for block in &body.blocks {
        let Some(own) = outer.block(block.kind()) else {
            meant.extend(report_stray(cx, outer, &block.kind, "block"));
            continue;
        };
        check_block(cx, block, own);
        if let Some(first) = body
            .blocks_of(own.name)
            .next()
            .filter(|first| own.is_single && first.span != block.span)
        {
            cx.report(
                block.header(),
                format!("terragrunt takes only one `{}` block in a file", own.name),
            )
            .label(first.header(), "first here")
            .help("merge the two");
        }
    }
    meant
}

fn check_block(cx: &Reporter, block: &Block, own: &BlockType) {
    let is_bare_include = own.name == "include" && block.labels.is_empty();
    if block.labels.len() != own.labels.len() && !is_bare_include {
        cx.report(
            block.header(),
            format!("a `{}` block takes {}", own.name, count(own.labels.len(), "label")),
        );
    }
    let meant = check_body(cx, &block.body, own);
    let required =
        own.arguments.iter().filter(|argument| argument.is_required).map(|argument| argument.name);
    for missing in required.filter(|name| block.attribute(name).is_none() && !meant.contains(name))
    {
        cx.report(block.header(), format!("this `{}` block has no `{missing}`", own.name))
            .about(missing)
            .help(format!("add `{missing} = ...`"));
    }
}

fn report_stray(
    cx: &Reporter,
    outer: &BlockType,
    Ident { name, span }: &Ident,
    noun: &str,
) -> Option<&'static str> {
    let known =
        outer.arguments.iter().map(|it| it.name).chain(outer.blocks.iter().map(|it| it.name));
    if let Some(same) = known.clone().find(|known| known == name) {
        let help = if noun == "block" {
            format!("write `{name} = {{`")
        } else {
            format!("remove the `=`: write `{name} {{`")
        };
        cx.report(*span, format!("`{name}` is no {noun} to terragrunt")).help(help);
        return Some(same);
    }
    let (meant, is_former) = (nearest(name, known), FORMER_ARGUMENTS.contains(&name.as_str()));
    let owner =
        if outer.name.is_empty() { "terragrunt".to_owned() } else { format!("`{}`", outer.name) };
    cx.report(*span, format!("{owner} has no {noun} `{name}`"))
        .doubt_if(meant.is_none() && BlockType::top_level(name).is_none(), Doubt::NewerRelease)
        .doubt_if(is_former, Doubt::NewerTerragrunt)
        .maybe_help(
            is_former
                .then(|| "since release 1.0, `exclude` and `errors` blocks do this".to_owned()),
        )
        .remedy(cx.respelling(*span, name, meant));
    meant
}
