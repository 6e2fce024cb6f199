use crate::diag::Remedy;
use crate::diag::wording::names;
use crate::eval::{Ground, Objection};
use crate::providers::{BlockSchema, Shape};
use crate::rules::Reporter;
use crate::source::Name;

rule!("unknown-argument", Correctness, Error, [Objection(check)]);

/// More names than this are no help as a list.
const MAX_LISTED: usize = 6;

fn check(cx: &Reporter, Objection { ground, span, name, owner, .. }: &Objection) {
    let (noun, known) = match ground {
        Ground::UnknownArgument(known) => ("argument", known),
        Ground::UnknownBlock(known) => ("block", known),
        _ => return,
    };
    let listed = || {
        (1..=MAX_LISTED)
            .contains(&known.len())
            .then(|| Remedy::advice(format!("it also takes {}", names(known))))
    };
    let remedy = cx
        .respelling(*span, name, known.iter().map(Name::as_str))
        .or_else(|| misplaced(owner, name))
        .or_else(listed);
    cx.report(*span, format!("{owner} has no {noun} `{name}`")).remedy(remedy);
}

/// The nested blocks that do take `name`.
fn misplaced(owner: &BlockSchema, name: &str) -> Option<Remedy> {
    let takes_it = |kind: &&Name| {
        owner
            .of_block(kind)
            .is_some_and(|inner| inner.picked(name).any(|(_, shape)| shape.is_settable()))
    };
    let holders: Vec<_> = owner.names(Shape::takes_blocks).filter(takes_it).collect();
    (!holders.is_empty())
        .then(|| Remedy::advice(format!("it belongs in a nested block, as in {}", names(&holders))))
}
