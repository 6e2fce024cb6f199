//! Writes random expressions from `fixtures/conformance/grammar.txt`, which explains its notation.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fastrand::Rng;

const TEXT: &str = include_str!("../../fixtures/conformance/grammar.txt");
/// The sorts that may stand in for any other, to make expressions that are not well typed.
const SORTS: [&str; 9] = ["STR", "NUM", "BOOL", "STRS", "LIST", "SET", "MAP", "OBJ", "NULL"];
const WRONG_SORT_PERCENT: u8 = 7;

static FORMS: LazyLock<BTreeMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut forms = BTreeMap::<_, Vec<_>>::new();
    for (sort, alternatives) in
        TEXT.lines().filter(|it| !it.starts_with('#')).filter_map(|it| it.split_once(' '))
    {
        forms.entry(sort).or_default().extend(alternatives.split(" | ").map(str::trim));
    }
    forms
});

pub fn expression(random: &mut Rng) -> String {
    let depth = random.usize(1..=3);
    let sort = SORTS[random.usize(..SORTS.len() - 1)];
    let sort = if random.u8(..4) == 0 { "STR" } else { sort };
    expand(sort, depth, &[], random).replace('⏎', "\n")
}

pub fn tfvars(random: &mut Rng) -> String {
    let variables =
        FORMS.iter().filter_map(|(sort, values)| Some((sort.strip_prefix("var.")?, values)));
    variables
        .map(|(name, values)| format!("{name} = {}\n", values[random.usize(..values.len())]))
        .collect::<Vec<_>>()
        .concat()
}

fn expand(sort: &str, depth: usize, symbols: &[&str], random: &mut Rng) -> String {
    let is_compound = |form: &&&str| form.contains('‹');
    let (compound, plain): (Vec<&&str>, Vec<_>) = FORMS[sort].iter().partition(is_compound);
    let forms =
        if plain.is_empty() || (depth > 0 && !compound.is_empty()) { compound } else { plain };
    let mut pieces = forms[random.usize(..forms.len())].split('‹');
    let mut text = pieces.next().unwrap().to_owned();
    for (slot, rest) in pieces.map(|it| it.split_once('›').unwrap()) {
        let mut words = slot.split(' ');
        let sort = words.next().unwrap();
        let symbols: Vec<_> = words.chain(symbols.iter().copied()).collect();
        let inner = if !symbols.is_empty() && sort != "BOOL" && random.u8(..10) < 4 {
            symbols[random.usize(..symbols.len())].to_owned()
        } else {
            let sort = if random.u8(..100) < WRONG_SORT_PERCENT && sort != "TYPE" {
                SORTS[random.usize(..SORTS.len())]
            } else {
                sort
            };
            let depth = if random.bool() { depth.saturating_sub(1) } else { 0 };
            expand(sort, depth, &symbols, random)
        };
        let is_followed = rest.starts_with(['.', '[']) && !inner.starts_with("var.");
        text.extend(if is_followed { ["(", &inner, ")", rest] } else { ["", &inner, "", rest] });
    }
    text
}
