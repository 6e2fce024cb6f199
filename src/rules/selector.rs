//! The names by which users choose rules.

use super::{Group, Rule};
use crate::source::Name;

#[derive(Clone, Debug)]
pub enum Selector {
    /// A rule's name, or that of a TFLint rule, which may have several counterparts. Only a
    /// [`super::RuleSet`] can tell whether there is one.
    Name(Name),
    Group(Group),
    Default,
    All,
}

impl Selector {
    /// The words that stand for many rules.
    pub(super) fn groups() -> impl Iterator<Item = (&'static str, Self)> {
        let groups = Group::ALL.map(|group| (group.name(), Self::Group(group)));
        groups.into_iter().chain([("default", Self::Default), ("all", Self::All)])
    }

    pub fn of(text: &str) -> Self {
        let group = Self::groups().find(|(name, _)| *name == text);
        group.map_or_else(|| Self::Name(text.into()), |(_, selector)| selector)
    }

    pub fn matches(&self, rule: &Rule) -> bool {
        match self {
            Self::Name(name) => rule.name == *name || rule.tflint == Some(name),
            Self::Group(group) => rule.group == *group,
            Self::Default => rule.group.is_default(),
            Self::All => rule.group != Group::Coverage,
        }
    }

    /// Whether it names `rule`, rather than a group that has it.
    pub fn names_rule(&self, rule: &Rule) -> bool {
        matches!(self, Self::Name(_)) && self.matches(rule)
    }
}
