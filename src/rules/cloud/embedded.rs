//! Finds the documents in a block.

use crate::cloud::PolicyKind;
use crate::eval::{Instance, Reach};
use crate::language::DeclKind;
use crate::rules::Reporter;
use crate::source::Span;
use crate::value::{OriginKind, Value};

/// A string that a block hands to the cloud, or makes.
pub struct Embedded {
    pub value: Value,
    /// The argument that takes it, or the header of the block that makes it.
    pub name: Span,
    /// All that is read to make it.
    pub source: Span,
}

/// The argument `name`, if `instance` is a resource of that type.
pub fn argument<'a>(
    cx: &Reporter<'_, 'a>,
    instance: &Instance<'a>,
    type_name: &str,
    name: &str,
) -> Option<Embedded> {
    let address = cx.project.decl(instance.context.site?).address;
    let is_wanted = address.kind == DeclKind::Resource && address.type_name == type_name;
    let argument = is_wanted.then(|| instance.block.argument(name))??;
    Some(Embedded {
        value: argument.value(cx.program),
        name: argument.attribute.key.span,
        source: argument.attribute.value.span,
    })
}

pub fn policies<'a>(
    cx: &Reporter<'_, 'a>,
    Instance { context, block }: &Instance<'a>,
) -> Vec<(Embedded, PolicyKind)> {
    let Some(decl) = context.site.map(|site| cx.project.decl(site)) else { return Vec::new() };
    if let Some(value) = block.as_policy(cx.program, decl, Reach::Maybe) {
        return vec![(
            Embedded { value, name: decl.span, source: block.written.span },
            PolicyKind::Other,
        )];
    }
    let arguments =
        (decl.kind() == DeclKind::Resource).then(|| block.all_arguments()).into_iter().flatten();
    let policies = arguments.filter_map(|argument| {
        let (attribute, kind) = (
            argument.attribute,
            PolicyKind::of(decl.address.type_name, argument.attribute.name())?,
        );
        Some((
            Embedded {
                value: argument.value(cx.program),
                name: attribute.key.span,
                source: attribute.value.span,
            },
            kind,
        ))
    });
    policies.collect()
}

impl Embedded {
    /// Whether a data source elsewhere has made it, and has been checked for what holds of any policy.
    pub fn is_checked_elsewhere(&self) -> bool {
        self.value
            .origin()
            .is_some_and(|origin| origin.kind == OriginKind::Document && origin.span != self.source)
    }
}
