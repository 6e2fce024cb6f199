//! The workspaces that the names in a module stand for, and how to evaluate it in each.

use super::workspace_names::{Affix, Derived};
use crate::diag::Doubt;
use crate::diag::wording::{choices, names};
use crate::eval::{Bindings, Program, Run};
use crate::inputs::blanks;
use crate::limits::Limit;
use crate::syntax::Expr;
use crate::value::{Value, quote};

/// Such keys hold what all workspaces share, and Terraform's own `default` is mostly kept empty.
const NO_WORKSPACES: [&str; 7] = ["", "default", "defaults", "common", "base", "all", "*"];
/// It stands for any name that the code does not have.
const OTHER: &str = "other-workspace";

type Evaluate<'e, 'a> = &'e mut dyn FnMut(&'a Expr) -> Value;

pub(super) struct Case {
    /// As in "workspace `prod`".
    pub name: String,
    pub bindings: Bindings,
    pub doubt: Doubt,
    /// Whether it stands for any other workspace, so that its name means nothing.
    pub is_made_up: bool,
    /// How many tables have an entry for it that is not empty.
    pub listings: usize,
    /// Whether anything but an empty entry speaks of it.
    pub is_attested: bool,
    /// Whether an entry for it holds only what a template put there.
    pub is_placeholder: bool,
}

pub(super) fn cases<'a>(
    program: &Program<'a>,
    base: &Run,
    derived: &[Derived<'a>],
    evaluate: Evaluate<'_, 'a>,
) -> Vec<Case> {
    let mut all: Vec<_> =
        derived.iter().flat_map(|it| cases_of(program, base, it, evaluate)).collect();
    all.retain(|case| !case.is_made_up || derived.iter().all(|it| !it.is_enumerated));
    // A whole name says more than a part of it does.
    all.sort_by_key(|case| case.bindings.workspace.is_none());
    let mut merged = Vec::<Case>::new();
    for case in all {
        if let Some(known) = merged.iter_mut().find(|known| known.covers(&case)) {
            known.listings += case.listings;
            known.is_attested |= case.is_attested;
            known.is_placeholder |= case.is_placeholder;
        } else {
            merged.push(case);
        }
    }
    merged
}

impl Case {
    fn covers(&self, other: &Self) -> bool {
        let whole = self.bindings.workspace.as_ref().and_then(Value::as_str);
        let part = other.bindings.assumed.first().and_then(|(.., name)| name.as_str());
        self.name == other.name
            || whole
                .zip(part)
                .is_some_and(|(whole, part)| whole.starts_with(part) || whole.ends_with(part))
    }
}

/// The text before and after a derived name in the workspace's own, if that is known.
fn surroundings<'a>(
    program: &Program<'a>,
    affixes: Vec<Affix<'a>>,
    evaluate: Evaluate<'_, 'a>,
) -> Option<(String, String)> {
    let mut text = |expr| {
        Some(evaluate(expr)).filter(|value| !program.is_secret(value))?.as_str().map(str::to_owned)
    };
    affixes.into_iter().try_fold((String::new(), String::new()), |(before, after), affix| {
        match affix {
            Affix::Prefix(prefix) => Some((text(prefix)? + &before, after)),
            Affix::Suffix(suffix) => Some((before, after + &text(suffix)?)),
        }
    })
}

fn cases_of<'a>(
    program: &Program<'a>,
    base: &Run,
    derived: &Derived<'a>,
    evaluate: Evaluate<'_, 'a>,
) -> Vec<Case> {
    let tables: Vec<_> = derived
        .tables
        .iter()
        .map(|table| evaluate(table))
        .filter(|table| !program.is_secret(table))
        .collect();
    let module = program.project.module(base.module);
    let named = derived.keys_read_by_name(module);
    let has_one =
        |key: &&str| tables.iter().filter(|table| table.field(key).is_some()).count() == 1;
    let keys = tables
        .iter()
        .flat_map(|table| table.keys().unwrap_or_default())
        .filter(|key| !(named.contains(key) && has_one(key) && tables.len() > 1));
    let mut all: Vec<_> = keys
        .chain(derived.compared_with.iter().copied())
        .filter(|name| !NO_WORKSPACES.contains(name))
        .collect();
    all.sort_unstable();
    all.dedup();
    let around =
        derived.affixes(module).and_then(|affixes| surroundings(program, affixes, evaluate));
    let case = |name: &str| {
        let (mut bindings, is_made_up) = (base.bindings.clone(), name == OTHER);
        let described = if let Some((before, after)) = &around {
            let whole = |name: &str| format!("{before}{name}{after}");
            bindings.workspace = Some(Value::string(whole(name)));
            if is_made_up {
                format!("any workspace but {}", names(all.iter().map(|name| whole(name))))
            } else {
                format!("workspace `{}`", whole(name))
            }
        } else {
            bindings.assumed.extend(
                derived.places.iter().map(|(decl, expr)| (*decl, expr.id(), Value::string(name))),
            );
            if is_made_up {
                format!("any workspace that is not for {}", choices(&all))
            } else {
                format!("the workspace for {}", quote(name))
            }
        };
        let entries: Vec<_> = tables.iter().filter_map(|table| table.field(name)).collect();
        let listings =
            entries.iter().filter(|entry| !entry.is_null() && entry.length().max > 0).count();
        let is_placeholder = |entry: &Value| {
            entry
                .keys()
                .is_some_and(|keys| !keys.is_empty() && keys.into_iter().all(blanks::holds_place))
        };
        Case {
            name: described,
            bindings,
            // To single out one workspace implies another, but several may be all that there are.
            doubt: if is_made_up && all.len() > 1 {
                Doubt::UnusedCombination
            } else {
                Doubt::OnlyInWorkspace
            },
            is_made_up,
            listings,
            is_attested: listings > 0 || is_made_up || derived.compared_with.contains(&name),
            is_placeholder: entries.iter().any(is_placeholder),
        }
    };
    // One more than are evaluated shows that the limit is passed.
    all.iter()
        .copied()
        .chain((!all.is_empty()).then_some(OTHER))
        .take(Limit::Workspaces.value() + 1)
        .map(case)
        .collect()
}
