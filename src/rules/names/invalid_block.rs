use crate::diag::wording::{did_you_mean, nearest};
use crate::diag::{Edit, Fix, Remedy, Severity};
use crate::model::{BlockScope, DeclKind, ModuleSource, Place, Role, Schema};
use crate::rules::Ctx;
use crate::syntax::{Block, ExprKind, Ident};
use crate::value::is_identifier;

rule!(
    "invalid-block",
    Correctness,
    Error,
    [Module(check_headers), Module(check_types), Block(check_body), Block(check_meta_arguments)]
);

const RESERVED_VARIABLES: [&str; 8] =
    ["source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals"];

const TYPE_WORDS: [&str; 10] =
    ["string", "number", "bool", "any", "list", "set", "map", "object", "tuple", "optional"];

fn check_headers(cx: &Ctx) {
    for block in cx.module.top_level_blocks().filter(|it| it.broken.is_none()) {
        let Some(kind) = DeclKind::of_block(block.kind()) else { continue };
        if block.labels.len() != kind.labels().len() {
            let form = kind.labels().iter().fold(block.kind().to_owned(), |form, it| {
                format!("{form} \"{}\"", it.to_uppercase())
            });
            let wanted = crate::diag::wording::count(kind.labels().len(), "label");
            cx.report(
                block.header(),
                format!("`{}` takes {wanted}, but has {}", block.kind(), block.labels.len()),
            )
            .help(format!("write `{form} {{`"));
        } else if let Some(label) = block
            .labels
            .iter()
            .find(|it| it.name.is_ascii() && !is_identifier(&it.name) && kind != DeclKind::Provider)
        {
            cx.report(label.span, format!("`{}` is not a valid name", label.name))
                .help("start with a letter or `_`, and use only letters, digits, `_` and `-`");
        } else if let Some(label) = block.labels.first().filter(|it| {
            kind == DeclKind::Variable && RESERVED_VARIABLES.contains(&it.name.as_str())
        }) {
            cx.report(label.span, format!("a variable cannot be called `{}`", label.name))
                .help("the name means something else in a `module` block; choose another");
        }
        for inner in block.body.blocks.iter().filter(|_| kind == DeclKind::Local) {
            report_block_as_argument(cx, &inner.kind);
        }
    }
}

fn check_types(cx: &Ctx) {
    for part in cx.module.all(DeclKind::Variable).filter_map(|it| cx.variable(it)?.bad_type) {
        let word =
            part.as_keyword().or(part.as_call().map(crate::syntax::Call::name)).unwrap_or_default();
        let meant = match word {
            "int" | "integer" | "float" => Some("number"),
            "boolean" => Some("bool"),
            _ => nearest(word, TYPE_WORDS),
        };
        let remedy = match word {
            _ if part.as_text().is_some() => {
                let ty = if matches!(word, "list" | "map") {
                    format!("{word}(any)")
                } else {
                    word.to_owned()
                };
                let fix = Fix::risky("remove the quotes", [Edit::replace(part.span, ty)]);
                Some(Remedy::new(format!("remove the quotes around `{word}`"), fix))
            }
            "list" | "set" | "map" => {
                Some(Remedy::advice(format!("name one element type, as in `{word}(string)`")))
            }
            _ => meant.map(|meant| {
                let name = part.as_call().map_or(part.span, |it| it.function.span);
                Remedy::new(did_you_mean(meant), cx.rename(name, word, meant))
            }),
        };
        cx.report(part.span, format!("`{}` is not a type", cx.code(part))).remedy(remedy);
    }
}

fn report_block_as_argument(cx: &Ctx, name: &Ident) {
    cx.report(name.span, format!("`{}` is an argument here, not a block", name.name))
        .help(format!("write `{} = {{`", name.name))
        .fix(Fix::risky("add the `=`", [Edit::after(name.span, " =")]));
}

