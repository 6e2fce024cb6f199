//! What Terraform downloads for a remote module, however its address is spelt.

use std::fmt;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex_lite::Regex;
use sha2::{Digest, Sha256};

use super::module_source::Remote;
use crate::providers::PUBLIC_HOSTS;

/// They say how to get it, and not what.
const TRANSPORT_PARAMETERS: [&str; 2] = ["depth", "sshkey"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Package {
    /// Without credentials.
    name: String,
    /// Sorted. They may hold credentials.
    parameters: Vec<(String, String)>,
}

impl Package {
    pub(super) fn in_registry(address: &str) -> Self {
        let public = address.split_once('/').filter(|(host, _)| PUBLIC_HOSTS.contains(host));
        Self {
            name: public.map_or(address, |(_, rest)| rest).to_lowercase(),
            parameters: Vec::new(),
        }
    }

    pub(super) fn at(remote: Remote) -> Self {
        let telling = remote.parameters().filter(|(name, _)| !TRANSPORT_PARAMETERS.contains(name));
        let decoded = |(name, value): (&str, &str)| {
            (name.to_owned(), percent_decode_str(value).decode_utf8_lossy().into_owned())
        };
        let mut parameters: Vec<_> = telling.map(decoded).collect();
        parameters.sort();
        let name = remote.repository();
        Self { name: name.rsplit('@').next().unwrap_or(&name).to_owned(), parameters }
    }

    /// What all of its revisions have in common.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its directory in the cache.
    pub fn digest(&self) -> String {
        let mut hasher = Sha256::new_with_prefix(&self.name);
        self.parameters.iter().for_each(|(name, value)| hasher.update(format!("&{name}={value}")));
        hex::encode(&hasher.finalize()[..16])
    }

    fn revision(&self) -> Option<&str> {
        self.parameters
            .iter()
            .find(|(name, _)| name == "ref" || name == "rev")
            .map(|(_, value)| value.as_str())
    }

    /// Whether it names a commit or a release, which a branch or a bare URL does not.
    pub fn is_pinned(&self) -> bool {
        static PIN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^[0-9a-f]{7,}$|(^|[-/_])v?\d+\.\d+\.\d+([-+.][^/]*)?$")
                .expect("the pattern is valid")
        });
        self.revision().or(self.name.rsplit('/').next()).is_some_and(|last| PIN.is_match(last))
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        self.revision().map_or(Ok(()), |revision| write!(f, " at {revision}"))
    }
}
