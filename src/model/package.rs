//! What Terraform downloads for a remote module, however its address is spelt.

use std::fmt;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex_lite::Regex;
use sha2::{Digest, Sha256};

use super::module_source::Remote;
use super::{Decl, Module, ModuleSource};
use crate::language::{Version, Versions};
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

/// A remote module, as a call or a terragrunt unit asks for it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    pub package: Package,
    /// The constraint on one in a registry.
    pub version: Option<String>,
    /// As a `module` block has it. It may hold credentials.
    pub source: String,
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

impl Request {
    fn new(source: String, version: Option<&str>) -> Option<Self> {
        let (package, _) = ModuleSource::parse(&source)
            .package()
            .filter(|_| ModuleSource::flaw(&source).is_none())?;
        Some(Self { package, version: version.map(str::to_owned), source })
    }

    pub fn of_call<'a>(module: &Module<'a>, call: &Decl<'a>) -> Option<Self> {
        let version =
            call.value("version").map_or(Some(None), |version| version.as_text().map(Some))?;
        Self::new(module.source_text(call)?.to_owned(), version)
    }

    /// Terragrunt writes a registry's module as `tfr://HOST/ADDRESS?version=VERSION`.
    pub fn of_unit(source: &str) -> Option<Self> {
        let Some(rest) = source.strip_prefix("tfr://") else {
            return Self::new(source.to_owned(), None).filter(|request| !request.is_in_registry());
        };
        let (address, version) = rest.split_once("?version=")?;
        Self::new(
            address.trim_start_matches('/').trim_end_matches(['/', '.']).to_owned(),
            Some(version),
        )
    }

    pub fn is_in_registry(&self) -> bool {
        matches!(ModuleSource::parse(&self.source), ModuleSource::Registry(_))
    }

    pub fn subdirectory(&self) -> &str {
        ModuleSource::parse(&self.source).package().map_or("", |(_, subdirectory)| subdirectory)
    }

    /// `text` without the users, passwords and parameters of any URL in it.
    pub fn without_credentials(text: &str) -> String {
        static PRIVATE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?<lead>://)[^/\s]*@|\?[^\s"']*=[^\s"']*"#).expect("the pattern is valid")
        });
        PRIVATE.replace_all(text, "$lead").into_owned()
    }

    fn only_version(&self) -> Option<&str> {
        let text = self.version.as_deref()?.trim_start_matches(['=', ' ']).trim_end();
        Version::parse(text).map(|_| text.trim_start_matches('v'))
    }

    /// Whether every `init` gets the same for it.
    pub fn is_pinned(&self) -> bool {
        if self.is_in_registry() { self.only_version().is_some() } else { self.package.is_pinned() }
    }

    /// Whether the release called `name` will do. A pre-release does only if it is asked for by name.
    pub fn admits(&self, name: &str) -> bool {
        let is_early = |name: &str| name.contains('-');
        match (&self.version, self.only_version()) {
            (_, only) if is_early(name) || only.is_some_and(is_early) => {
                only == Some(name.trim_start_matches('v'))
            }
            (None, _) => true,
            (Some(wanted), _) => Versions::parse(wanted)
                .zip(Version::parse(name))
                .is_some_and(|(wanted, found)| wanted.contains(found)),
        }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.package)?;
        self.version.as_ref().map_or(Ok(()), |version| write!(f, " {version}"))
    }
}
