//! The actions that IAM knows.

use std::sync::{LazyLock, OnceLock};

use globset::GlobBuilder;
use rustc_hash::FxHashMap;

use super::document::Node;
use crate::diag::Doubt;
use crate::diag::wording::{did_you_mean, nearest, slip_for};

/// Written by `scripts/providers/generate.py`.
static SERVICES: LazyLock<FxHashMap<&str, Service>> = LazyLock::new(|| {
    let lines =
        include_str!("bundled/actions.tsv").lines().filter_map(|line| line.split_once('\t'));
    lines.map(|(name, listed)| (name, Service { listed, actions: OnceLock::new() })).collect()
});

/// An action that differs from a known one by more letters may be new, or be the name of an API call.
const MAX_SLIPS: usize = 2;

struct Service {
    /// `*` follows an action that applies to no resource.
    listed: &'static str,
    /// By their names in lower case.
    actions: OnceLock<FxHashMap<String, &'static str>>,
}

impl Service {
    fn find(&self, action: &str) -> Option<&'static str> {
        let keyed = |listed: &'static str| (listed.trim_end_matches('*').to_lowercase(), listed);
        let actions = self.actions.get_or_init(|| self.listed.split(' ').map(keyed).collect());
        actions.get(&action.to_lowercase()).copied()
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        self.listed.split(' ').map(|listed| listed.trim_end_matches('*'))
    }

    /// For a `name` that has no match.
    fn meant_by(&self, name: &str) -> Option<String> {
        let stem = name.trim_end_matches('*');
        let is_slip = |other: &&str| {
            strsim::osa_distance(&stem.to_lowercase(), &other.to_lowercase()) <= MAX_SLIPS
        };
        // As `Describe` is of `DescribeKey`, and `ReEncrypt` of `ReEncryptFrom`.
        let is_verb = !stem.get(1..)?.contains(char::is_uppercase);
        let mut rests = self.names().filter_map(|other| other.strip_prefix(stem));
        let is_start =
            rests.any(|rest| rest == "From" || (is_verb && rest.starts_with(char::is_uppercase)));
        let near = nearest(stem, self.names())
            .filter(is_slip)
            .map(|meant| format!("{meant}{}", &name[stem.len()..]));
        is_start.then(|| format!("{stem}*")).or(near)
    }

    fn has_match(&self, pattern: &str) -> bool {
        if !pattern.contains(['*', '?']) {
            return self.find(pattern).is_some();
        }
        let start = pattern.split(['*', '?']).next().unwrap_or_default();
        let starts =
            |name: &&str| name.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
        let mut candidates = self.names().filter(starts);
        if pattern.strip_prefix(start) == Some("*") {
            return candidates.next().is_some();
        }
        let glob =
            GlobBuilder::new(pattern).case_insensitive(true).build().map(|it| it.compile_matcher());
        glob.is_err() || glob.is_ok_and(|glob| candidates.any(|name| glob.is_match(name)))
    }
}

pub(super) fn applies_to_no_resource(action: &str) -> bool {
    let find = |(service, name): (&str, &str)| SERVICES.get(&*service.to_lowercase())?.find(name);
    action.split_once(':').and_then(find).is_some_and(|listed| listed.ends_with('*'))
}

/// Flags an action that is well formed, but does not exist. It stands `among` these.
pub(super) fn check(node: &Node, among: &[Node]) {
    let written = node.known_text().and_then(|text| text.split_once(':'));
    let Some((prefix, name)) = written.filter(|(prefix, name)| is_well_formed(prefix, name)) else {
        return;
    };
    let (fault, meant, otherwise) = match SERVICES.get(&*prefix.to_lowercase()) {
        None => {
            let having = SERVICES.iter().filter(|(_, service)| service.find(name).is_some());
            let meant = nearest(prefix, having.map(|(own, _)| *own))
                .or_else(|| slip_for(prefix, SERVICES.keys().copied()))
                // Short names of services differ from each other by a letter.
                .filter(|_| prefix.len() > "efs".len());
            (
                "names no service of AWS",
                meant.map(|meant| format!("{meant}:{name}")),
                Doubt::NewInCloud,
            )
        }
        Some(service) if service.has_match(name) => return,
        Some(service) => {
            let fault = if name.contains(['*', '?']) {
                "matches no action of its service"
            } else {
                "is not an action of its service"
            };
            (
                fault,
                service.meant_by(name).map(|meant| format!("{prefix}:{meant}")),
                Doubt::Leftover,
            )
        }
    };
    let is_granted = |meant: &str| {
        among.iter().filter_map(Node::known_text).any(|other| {
            let start =
                other.strip_suffix('*').and_then(|start| meant.get(..start.len()).zip(Some(start)));
            other.eq_ignore_ascii_case(meant)
                || start.is_some_and(|(own, start)| own.eq_ignore_ascii_case(start))
        })
    };
    let mut flaw = node.flag(fault);
    match meant {
        Some(meant) if !is_granted(&meant) => flaw.help(did_you_mean(meant)),
        meant => {
            flaw.doubt = Some(if meant.is_some() { Doubt::Leftover } else { otherwise });
            flaw.help(
                "it allows and denies nothing; an API call may need an action of another name",
            );
        }
    }
}

pub(super) fn is_well_formed(service: &str, name: &str) -> bool {
    let is_made_of = |text: &str, others: &str| {
        !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || others.contains(it))
    };
    is_made_of(service, "-") && is_made_of(name, "*?-_")
}
