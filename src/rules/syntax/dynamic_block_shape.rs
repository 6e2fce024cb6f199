use crate::diag::{Doubt, Edit, Fix, Remedy};
use crate::language::{BlockType, Place};
use crate::model::BlockScope;
use crate::rules::Ctx;

rule!("dynamic-block-shape", Correctness, Error, [Block(check)]);

const WHERE_ALLOWED: &str = "it only generates a provider's blocks, inside a resource, data source, provider or provisioner";

fn check(cx: &Ctx, scope: BlockScope) {
    let block = scope.block;
    match (scope.place(), scope.outer.last().map(|outer| outer.block_type)) {
        (Place::Dynamic, Some(outer)) => check_dynamic(cx, scope, outer),
        (Place::Nested, _) if block.kind() != "_" => check_plain(cx, scope),
        (Place::Foreign, Some(outer))
            if block.kind() == "dynamic" && outer.place != Place::Foreign =>
        {
            cx.report(block.header(), "`dynamic` is not allowed here").help(WHERE_ALLOWED);
        }
        _ => {}
    }
}

fn check_dynamic(cx: &Ctx, BlockScope { block, block_type, .. }: BlockScope, outer: &BlockType) {
    let [label] = &*block.labels else {
        cx.report(block.header(), "`dynamic` takes one label, the type of block to generate");
        return;
    };
    let kind = &label.name;
    if outer.block(kind).is_some() {
        cx.report(block.header(), format!("a `{kind}` block cannot be generated"))
            .help("Terraform reads it before evaluating anything, so write it out");
        return;
    }
    if block.value("for_each").is_none() {
        cx.report(block.header(), format!("`dynamic \"{kind}\"` has no `for_each`"))
            .about("for_each")
            .help("add the collection to repeat over, or write a plain block");
    }
    if let Some(iterator) = block.value("iterator").filter(|it| it.as_name().is_none()) {
        let remedy = iterator.as_text().map(|name| {
            let fix = Fix::risky("remove the quotes", [Edit::replace(iterator.span, name)]);
            Remedy::new(format!("remove the quotes: `iterator = {name}`"), fix)
        });
        cx.report(iterator.span, "`iterator` takes a bare name").remedy(remedy);
    }
    let arguments = block
        .body
        .attributes
        .iter()
        .filter(|it| block_type.argument(it.name()).is_none())
        .map(|it| &it.key);
    let stray = arguments
        .chain(
            block
                .body
                .blocks
                .iter()
                .filter(|it| block_type.block(it.kind()).is_none())
                .map(|it| &it.kind),
        )
        .next();
    match (block.nested("content").count(), stray) {
        (1, None) => {}
        (0, _) => {
            let mut finding =
                cx.report(block.header(), format!("`dynamic \"{kind}\"` has no `content` block"));
            finding.help(format!("put what each `{kind}` block holds inside `content {{ ... }}`"));
            finding.label(stray.map(|stray| stray.span), "this belongs inside `content`");
        }
        (1, Some(stray)) => drop(
            cx.report(stray.span, format!("`{}` stands beside `content`", stray.name))
                .help("move it inside `content`"),
        ),
        _ => drop(cx.report(
            block.header(),
            format!("`dynamic \"{kind}\"` has more than one `content` block"),
        )),
    }
}

fn check_plain(cx: &Ctx, scope: BlockScope) {
    let Some(for_each) = scope.block.attribute("for_each") else { return };
    let kind = scope.block.kind();
    let reads_each = scope
        .block
        .body
        .attributes
        .iter()
        .flat_map(|it| it.value.free_names())
        .any(|it| it.as_name() == Some("each"));

    let is_certain = (reads_each && scope.decl.value("for_each").is_none())
        || scope.block.nested("content").next().is_some();
    let help = match kind {
        "content" => "move `for_each` up, into the `dynamic` block".to_owned(),
        _ => format!(
            "write `dynamic \"{kind}\" {{ for_each = {} ... content {{ ... }} }}`, and read `{kind}.key` and `{kind}.value`",
            cx.snippet(&for_each.value)
        ),
    };
    let is_generated = scope.dynamics().next().is_some();
    cx.report(for_each.key.span, format!("`for_each` does not repeat a plain `{kind}` block"))
        .explains(for_each.key.span)
        .doubt_if(!is_certain, Doubt::ProviderMayTakeIt)
        .doubt_if(is_generated, Doubt::MayNotBeGenerated)
        .help(help);
}
