use std::fmt;
use std::path::PathBuf;

use crate::source::Name;

/// They serve the same providers and modules, and each tool takes its own for granted.
pub const PUBLIC_HOSTS: [&str; 2] = ["registry.terraform.io", "registry.opentofu.org"];
const DEFAULT_NAMESPACE: &str = "hashicorp";

/// What identifies a provider, whatever a module calls it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderAddress {
    /// `None` for a public registry.
    host: Option<Name>,
    namespace: Name,
    name: Name,
}

impl ProviderAddress {
    /// Reads `[[HOST/]NAMESPACE/]NAME`.
    pub fn parse(source: &str) -> Option<Self> {
        let source = source.to_lowercase();
        let parts: Vec<_> = source.split('/').collect();
        let is_plain = |part: &&str| {
            part.starts_with(char::is_alphanumeric)
                && part.chars().all(|letter| letter.is_alphanumeric() || "-_.:".contains(letter))
        };
        let (host, namespace, name) = match *parts {
            [name] => (None, DEFAULT_NAMESPACE, name),
            [namespace, name] => (None, namespace, name),
            [host, namespace, name] => {
                (Some(host).filter(|host| !PUBLIC_HOSTS.contains(host)), namespace, name)
            }
            _ => return None,
        };
        parts.iter().all(is_plain).then(|| Self {
            host: host.map(Name::from),
            namespace: namespace.into(),
            name: name.into(),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Why `name` cannot be a provider's local name, or a part of its source.
    pub fn flaw_of_name(name: &str) -> Option<&'static str> {
        let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || letter == '-');
        let has_odd_dash = name.split('-').any(str::is_empty);
        (!is_plain || has_odd_dash)
            .then_some("a name has only letters, digits and single dashes between them")
    }

    /// Why Terraform refuses `source`.
    pub fn flaw(source: &str) -> Option<&'static str> {
        let parts: Vec<_> = source.rsplit('/').collect();
        if parts.len() > 3 || parts.contains(&"") {
            Some("it must be `NAMESPACE/NAME`, perhaps after a host")
        } else if parts[0].starts_with("terraform-") {
            Some("the name goes without `terraform-` or `terraform-provider-`")
        } else {
            parts.into_iter().take(2).find_map(Self::flaw_of_name)
        }
    }

    /// Whether it is part of Terraform itself.
    pub fn is_built_in(&self) -> bool {
        self.name == "terraform" && matches!(&*self.namespace, "builtin" | DEFAULT_NAMESPACE)
    }

    /// Whether it is `HashiCorp`'s, or OpenTofu's build of that.
    pub(super) fn is_official(&self) -> bool {
        self.host.is_none() && matches!(&*self.namespace, DEFAULT_NAMESPACE | "opentofu")
    }

    pub(super) fn as_path(&self) -> PathBuf {
        let host = self.host.as_deref().unwrap_or("public");
        [host, &self.namespace, &self.name].iter().map(|part| part.replace(':', "+")).collect()
    }
}

impl fmt::Display for ProviderAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(host) = &self.host {
            write!(f, "{host}/")?;
        }
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::ProviderAddress;

    #[test]
    fn spellings_of_one_provider_agree() {
        for source in ["aws", "HashiCorp/aws", "registry.opentofu.org/hashicorp/aws"] {
            assert_eq!(ProviderAddress::parse(source).unwrap().to_string(), "hashicorp/aws");
        }
        assert!(!ProviderAddress::parse("host.test/hashicorp/aws").unwrap().is_official());
    }

    #[test]
    fn none_leads_out_of_the_cache() {
        for source in ["../a/b", "a/../b", "/a/b", "a\\b/c", ""] {
            assert_eq!(ProviderAddress::parse(source), None, "{source}");
        }
    }
}
