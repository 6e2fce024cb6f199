//! Conversions, marks, and the functions that the evaluator treats as forms of their own.

use super::signature::Param::{Any, Bool, List, Nullable, Num, Set, Str};
use super::{Args, Body, Class, Folded, Function, Rejection};
use crate::language::Since;
use crate::value::{Constraint, Marks, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::infer("tobool", &[Nullable], Bool, |args| to(args, &Constraint::Bool)).own_marks(),
    Function::infer("tolist", &[Nullable], List, |args| {
        to(args, &Constraint::list(Constraint::Any))
    })
    .own_marks(),
    Function::infer("tomap", &[Nullable], Any, |args| to(args, &Constraint::map(Constraint::Any)))
        .own_marks(),
    Function::infer("tonumber", &[Nullable], Num, |args| to(args, &Constraint::Number)).own_marks(),
    Function::infer("toset", &[Nullable], Set, |args| {
        to(args, &Constraint::set(Constraint::Any, args.span))
    })
    .own_marks(),
    Function::infer("tostring", &[Nullable], Str, |args| to(args, &Constraint::String)).own_marks(),
    Function::infer("ephemeralasnull", &[Nullable], Any, |args| Ok(without_ephemeral(&args[0])))
        .own_marks()
        .since(Since::terraform(1, 10).and_opentofu(1, 11)),
    Function::infer("issensitive", &[Nullable], Bool, issensitive)
        .own_marks()
        .since(Since::terraform(1, 8).and_opentofu(1, 7)),
    // What was secret stays hidden from tfsift's output.
    Function::infer("nonsensitive", &[Nullable], Any, |args| {
        Ok(args[0].clone().with_marks(args[0].marks() - Marks::SENSITIVE))
    })
    .own_marks()
    .since(Since::both(0, 14)),
    Function::infer("sensitive", &[Nullable], Any, |args| {
        Ok(args[0].clone().marked(Marks::SECRET))
    })
    .own_marks()
    .since(Since::both(0, 14)),
    Function::new("can", &[Nullable], Bool, Body::Opaque),
    Function::new("convert", &[Nullable, Any], Any, Body::Opaque)
        .since(Since::terraform(1, 15).and_opentofu(1, 12)),
    Function::new("try", &[Nullable], Any, Body::Opaque).variadic(Nullable),
    Function::infer("list", &[], Any, |_| Err(Rejection::call("it was removed in Terraform 0.15")))
        .variadic(Nullable),
    Function::infer("map", &[], Any, |_| Err(Rejection::call("it was removed in Terraform 0.15")))
        .variadic(Nullable),
    // OpenTofu's assumptions return their first argument.
    Function::new("assumeequal", &[Nullable, Nullable], Any, Body::Opaque)
        .since(Since::opentofu(1, 12)),
    Function::new("assumelistlength", &[Nullable], Any, Body::Opaque)
        .variadic(Num)
        .since(Since::opentofu(1, 12)),
    Function::new("assumelistlengthmax", &[Nullable, Num], Any, Body::Opaque)
        .since(Since::opentofu(1, 12)),
    Function::new("assumelistlengthmin", &[Nullable, Num], Any, Body::Opaque)
        .since(Since::opentofu(1, 12)),
    Function::new("assumemaplength", &[Nullable], Any, Body::Opaque)
        .variadic(Num)
        .since(Since::opentofu(1, 12)),
    Function::new("assumemaplengthmax", &[Nullable, Num], Any, Body::Opaque)
        .since(Since::opentofu(1, 12)),
    Function::new("assumemaplengthmin", &[Nullable, Num], Any, Body::Opaque)
        .since(Since::opentofu(1, 12)),
    Function::new("assumenotnull", &[Nullable], Any, Body::Opaque).since(Since::opentofu(1, 12)),
    Function::new("assumesetlength", &[Nullable], Any, Body::Opaque)
        .variadic(Num)
        .since(Since::opentofu(1, 12)),
    Function::new("assumesetlengthmax", &[Nullable, Num], Any, Body::Opaque)
        .since(Since::opentofu(1, 12)),
    Function::new("assumesetlengthmin", &[Nullable, Num], Any, Body::Opaque)
        .since(Since::opentofu(1, 12)),
    Function::new("assumestringprefix", &[Nullable, Str], Any, Body::Opaque)
        .since(Since::opentofu(1, 12)),
];

fn to(args: &Args, constraint: &Constraint) -> Folded {
    args[0].convert(constraint).map_err(|it| Rejection::mismatch(0, Class::Parameter, &it))
}

fn issensitive(args: &Args) -> Folded {
    match &args[0] {
        value if value.marks().contains(Marks::SENSITIVE) => Ok(Value::bool(true)),
        value if value.is_known() && !value.is_hidden() => Ok(Value::bool(false)),
        _ => Ok(Value::some(Type::Bool)),
    }
}

fn without_ephemeral(value: &Value) -> Value {
    match value.marks() {
        marks if marks.contains(Marks::EPHEMERAL) => {
            Value::null(value.ty().clone()).marked(marks - Marks::EPHEMERAL)
        }
        // A hidden value may be ephemeral without tfsift being sure of it.
        marks if marks.contains(Marks::HIDDEN) || !value.is_known() => {
            Value::opaque(value.ty().clone())
                .marked(value.deep_marks() - Marks::EPHEMERAL - Marks::SENSITIVE)
                .marked(marks)
        }
        _ => value.map_members(without_ephemeral),
    }
}
