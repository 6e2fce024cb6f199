//! Shorthands for the entries of the tables of blocks.

use super::{Argument, BlockType, DeclKind, Others, Place, Role, Since, Strings, Takes, ValueType};

pub(super) const fn block(name: &'static str, place: Place) -> BlockType {
    BlockType {
        name,
        place,
        declares: None,
        labels: &[],
        arguments: &[],
        blocks: &[],
        others: Others::Nothing,
        strings: Strings::Templates,
        exclusive: &[],
        needs_one: &[],
        reserved: &[],
        variants: &[],
        is_final: false,
        is_single: false,
        since: Since::ALWAYS,
    }
}

pub(super) const fn declaration(
    name: &'static str,
    kind: DeclKind,
    place: Place,
    labels: &'static [&'static str],
) -> BlockType {
    BlockType { declares: Some(kind), labels, ..block(name, place) }
}

pub(super) const fn condition(name: &'static str, since: Since) -> BlockType {
    BlockType {
        arguments: const { &[value("condition").required(), value("error_message").required()] },
        since,
        is_final: true,
        ..block(name, Place::Condition)
    }
}

pub(super) const fn foreign(name: &'static str) -> BlockType {
    BlockType { others: Others::Unjudged(Role::Special), ..block(name, Place::Foreign) }
}

pub(super) const fn labelled(name: &'static str) -> BlockType {
    BlockType { labels: &["name"], ..foreign(name) }
}

pub(super) const fn value(name: &'static str) -> Argument {
    Argument {
        name,
        role: Role::Value,
        strings: Strings::Templates,
        is_required: false,
        is_meta: false,
        takes: Takes::Anything,
        takes_null: false,
        computed: None,
        since: Since::ALWAYS,
    }
}

pub(super) const fn special(name: &'static str) -> Argument {
    Argument { role: Role::Special, ..value(name).meta() }
}

pub(super) const fn literal(name: &'static str) -> Argument {
    Argument { strings: Strings::Literal, ..special(name) }
}

/// It is read by its form, as a type or a path is.
pub(super) const fn address(name: &'static str) -> Argument {
    Argument { strings: Strings::Expressions, ..special(name) }
}

pub(super) const fn dependency(name: &'static str) -> Argument {
    Argument { role: Role::Address, ..address(name) }
}

pub(super) const fn typed(name: &'static str, ty: ValueType) -> Argument {
    value(name).takes(Takes::Value(ty))
}

pub(super) const fn constant(name: &'static str, ty: ValueType) -> Argument {
    literal(name).takes(Takes::Constant(ty))
}

pub(super) const fn flag(name: &'static str) -> Argument {
    constant(name, ValueType::Bool)
}

impl Argument {
    pub(super) const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub(super) const fn meta(self) -> Self {
        Self { is_meta: true, ..self }
    }

    pub(super) const fn since(self, since: Since) -> Self {
        Self { since, ..self }
    }

    pub(super) const fn takes(self, takes: Takes) -> Self {
        Self { takes, ..self }
    }

    pub(super) const fn or_null(self) -> Self {
        Self { takes_null: true, ..self }
    }

    pub(super) const fn computed(self, since: Since) -> Self {
        Self { computed: Some(since), ..self }
    }
}
