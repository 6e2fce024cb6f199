use std::fmt;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Decl, Module, ModuleSource, Package};
use crate::language::{Version, Versions};

/// A remote module, as a call or a terragrunt unit asks for it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    pub package: Package,
    /// The constraint on one in a registry.
    pub version: Option<String>,
    /// As a `module` block has it. It may hold credentials.
    pub source: String,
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
