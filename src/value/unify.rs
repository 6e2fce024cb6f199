//! Unification: the one type that Terraform converts several values to.

use std::cmp::Ordering;

use super::{Constraint, Kind, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Unified {
    Exact(Type),
    /// Some type is not exactly known. If they unify, this covers the result.
    Roughly(Type),
    Never,
}

pub fn unify(types: &[&Type]) -> Unified {
    if types.iter().all(|ty| ty.is_exact()) {
        exactly(types).map_or(Unified::Never, Unified::Exact)
    } else {
        roughly(types).map_or(Unified::Never, Unified::Roughly)
    }
}

impl Type {
    /// What covers the unification of several values that each have this inexact type.
    pub(super) fn roughly(&self) -> Self {
        roughly(&[self, self]).unwrap_or(Self::Top)
    }
}

fn exactly(types: &[&Type]) -> Option<Type> {
    let first = *types.first()?;
    if types.iter().all(|ty| *ty == first) {
        return Some(first.clone());
    }
    let typed: Vec<_> = types.iter().copied().filter(|ty| ty.kind().is_some()).collect();
    let all = |test: fn(&Type) -> bool| typed.iter().all(|ty| test(ty));
    let is_one_compound_kind = !typed[0].is_primitive()
        && typed.iter().all(|ty| std::mem::discriminant(*ty) == std::mem::discriminant(typed[0]));
    if is_one_compound_kind {
        return if typed.len() < types.len() { Some(Type::Dynamic) } else { alike(types) };
    }
    let mixed = if all(Type::is_sequence) {
        as_collections(types, Type::list)
    } else if all(Type::is_keyed) {
        as_collections(types, Type::map)
    } else {
        None
    };
    let has = |test: fn(&Type) -> bool| typed.iter().any(|ty| test(ty));
    if has(|ty| matches!(ty, Type::Object(_))) && has(|ty| matches!(ty, Type::Tuple(_))) {
        return None;
    }
    mixed.or_else(|| most_general(types))
}

/// Unifies types that are all lists, all sets, all maps, all tuples or all objects.
fn alike(types: &[&Type]) -> Option<Type> {
    let members: Vec<_> = types.iter().map(|ty| ty.members()).collect();
    let by_position = || -> Option<Vec<_>> {
        let column = |at: usize| members.iter().map(|row| row[at]).collect::<Vec<_>>();
        (0..members[0].len()).map(|at| exactly(&column(at))).collect()
    };
    let same_layout = types.iter().all(|ty| match (ty, types[0]) {
        (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
        (Type::Object(a), Type::Object(b)) => a.has_names_of(b),
        _ => false,
    });
    let unified = match types[0] {
        Type::Tuple(_) if same_layout => Type::Tuple(by_position()?.into()),
        Type::Object(fields) if same_layout => Type::Object(fields.with_values(by_position()?)),
        Type::Set(_) => Type::set(exactly(&members.concat())?),
        ty if ty.is_keyed() => Type::map(exactly(&members.concat())?),
        _ => Type::list(exactly(&members.concat())?),
    };
    all_convert(types, &unified).then_some(unified)
}

/// Unifies lists with tuples, or maps with objects, by first making collections of the latter.
fn as_collections(types: &[&Type], collection: fn(Type) -> Type) -> Option<Type> {
    let (structural, mut others): (Vec<&Type>, Vec<_>) =
        types.iter().partition(|ty| matches!(ty, Type::Tuple(_) | Type::Object(_)));
    let members: Vec<_> = structural.iter().flat_map(|ty| ty.members()).collect();
    let made = collection(exactly(&members)?);
    if !all_convert(&structural, &made) {
        return None;
    }
    others.push(&made);
    exactly(&others).filter(|ty| ty.element().is_some())
}

/// The most general of `types` to which all the others convert.
fn most_general(types: &[&Type]) -> Option<Type> {
    let mut best: Option<&Type> = None;
    for (at, candidate) in types.iter().enumerate() {
        let is_better = best.is_none_or(|best| generality(candidate, best).is_gt());
        if is_better && !types[..at].contains(candidate) && all_convert(types, candidate) {
            best = Some(candidate);
        }
    }
    best.cloned()
}

fn generality(a: &Type, b: &Type) -> Ordering {
    let rank = |ty: &Type| match ty {
        Type::Dynamic => 0,
        Type::Set(_) | Type::Object(_) | Type::Bool | Type::Number => 1,
        Type::Tuple(_) => 2,
        _ => 3,
    };
    rank(a).cmp(&rank(b)).then_with(|| match (a.element(), b.element()) {
        (Some(a), Some(b)) => generality(a, b),
        _ => Ordering::Equal,
    })
}

fn all_convert(types: &[&Type], target: &Type) -> bool {
    let target = Constraint::of(target, None);
    types.iter().all(|ty| target.admit(ty).is_ok())
}

/// `None` only if the types surely do not unify.
fn roughly(types: &[&Type]) -> Option<Type> {
    if types.iter().all(|ty| ty.is_exact()) {
        return exactly(types);
    }
    if types.iter().any(|ty| ty.kind().is_none()) {
        return Some(Type::Top);
    }
    let kind = types[0].kind();
    if types.iter().any(|ty| ty.kind() != kind) {
        return None;
    }
    let members: Vec<_> = types.iter().map(|ty| ty.members()).collect();
    if let Type::Object(first) = types[0]
        && types.iter().all(|ty| matches!(ty, Type::Object(it) if it.has_names_of(first)))
    {
        let column = |at: usize| members.iter().map(|row| row[at]).collect::<Vec<_>>();
        let fields: Option<Vec<_>> = (0..first.len()).map(|at| roughly(&column(at))).collect();
        return Some(Type::Object(first.with_values(fields?)));
    }
    Some(if kind == Some(Kind::Keyed) {
        Type::Mapping
    } else if types.iter().all(|ty| ty.is_sequence()) {
        Type::Sequence
    } else if types.iter().all(|ty| matches!(ty, Type::Set(_) | Type::Tuple(_))) {
        Type::set(Type::Top)
    } else {
        Type::Top
    })
}
