//! Which rules run, from what flags, a file and its overrides each select and ignore.

use crate::rules::{Rule, RuleSet, Selector, UnknownRule};

#[derive(Clone, Default)]
pub struct Choice {
    /// Replaces what is selected so far.
    pub select: Option<Vec<Selector>>,
    pub extend: Vec<Selector>,
    pub ignore: Vec<Selector>,
}

impl Choice {
    pub fn of_flags(select: &[String], ignore: &[String]) -> Result<Self, UnknownRule> {
        let parse = |names: &[String]| -> Vec<_> {
            names
                .iter()
                .map(|name| name.trim())
                .filter(|name| !name.is_empty())
                .map(Selector::of)
                .collect()
        };
        let select = (!select.is_empty()).then(|| parse(select));
        if select.as_ref().is_some_and(Vec::is_empty) {
            return Err(UnknownRule::Empty);
        }
        Ok(Self { select, extend: Vec::new(), ignore: parse(ignore) })
    }

    pub fn names_custom_rule(&self) -> bool {
        let mut selectors = self.select.iter().flatten().chain(&self.ignore);
        selectors.any(|selector| matches!(selector, Selector::Name(name) if name.starts_with(crate::custom::PREFIX)))
    }

    /// Fails if it has a name that none of `rules` goes by.
    pub fn check(&self, rules: &RuleSet) -> Result<(), UnknownRule> {
        let mut selectors = self.select.iter().flatten().chain(&self.extend).chain(&self.ignore);
        selectors.try_for_each(|selector| rules.check(selector))
    }

    fn names(&self, rule: &Rule) -> bool {
        self.select.iter().flatten().chain(&self.extend).any(|it| it.names_rule(rule))
    }

    /// A rule that is selected by name stays, even if its group is ignored.
    fn ignores(&self, rule: &Rule) -> bool {
        self.ignore.iter().any(|it| it.names_rule(rule) || (it.matches(rule) && !self.names(rule)))
    }
}

/// Later layers win. Only naming a rule undoes an earlier `ignore`; selecting its group does not.
pub(super) fn rules<'r>(
    known: &'r RuleSet,
    flags: &Choice,
    files: &[&Choice],
    overrides: &[&Choice],
) -> Vec<&'r Rule> {
    let runs = |rule: &Rule| {
        let has = |selectors: &[Selector]| selectors.iter().any(|it| it.matches(rule));
        let (mut is_selected, mut is_ignored) = (rule.group.is_default(), false);
        // An override cannot widen what `--select` asks for.
        let overrides = overrides.iter().map(|it| (*it, flags.select.is_none()));
        for (layer, may_select) in
            files.iter().chain([&flags]).map(|layer| (*layer, true)).chain(overrides)
        {
            if may_select {
                is_selected =
                    layer.select.as_deref().map_or(is_selected, has) || has(&layer.extend);
            }
            is_ignored = layer.ignores(rule) || (is_ignored && !layer.names(rule));
        }
        is_selected && !is_ignored && !flags.ignores(rule)
    };
    known.iter().filter(|rule| runs(rule)).collect()
}
