//! What surrounds a command, and what has come before it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::spelling::is_hole;
use crate::source::{Name, Span, is_configuration};

/// Past this many words, the earlier commands count as having written anything.
const MAX_WORDS: usize = 512;

#[derive(Clone, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each holds or not whatever the others do")]
pub struct Course {
    pub job: Option<Job>,
    /// The step, the job and the files in which its words may be written, outermost first.
    pub regions: Vec<Span>,
    /// Whether a condition may keep it from running with these words.
    pub is_conditional: bool,
    /// Whether it may start in another directory than it seems to, or in another checkout.
    pub is_displaced: bool,
    /// Whether a program has run that may write files which its words do not name.
    pub may_have_written: bool,
    /// Whether something has run that seems to be there to set variables.
    pub may_have_supplied: bool,
    /// Whether something has run that names a configuration file, and so may have written it.
    pub may_have_configured: bool,
    /// The words that may name a file which has been written, or tested for.
    named: Arc<BTreeSet<String>>,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub name: Name,
    pub span: Span,
    pub host: Host,
}

/// What the environment of a job may hold beside what its files set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    /// Nothing: the service starts it on a fresh machine.
    Bare,
    /// Variables from the service's settings, whose names it puts in upper case.
    UpperCasing,
    Unknown,
}

impl Host {
    pub fn may_set(self, name: &str) -> bool {
        match self {
            Self::Bare => false,
            Self::UpperCasing => !name.contains(char::is_lowercase),
            Self::Unknown => true,
        }
    }
}

impl Course {
    pub(super) fn within(region: Span) -> Self {
        Self { regions: vec![region], ..Self::default() }
    }

    /// Makes it a part of the job of `outer`, which calls it.
    pub(super) fn put_within(&mut self, outer: &Self) {
        self.job = self
            .job
            .take()
            .zip(outer.job.clone())
            .map(|(own, caller)| Job { host: own.host, ..caller });
        self.regions.splice(..0, outer.regions.iter().copied());
        self.is_conditional |= outer.is_conditional;
        self.is_displaced |= outer.is_displaced;
    }

    /// Notes that the files which `text` names may have been written.
    pub(super) fn note_writing(&mut self, text: &str) {
        self.may_have_configured |=
            text.split_whitespace().any(|word| is_configuration(word.as_ref()));
        self.may_have_supplied |= self.may_have_configured
            || ["tfvars", "TF_VAR", "TF_CLI_ARGS"].iter().any(|word| text.contains(word));
        self.note_naming(text);
    }

    pub(super) fn note_naming(&mut self, text: &str) {
        for word in text.split_whitespace().filter(|word| !word.chars().all(is_hole)) {
            if self.named.len() >= MAX_WORDS {
                self.may_have_written = true;
            } else if !self.named.contains(word) {
                Arc::make_mut(&mut self.named).insert(word.to_owned());
            }
        }
    }

    /// Whether an earlier command has a word for a file or directory called `name`.
    pub fn has_named(&self, name: &str) -> bool {
        let is_gap = |character| is_hole(character) || "*$})".contains(character);
        let may_mean = |part: &str| match part.rsplit_once(is_gap) {
            Some((_, end)) => end.len() > 1 && name.ends_with(end),
            None => part == name,
        };
        self.named.iter().flat_map(|word| word.split(['/', '=', '>', '"', '\'', ','])).any(may_mean)
    }
}
