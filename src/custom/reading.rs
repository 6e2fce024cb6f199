//! Reads a file of rules, and refuses any slip in it.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use globset::Glob;

use super::PREFIX;
use super::definition::{Definition, Example, Reads, Target};
use crate::diag::Severity;
use crate::diag::wording::{choices, did_you_mean, related};
use crate::language::{DeclKind, Function};
use crate::source::{Name, SourceFile, Span};
use crate::syntax::{Attribute, Block, Body, Document, Expr, ExprKind, Ident};
use crate::value::is_identifier;

type Slip = (Span, String);

const ARGUMENTS: [&str; 6] =
    ["on", "when", "condition", "error_message", "description", "severity"];
const KINDS: [(&str, DeclKind); 8] = [
    ("resource", DeclKind::Resource),
    ("data", DeclKind::Data),
    ("ephemeral", DeclKind::Ephemeral),
    ("provider", DeclKind::Provider),
    ("module", DeclKind::Module),
    ("variable", DeclKind::Variable),
    ("output", DeclKind::Output),
    ("terraform", DeclKind::Settings),
];
const META: [&str; 4] = ["address", "name", "type", "file"];

fn known(noun: &str, name: &str, span: Span, all: &[&str]) -> Result<(), Slip> {
    if all.contains(&name) {
        return Ok(());
    }
    let help = match related(name, all.iter().copied()) {
        Some(meant) => format!("; {}", did_you_mean(meant)),
        None if (1..=8).contains(&all.len()) => format!("; there is {}", choices(all)),
        None => String::new(),
    };
    Err((span, format!("unknown {noun} `{name}`{help}")))
}

fn check_shape(body: &Body, arguments: &[&str], blocks: &[&str]) -> Result<(), Slip> {
    for (at, Attribute { key, .. }) in body.attributes.iter().enumerate() {
        known("argument", &key.name, key.span, arguments)?;
        if body.attributes[..at].iter().any(|earlier| earlier.name() == key.name) {
            return Err((key.span, format!("`{}` is set twice", key.name)));
        }
    }
    body.blocks.iter().try_for_each(|block| known("block", block.kind(), block.kind.span, blocks))
}

fn required<'b>(block: &'b Block, name: &str) -> Result<&'b Expr, Slip> {
    block
        .value(name)
        .ok_or_else(|| (block.header(), format!("this {} lacks `{name}`", block.kind())))
}

fn text(expr: &Expr) -> Result<&str, Slip> {
    expr.as_text()
        .ok_or_else(|| (expr.span, "this must be a plain string; write `$${` for `${`".to_owned()))
}

/// Each local may read those before it.
pub(super) fn locals(document: &Document) -> impl Iterator<Item = &Attribute> {
    document.body.blocks_of("locals").flat_map(|block| &block.body.attributes)
}

pub fn read(file: &SourceFile, document: &Document) -> Result<Vec<Definition>, Slip> {
    if let Some(error) = document.errors.first() {
        return Err((error.span, error.problem.to_string()));
    }
    check_shape(&document.body, &[], &["rule", "locals"])?;
    let mut names = Vec::new();
    for Attribute { key, value } in locals(document) {
        if names.contains(&key.name.as_str()) {
            return Err((key.span, format!("there is a local `{}` already", key.name)));
        }
        check_expression(value, &["local"], &names)?;
        names.push(&key.name);
    }
    let rules = document.body.blocks.iter().enumerate().filter(|(_, block)| block.kind() == "rule");
    rules.map(|(index, block)| definition(file, index, block, &names)).collect()
}

fn definition(
    file: &SourceFile,
    index: usize,
    block: &Block,
    locals: &[&str],
) -> Result<Definition, Slip> {
    let name = match &*block.labels {
        [label] if is_identifier(&label.name) && !label.name.contains("--") => {
            format!("{PREFIX}{}", label.name)
        }
        _ => {
            return Err((
                block.header(),
                "a rule has one name, of letters, digits, `-` and `_`".to_owned(),
            ));
        }
    };
    check_shape(&block.body, &ARGUMENTS, &["example"])?;
    let (on, condition) = (required(block, "on")?, required(block, "condition")?);
    let expressions: Vec<_> = [condition, required(block, "error_message")?]
        .into_iter()
        .chain(block.value("when"))
        .collect();
    for expr in &expressions {
        check_expression(expr, &["self", "meta", "local", "provider"], locals)?;
    }
    let entries = on.as_tuple().filter(|entries| !entries.is_empty());
    let entries =
        entries.ok_or((on.span, "`on` is a list such as `[\"resource.aws_s3_*\"]`".to_owned()))?;
    let severity = match block.value("severity") {
        None => Severity::Warning,
        Some(written) => {
            let all = [Severity::Error, Severity::Warning, Severity::Notice];
            known("severity", text(written)?, written.span, &all.map(Severity::name))?;
            all.into_iter()
                .find(|severity| Some(severity.name()) == written.as_text())
                .unwrap_or(Severity::Warning)
        }
    };
    let description =
        block.value("description").map(text).transpose()?.map(|text| text.trim().to_owned());
    let summary = description.as_deref().unwrap_or("A rule of this project.");
    let code = file.text[block.span.range()].replace("\r\n", "\n");
    Ok(Definition {
        page: format!(
            "# {name}\n\n{summary}\n\nIt is written in `{}`.\n\n```hcl\n{code}\n```\n",
            file.name()
        ),
        name: name.into(),
        severity,
        description,
        examples: block
            .nested("example")
            .map(|inner| example(file, inner))
            .collect::<Result<_, _>>()?,
        file: file.id,
        index,
        header: block.header(),
        targets: entries.iter().map(target).collect::<Result<_, _>>()?,
        reads: reads(&expressions),
        locals: OnceLock::new(),
    })
}

