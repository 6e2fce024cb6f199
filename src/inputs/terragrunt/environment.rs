//! A unit's `inputs`, which reach Terraform as `TF_VAR_` variables.

use std::path::Path;

use super::Unit;
use super::config::Config;
use crate::inputs::tfvars::VariableFile;
use crate::inputs::{Assignment, Channel, Content, Environment, Kind};
use crate::model::Project;
use crate::source::paths;
use crate::syntax::Expr;
use crate::value::Value;

/// `beside` are the variable files in the unit's directory that Terraform would load by itself.
pub(super) fn environment<'a>(
    project: &Project<'a>,
    unit: &Unit<'_, 'a>,
    beside: &[&Path],
) -> Option<(Environment<'a>, Vec<VariableFile<'a>>)> {
    let ((root, tie), config) = (unit.module?, &unit.config);
    // Terragrunt copies the unit's own files over the module, but for hidden ones.
    let is_in_place = *project.folder(root).dir == *paths::parent(unit.path);
    let is_unsure =
        !is_in_place && !beside.is_empty() && config.chain().any(Config::filters_copies);
    let copied = beside
        .iter()
        .filter(|path| !is_in_place && !is_unsure && !paths::file_name(path).starts_with('.'));
    let environment = Environment {
        is_open_ended: is_unsure || config.chain().any(Config::is_open_ended),
        may_be_overridden: is_unsure || config.chain().any(Config::passes_more),
        is_deployment: true,
        ..Environment::new(root, Kind::Unit, Some(unit.path.to_owned()), assignments(config), tie)
    };
    Some((environment, copied.filter_map(|path| VariableFile::read(project, path)).collect()))
}

/// The inputs of a unit. Those of an included file come first, and are replaced.
fn assignments<'a>(unit: &Config<'a>) -> Vec<Assignment<'a>> {
    let mut all: Vec<Assignment> = Vec::new();
    for config in unit.chain() {
        let Some((expr, inputs)) = &config.inputs else { continue };
        let objects: Vec<_> = expr
            .args_of("merge")
            .unwrap_or(std::slice::from_ref(*expr))
            .iter()
            .filter_map(Expr::as_object)
            .collect();
        let fields = inputs.fields().or(inputs.facts().map(|it| &it.fields));
        for (name, value) in fields.into_iter().flat_map(crate::value::Fields::iter) {
            let item = objects.iter().copied().flatten().rfind(|it| it.key.as_text() == Some(name));
            let is_merged = (unit.lacks_include || all.iter().any(|earlier| earlier.name == *name))
                && unit.merges_deeply()
                && !value.ty().is_primitive();
            let value = if is_merged { Value::some(value.ty().outline()) } else { value.clone() };
            all.retain(|it| it.name != *name);
            let spans = item
                .map_or((expr.span, value.origin().map_or(expr.span, |it| it.span)), |it| {
                    (it.key.span, it.value.span)
                });
            let channel =
                Channel::Terragrunt { is_inherited: item.is_none() || !std::ptr::eq(config, unit) };
            let content =
                Content::Value(value.clone().marked(inputs.marks()), item.map(|it| &it.value));
            all.extend((!value.is_null()).then(|| Assignment {
                content,
                ..Assignment::text(name, channel, spans, String::new())
            }));
        }
    }
    all
}