fn check_body(cx: &Ctx, scope: BlockScope) {
    let block = scope.block;
    let Some(schema) = Schema::of(scope.place, block.kind(), scope.outer.is_empty()) else {
        return;
    };
    let mut misspelt = Vec::new();
    for key in block
        .body
        .attributes
        .iter()
        .map(|it| &it.key)
        .filter(|it| schema.arguments().all(|known| known != it.name))
    {
        if schema.blocks.contains(&key.name.as_str()) && scope.place != Place::ModuleCall {
            cx.report(key.span, format!("`{}` is a block here, not an argument", key.name))
                .help(format!("remove the `=`: write `{} {{`", key.name))
                .fix(block.value(&key.name).filter(|it| it.as_object().is_some()).map(|it| {
                    let between = key.span.with_range(key.span.end()..it.span.start());
                    Fix::risky("remove the `=`", [Edit::replace(between, " ")])
                }));
        } else if !schema.has_open_arguments {
            misspelt.extend(report_unknown(cx, block, key, "argument", schema.arguments()));
        }
    }
    let is_unknown = |it: &&Ident| {
        !schema.has_open_blocks
            && !schema.blocks.contains(&it.name.as_str())
            && it.name != "dynamic"
    };
    for kind in block.body.blocks.iter().map(|it| &it.kind).filter(is_unknown) {
        if schema.has_open_arguments || schema.arguments().any(|it| it == kind.name) {
            misspelt.push(&kind.name);
            report_block_as_argument(cx, kind);
        } else {
            report_unknown(cx, block, kind, "block", schema.blocks.iter().copied());
        }
    }
    for missing in
        schema.required.iter().filter(|it| block.attribute(it).is_none() && !misspelt.contains(it))
    {
        cx.report(block.header(), format!("this `{}` block has no `{missing}`", block.kind()))
            .help(format!("add `{missing} = ...`"));
    }
    let is_local = scope.decl.source().is_some_and(ModuleSource::is_local);
    let pinned_path =
        (scope.place == Place::ModuleCall && is_local).then_some(["source", "version"]);
    for [first, second] in schema.conflict.into_iter().chain(pinned_path) {
        if let Some((a, b)) = block.attribute(first).zip(block.attribute(second)) {
            let first = if first == "source" {
                "a local `source`".to_owned()
            } else {
                format!("`{first}`")
            };
            cx.report(b.key.span, format!("`{second}` cannot be used with {first}"))
                .label(a.key.span, "set here")
                .help("remove one of them");
        }
    }
}

/// Terraform reads these by their form, without evaluating them.
fn check_meta_arguments(cx: &Ctx, scope: BlockScope) {
    let block = scope.block;
    if let Some(list) = block.value("depends_on").filter(|it| {
        scope.place.role("depends_on") == Role::Address && !matches!(it.kind, ExprKind::Tuple(_))
    }) {
        cx.report(list.span, "`depends_on` must be a list that is written out").remedy(
            list.root().as_name().map(|_| {
                let fix =
                    cx.wrap(list.span, "[", "]").map(|it| Fix::risky("put it in brackets", it));
                Remedy::new(format!("write `[{}]`", cx.snippet(list)), fix)
            }),
        );
    }
    let choices = [("when", ["create", "destroy"]), ("on_failure", ["continue", "fail"])];
    for (name, [a, b]) in choices.into_iter().filter(|_| scope.place == Place::Provisioner) {
        if let Some(value) =
            block.value(name).filter(|it| it.as_keyword().is_none_or(|it| it != a && it != b))
        {
            cx.report(value.span, format!("`{name}` must be `{a}` or `{b}`"))
                .remedy(value.as_keyword().and_then(|it| cx.respelling(value.span, it, [a, b])));
        }
    }
    let mut lifecycles = block.nested("lifecycle").filter(|_| scope.place == Place::Resource);
    if let Some((first, second)) = lifecycles.next().zip(lifecycles.next()) {
        cx.report(second.header(), "a resource can have only one `lifecycle` block")
            .label(first.header(), "the first one")
            .help("move its arguments into the first");
    }
}

/// Returns the name that was meant. Without one, it may belong to a newer release.
fn report_unknown<'k>(
    cx: &Ctx,
    block: &Block,
    name: &Ident,
    noun: &str,
    known: impl Iterator<Item = &'k str>,
) -> Option<&'k str> {
    let meant = nearest(&name.name, known);
    cx.report(name.span, format!("`{}` has no {noun} `{}`", block.kind(), name.name))
        .severity(if meant.is_some() || cx.module.dialect.is_some() {
            Severity::Error
        } else {
            Severity::Warning
        })
        .remedy(cx.respelling(name.span, &name.name, meant));
    meant
}