fn target(entry: &Expr) -> Result<Target, Slip> {
    let written = text(entry)?;
    let (word, pattern) = written.split_once('.').unwrap_or((written, "*"));
    known("kind of block", word, entry.span, &KINDS.map(|(word, _)| word))?;
    let kind = KINDS
        .iter()
        .find(|(other, _)| *other == word)
        .map_or(DeclKind::Resource, |(_, kind)| *kind);
    let pattern = Glob::new(pattern).map_err(|error| (entry.span, error.to_string()))?;
    Ok(Target { kind, pattern: pattern.compile_matcher() })
}

fn example(file: &SourceFile, block: &Block) -> Result<Example, Slip> {
    let outcome = block.label(0).unwrap_or_default();
    known("kind of example", outcome, block.header(), &["passes", "fails"])?;
    check_shape(&block.body, &["code"], &[])?;
    let code = text(required(block, "code")?)?.to_owned();
    Ok(Example { must_pass: outcome == "passes", code, line: file.line_of(block.span.start()) + 1 })
}

fn check_expression(expr: &Expr, roots: &[&str], locals: &[&str]) -> Result<(), Slip> {
    let free = expr.free_names();
    free.iter()
        .try_for_each(|name| known("name", name.as_name().unwrap_or_default(), name.span, roots))?;
    for part in expr.descendants() {
        match (
            part.as_attr().filter(|(base, _)| free.iter().any(|name| name.is(base))),
            part.as_call(),
        ) {
            (Some((base, Ident { name, span })), _) if base.as_name() == Some("local") => {
                known("local", name, *span, locals)?;
            }
            (Some((base, Ident { name, span })), _) if base.as_name() == Some("meta") => {
                known("attribute", name, *span, &META)?;
            }
            (_, Some(call)) => {
                let (name, span) = (call.name(), call.function.span);
                let Some(function) = Function::find(name) else {
                    return known(
                        "function",
                        name,
                        span,
                        &Function::all().map(|function| function.name).collect::<Vec<_>>(),
                    );
                };
                if function.reads_file()
                    || function.lists_files()
                    || matches!(name, "templatestring" | "fileexists")
                {
                    return Err((
                        span,
                        format!("a rule cannot call `{name}`, which may read files"),
                    ));
                }
                if !call.expands && !function.accepts(call.args.len()) {
                    return Err((span, format!("`{name}` does not take this many arguments")));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// What `expr` reads, and under which name.
pub(super) fn member(expr: &Expr) -> Option<(&Expr, &str)> {
    match &expr.kind {
        ExprKind::Attr(base, name) => Some((base, &name.name)),
        ExprKind::Index(base, key) => Some((base, key.as_text()?)),
        _ => None,
    }
}

/// The names that `expr` reads of `self`, in order. `None` if it uses all of it.
fn own_reads(expr: &Expr) -> Option<Vec<Name>> {
    let parts = expr.descendants();
    let uses = expr.free_names().into_iter().filter(|name| name.as_name() == Some("self"));
    uses.map(|own| {
        parts.iter().find_map(|part| Some(member(part).filter(|(base, _)| base.is(own))?.1.into()))
    })
    .collect()
}

/// The condition comes first.
fn reads(expressions: &[&Expr]) -> Reads {
    let parts = || expressions.iter().flat_map(|expr| expr.descendants());
    let names = |all: &mut dyn Iterator<Item = &Expr>| {
        all.filter_map(member).map(|(_, name)| Name::from(name)).collect::<BTreeSet<_>>()
    };
    let looped = |part: &'_ Expr| -> Option<Name> {
        let list = match &part.kind {
            ExprKind::For(all) => &all.head.collection,
            _ => part.args_of("length")?.first()?,
        };
        Some(member(list)?.1.into())
    };
    let own: Option<Vec<_>> = expressions.iter().map(|expr| own_reads(expr)).collect();
    let mut tested = own_reads(expressions[0]).unwrap_or_default();
    tested.sort();
    tested.dedup();
    Reads {
        names: names(&mut parts()),
        lists: parts().filter_map(looped).collect(),
        own: own.map(|all| all.into_iter().flatten().collect()),
        tested,
        provider: expressions
            .iter()
            .flat_map(|expr| expr.free_names())
            .any(|name| name.as_name() == Some("provider")),
    }
}
