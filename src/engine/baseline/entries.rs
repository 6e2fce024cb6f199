//! The file of a baseline. Users keep these, so every version of it must go on being read.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::config::Settings;
use crate::diag::Severity;
use crate::engine::Error;
use crate::source::{ReadError, Sources, is_configuration, paths};

const VERSION: u32 = 2;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Identity {
    pub path: String,
    pub rule: String,
    pub fingerprint: String,
}

/// How far a finding was accepted.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Terms {
    /// An entry from version 1 has none, and so no terms at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub about: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub environments: BTreeSet<String>,
    /// Those of them in which it was less severe.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub milder: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    identity: Identity,
    #[serde(flatten)]
    terms: Terms,
    count: usize,
}

/// How many findings of each identity are known, on which terms.
#[derive(Default)]
pub(super) struct Baseline(pub BTreeMap<Identity, BTreeMap<Terms, usize>>);

impl Baseline {
    pub fn read(
        sources: &Sources,
        settings: &Settings,
        path: &Path,
        may_be_missing: bool,
    ) -> Result<Self, Error> {
        let read = match sources.open(path) {
            _ if is_configuration(path) => Err("it is a Terraform file".to_owned()),
            Err(ReadError::Missing) if may_be_missing => Ok(Self::default()),
            Err(error) => Err(error.to_string()),
            Ok(file) if file.text.trim().is_empty() => Ok(Self::default()),
            Ok(file) => Self::parse(&file.text[file.content_start()..]),
        };
        let path = paths::relative(path, &settings.working_dir);
        match read {
            Err(_) if settings.is_lenient => Ok(Self::default()),
            read => read.map_err(|reason| Error::Baseline { path, reason }),
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        #[derive(Deserialize)]
        struct Body {
            findings: Vec<Entry>,
        }
        let refuse = |error: serde_json::Error| {
            format!("it is not a baseline (line {}, column {})", error.line(), error.column())
        };
        let Header { version } = serde_json::from_str(text).map_err(refuse)?;
        if !(1..=VERSION).contains(&version) {
            return Err(format!("its format has version {version}, which this tfsift cannot read"));
        }
        let mut baseline = Self::default();
        for Entry { identity, terms, count } in
            serde_json::from_str::<Body>(text).map_err(refuse)?.findings
        {
            baseline.add(identity, terms, count);
        }
        Ok(baseline)
    }

    /// One line for each entry, so that changes merge well.
    pub fn text(&self) -> String {
        let mut text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [");
        let mut separator = "";
        for (identity, counts) in &self.0 {
            for (terms, &count) in counts {
                let entry = Entry { identity: identity.clone(), terms: terms.clone(), count };
                let _ = write!(
                    text,
                    "{separator}\n    {}",
                    serde_json::to_string(&entry).unwrap_or_default()
                );
                separator = ",";
            }
        }
        text + "\n  ]\n}\n"
    }

    pub fn add(&mut self, identity: Identity, terms: Terms, count: usize) {
        let known = self.0.entry(identity).or_default().entry(terms).or_default();
        *known = known.saturating_add(count);
    }
}
