//! The states of a Step Functions machine, and the ways between them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, Flaw, Node};
use crate::value::Value;

const TYPES: [&str; 8] = ["Task", "Pass", "Choice", "Wait", "Succeed", "Fail", "Parallel", "Map"];

pub fn state_machine_flaws(value: &Value) -> Vec<Flaw> {
    Document::check(value, check_machine)
}

/// A whole machine, or a branch, which has states of its own.
fn check_machine(machine: &Node) {
    let Some(listed) = machine.get("States").filter(Node::is_closed) else { return };
    let states: FxHashMap<_, _> = listed.members().collect();
    // `None` once a way is not known, or leads nowhere: what it was meant to reach may be reached.
    let follow = |target: &Node| {
        let name = target.known_text()?;
        let known = states.get_key_value(name).map(|(known, _)| *known);
        if known.is_none() {
            target.flag("names no state here").suggest(name, states.keys().copied());
        }
        known
    };
    let mut ways = FxHashMap::default();
    for (name, state) in listed.members() {
        check_state(&state);
        let mut targets = Vec::from_iter(state.is_unknown().then_some(None));
        for list in [state.get("Choices"), state.get("Catch")].iter().flatten() {
            targets.extend(list.items().iter().map(|rule| follow(&rule.get("Next")?)));
        }
        targets.extend([state.get("Next"), state.get("Default")].iter().flatten().map(follow));
        ways.insert(name, targets);
    }
    let start = machine.get("StartAt");
    if start.is_none() && machine.is_closed() {
        machine.flag("has no `StartAt`");
    }
    let (mut pending, mut reached) = (vec![start.as_ref().and_then(follow)], FxHashSet::default());
    while let Some(next) = pending.pop() {
        let Some(name) = next else { return };
        if reached.insert(name) {
            pending.extend(&ways[name]);
        }
    }
    for (_, state) in listed.members().filter(|(name, _)| !reached.contains(name)) {
        state
            .flag_key("is a state that nothing leads to")
            .help("name it in a `Next`, or remove it");
    }
}

fn check_state(state: &Node) {
    for key in ["Branches", "Iterator", "ItemProcessor"] {
        state.get(key).iter().flat_map(Node::items).for_each(|branch| check_machine(&branch));
    }
    let Some(ty) = state.get("Type") else { return };
    let (next, end) = (state.get("Next"), state.get("End").filter(|end| *end.json != false));
    match ty.known_text() {
        None | Some("Choice" | "Succeed" | "Fail") => {}
        Some(other) if !TYPES.contains(&other) => {
            ty.flag("is not a type of state").suggest(other, TYPES);
        }
        Some(_) if next.is_none() && end.is_none() && state.is_closed() => {
            state
                .flag_key("is a state with neither `Next` nor `End`")
                .help("add `End = true` if it is the last");
        }
        Some(_)
            if next.is_some_and(|it| !it.is_unknown())
                && end.is_some_and(|it| !it.is_unknown()) =>
        {
            state.flag_key("is a state with both `Next` and `End`");
        }
        Some(_) => {}
    }
}
