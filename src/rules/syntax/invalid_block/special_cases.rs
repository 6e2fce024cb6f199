//! What only one kind of block is held to.

use super::body::report_conflict;
use crate::diag::wording::choices;
use crate::language::{DeclKind, Place, features};
use crate::model::{BlockScope, Enclosing, ModuleSource};
use crate::rules::Ctx;
use crate::syntax::{Block, Expr};
use crate::value::is_identifier;

pub(super) fn check<'a>(cx: &Ctx<'_, 'a>, scope: BlockScope<'_, 'a>) {
    let block = scope.block;
    match scope.place() {
        Place::ModuleCall => check_version(cx, scope),
        Place::Provider => check_alias(cx, block),
        Place::Provisioner => check_provisioner(cx, scope),
        Place::Connection => check_host(cx, scope),
        Place::Check => check_scoped_data(cx, scope),
        Place::Variable => check_const(cx, scope),
        Place::Output => check_deprecated(cx, block),
        Place::Lifecycle => check_enabled(cx, scope),
        Place::Foreign if scope.outer.is_empty() && scope.decl.kind() == DeclKind::Settings => {
            check_experiments(cx, block);
        }
        _ => {}
    }
}

fn check_version<'a>(cx: &Ctx<'_, 'a>, BlockScope { decl, block, .. }: BlockScope<'_, 'a>) {
    let Some((source, version)) = block.attribute("source").zip(block.attribute("version")) else {
        return;
    };
    let is_set = cx.constant(&version.value).is_never_null();
    match cx.module.source_of(decl).filter(|_| is_set) {
        Some(ModuleSource::Local(_) | ModuleSource::Path(_)) => {
            report_conflict(cx, version, source, "a local `source`");
        }
        Some(ModuleSource::Remote(_)) => {
            report_conflict(cx, version, source, "a `source` that is no registry's");
        }
        _ => {}
    }
}

fn check_alias(cx: &Ctx, block: &Block) {
    let alias = block.value("alias").and_then(|alias| Some((alias.span, alias.as_text()?)));
    if let Some((span, name)) = alias.filter(|(_, name)| name.is_ascii() && !is_identifier(name)) {
        cx.report(span, format!("`{name}` is not a valid alias"))
            .help("start with a letter or `_`, and use only letters, digits, `_` and `-`");
    }
    if let Some(for_each) = block.attribute("for_each").filter(|_| block.value("alias").is_none()) {
        cx.report(for_each.key.span, "a provider's default configuration cannot have `for_each`")
            .help("give it an `alias`");
    }
}

fn check_provisioner(cx: &Ctx, BlockScope { decl, block, block_type, .. }: BlockScope) {
    let known = || block_type.variants.iter().map(|variant| variant.name);
    if let Some(label) =
        block.labels.first().filter(|label| block_type.variant(Some(&label.name)).is_none())
    {
        cx.report(label.span, format!("there is no provisioner `{}`", label.name))
            .doubt(cx.project.doubt_of_having(cx.id, features::BUILT_IN_PROVISIONERS))
            .doubt(cx.doubt_of_unknown(cx.respelling(label.span, &label.name, known()).is_some()))
            .help(format!("use {}", choices(known())))
            .remedy(cx.respelling(label.span, &label.name, known()));
    }
    if decl.kind() == DeclKind::Removed
        && block.value("when").and_then(Expr::as_keyword).is_none_or(|when| when == "create")
    {
        cx.report(block.header(), "a `removed` block runs provisioners only at destroy")
            .help("add `when = destroy`");
    }
}

/// A provisioner's own connection adds to that of its resource.
fn check_host(cx: &Ctx, BlockScope { decl, block, outer, .. }: BlockScope) {
    let Some(resource) = decl.block().filter(|it| it.nested("provisioner").next().is_some()) else {
        return;
    };
    let is_added = outer.len() > 1 && resource.nested("connection").next().is_some();
    let is_misspelt = block
        .body
        .attributes
        .iter()
        .any(|it| cx.respelling(it.key.span, it.name(), ["host"]).is_some());
    if block.value("host").is_none()
        && !is_added
        && !is_misspelt
        && decl.kind() == DeclKind::Resource
    {
        cx.report(block.header(), "this `connection` block has no `host`")
            .about("host")
            .help("add `host = ...`");
    }
}

fn check_scoped_data(cx: &Ctx, BlockScope { block, block_type, .. }: BlockScope) {
    for data in block.nested("data") {
        let names = data
            .body
            .attributes
            .iter()
            .map(|it| &it.key)
            .chain(data.body.blocks.iter().map(|it| &it.kind));
        for name in names.filter(|name| block_type.inner("data").reserved.contains(&&*name.name)) {
            cx.report(
                name.span,
                format!("a data source in a `check` block cannot have `{}`", name.name),
            )
            .help("move the data source out of the check");
        }
        super::header::check_labels(
            cx,
            Enclosing { block_type: block_type.inner("data"), block: data },
        );
    }
}

fn check_const(cx: &Ctx, BlockScope { decl, block, .. }: BlockScope) {
    if let Some(flag) =
        block.attribute("const").filter(|_| block.flag("const") == Some(true) && decl.is_secret())
    {
        cx.report(flag.key.span, "a `const` variable cannot be sensitive or ephemeral")
            .help("remove one of the two");
    }
}

fn check_deprecated(cx: &Ctx, block: &Block) {
    if let Some(deprecated) = block.attribute("deprecated").filter(|_| cx.is_root()) {
        cx.report(deprecated.key.span, "an output of a root module cannot be deprecated")
            .doubt(cx.doubt_of_root())
            .doubt(cx.doubt_of_opentofu())
            .help("remove `deprecated`");
    }
}

fn check_enabled(cx: &Ctx, BlockScope { decl, block, .. }: BlockScope) {
    let repetition = decl.repetition().and_then(|(by, _)| decl.block()?.attribute(by.argument()));
    if let Some((enabled, repetition)) = block.attribute("enabled").zip(repetition) {
        report_conflict(cx, enabled, repetition, &format!("`{}`", repetition.name()));
    }
}

fn check_experiments(cx: &Ctx, block: &Block) {
    if let Some(experiments) = block.attribute("experiments") {
        cx.report(
            experiments.key.span,
            format!("releases since {} refuse `experiments`", features::OPTIONAL_ATTRIBUTES),
        )
        .doubt(cx.project.doubt_of_having(cx.id, features::OPTIONAL_ATTRIBUTES))
        .help("remove it; `optional` attributes need it no longer");
    }
}
