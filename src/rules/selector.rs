//! The names by which users choose rules.

use super::{Group, Rule};
use crate::diag::wording;

#[derive(Debug, thiserror::Error)]
pub enum UnknownRule {
    #[error("there is no rule or group `{name}`; {}", self.help())]
    Name { name: String, nearest: Option<&'static str> },
    #[error("`{0}` is a group, and a rule is needed here; {help}", help = self.help())]
    Group(String),
    #[error("`--select` names no rule, so nothing would be checked")]
    Empty,
}

#[derive(Clone, Copy, Debug)]
pub enum Selector {
    /// A rule's name, or that of a TFLint rule, which may have several counterparts.
    Name(&'static str),
    Group(Group),
    Default,
    All,
}

impl Selector {
    /// Every name that stands for rules.
    fn names() -> impl Iterator<Item = (&'static str, Self)> {
        let rules =
            Rule::all().iter().flat_map(|rule| std::iter::once(rule.name).chain(rule.tflint));
        let groups = Group::ALL.map(|group| (group.name(), Self::Group(group)));
        let sets = [("default", Self::Default), ("all", Self::All)];
        rules.map(|name| (name, Self::Name(name))).chain(groups).chain(sets)
    }

    pub fn parse(name: &str) -> Result<Self, UnknownRule> {
        Self::names().find(|it| it.0 == name).map(|it| it.1).ok_or_else(|| UnknownRule::new(name))
    }

    pub fn matches(self, rule: &Rule) -> bool {
        match self {
            Self::Name(name) => rule.name == name || rule.tflint == Some(name),
            Self::Group(group) => rule.group == group,
            Self::Default => rule.group.is_default(),
            Self::All => true,
        }
    }

    /// Whether it names `rule`, rather than a group that has it.
    pub fn names_rule(self, rule: &Rule) -> bool {
        matches!(self, Self::Name(_)) && self.matches(rule)
    }

    pub fn rules(self) -> impl Iterator<Item = &'static Rule> {
        Rule::all().iter().copied().filter(move |rule| self.matches(rule))
    }
}

impl UnknownRule {
    fn new(name: &str) -> Self {
        let nearest = wording::related(name, Selector::names().map(|it| it.0));
        Self::Name { name: name.to_owned(), nearest }
    }

    pub fn nearest(&self) -> Option<&'static str> {
        if let Self::Name { nearest, .. } = self { *nearest } else { None }
    }

    pub fn help(&self) -> String {
        self.nearest().map_or("`tfsift rules` lists them".to_owned(), wording::did_you_mean)
    }
}

impl Rule {
    /// The rules that go by `name`, which is no group's.
    pub fn named(name: &str) -> Result<Vec<&'static Self>, UnknownRule> {
        match Selector::parse(name)? {
            selector @ Selector::Name(_) => Ok(selector.rules().collect()),
            _ => Err(UnknownRule::Group(name.to_owned())),
        }
    }
}
