//! The rules that a run knows of.

use std::sync::Arc;

use super::{Hook, Rule, Selector};
use crate::diag::wording;

/// Makes a rule that is part of tfsift.
pub(super) struct Builtin(pub fn() -> Rule);

inventory::collect!(Builtin);

#[derive(Debug, thiserror::Error)]
pub enum UnknownRule {
    #[error("there is no rule or group `{name}`; {}", self.help())]
    Name { name: String, nearest: Option<String> },
    #[error("`{0}` is a group, and a rule is needed here; {help}", help = self.help())]
    Group(String),
    #[error("`--select` names no rule, so nothing would be checked")]
    Empty,
}

impl UnknownRule {
    pub fn nearest(&self) -> Option<&str> {
        if let Self::Name { nearest, .. } = self { nearest.as_deref() } else { None }
    }

    pub fn help(&self) -> String {
        self.nearest().map_or("`tfsift rules` lists them".to_owned(), wording::did_you_mean)
    }
}

/// Sorted by name.
#[derive(Clone, Default)]
pub struct RuleSet(Vec<Arc<Rule>>);

impl RuleSet {
    pub fn builtin() -> Self {
        inventory::iter::<Builtin>().map(|Builtin(make)| make()).fold(Self::default(), Self::with)
    }

    #[must_use]
    pub fn with(mut self, rule: Rule) -> Self {
        let at = self.0.partition_point(|other| other.name < rule.name);
        self.0.insert(at, Arc::new(rule));
        self
    }

    /// Adds those of `other` whose names it does not have.
    pub fn add_all(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
        self.0.sort_by(|a, b| a.name.cmp(&b.name));
        self.0.dedup_by(|a, b| a.name == b.name);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.0.iter().map(|rule| &**rule)
    }

    pub fn find(&self, name: &str) -> Option<&Rule> {
        Some(&self.0[self.0.binary_search_by_key(&name, |rule| &rule.name).ok()?])
    }

    pub fn select<'s>(&'s self, selector: &Selector) -> impl Iterator<Item = &'s Rule> {
        self.iter().filter(move |rule| selector.matches(rule))
    }

    /// Fails for a name that no rule goes by.
    pub fn check(&self, selector: &Selector) -> Result<(), UnknownRule> {
        match selector {
            Selector::Name(name) if self.select(selector).next().is_none() => {
                let rules = self
                    .iter()
                    .flat_map(|rule| std::iter::once(rule.name.as_str()).chain(rule.tflint));
                let known = rules.chain(Selector::groups().map(|(name, _)| -> &str { name }));
                let nearest = wording::related(name, known).map(str::to_owned);
                Err(UnknownRule::Name { name: name.to_string(), nearest })
            }
            _ => Ok(()),
        }
    }

    /// The rules that go by `name`, which is no group's.
    pub fn named(&self, name: &str) -> Result<Vec<&Rule>, UnknownRule> {
        let selector @ Selector::Name(_) = Selector::of(name) else {
            return Err(UnknownRule::Group(name.to_owned()));
        };
        self.check(&selector)?;
        Ok(self.select(&selector).collect())
    }

    /// The functions whose calls some rule wants to see.
    pub fn watched_functions(&self) -> Vec<&'static str> {
        let hooks = self.iter().flat_map(|rule| &rule.hooks);
        hooks
            .filter_map(|hook| if let Hook::Call((name, _)) = hook { Some(*name) } else { None })
            .collect()
    }
}
