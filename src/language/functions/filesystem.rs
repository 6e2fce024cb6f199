//! Paths, and the rows of the functions that the evaluator runs against the project's files.

use super::signature::Param::{Any, Bool, Str, StrSet};
use super::{Args, Body, FileOperation, Folded, Function, Rejection};
use crate::language::Since;
use crate::value::Value;

pub const FUNCTIONS: &[Function] = &[
    Function::infer("abspath", &[Str], Str, anchored),
    Function::fold("basename", &[Str], Str, basename),
    Function::fold("dirname", &[Str], Str, dirname),
    Function::new("file", &[Str], Str, Body::File(FileOperation::Read)),
    Function::new("fileexists", &[Str], Bool, Body::File(FileOperation::Exists)),
    Function::new("fileset", &[Str, Str], StrSet, Body::File(FileOperation::List)),
    Function::infer("pathexpand", &[Str], Str, pathexpand),
    Function::new("templatefile", &[Str, Any], Any, Body::File(FileOperation::TemplateFile))
        .shallow(),
    Function::new("templatestring", &[Str, Any], Str, Body::File(FileOperation::TemplateString))
        .shallow()
        .since(Since::terraform(1, 9).and_opentofu(1, 7)),
];

/// A path built on `path.module` names the same file however it is spelt.
fn anchored(args: &Args) -> Folded {
    Some(args[0].clone())
        .filter(|it| it.facts().is_some_and(|facts| facts.path.is_some()))
        .ok_or(Rejection::Unmodelled)
}

fn pathexpand(args: &Args) -> Folded {
    if args[0].as_str().is_some_and(|path| !path.starts_with('~')) {
        Ok(args[0].clone())
    } else {
        anchored(args)
    }
}

fn basename(args: &Args) -> Folded {
    let path = args.text(0)?;
    let fallback = if path.is_empty() { "." } else { "/" };
    Ok(Value::string(path.rsplit('/').find(|it| !it.is_empty()).unwrap_or(fallback)))
}

fn dirname(args: &Args) -> Folded {
    let path = args.text(0)?;
    let is_absolute = path.starts_with('/');
    let mut parts = Vec::new();
    for part in path.rsplit_once('/').map_or("", |it| it.0).split('/') {
        match (part, parts.last()) {
            ("" | ".", _) => {}
            ("..", None) if is_absolute => {}
            ("..", Some(&last)) if last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let lead = if is_absolute {
        "/"
    } else if parts.is_empty() {
        "."
    } else {
        ""
    };
    Ok(Value::string(format!("{lead}{}", parts.join("/"))))
}
