//! What a file's name says about it. Nothing else looks at names or suffixes.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

pub const SETTINGS_FILE: &str = "tfsift.toml";
pub const LOCK_FILE: &str = ".terraform.lock.hcl";
pub const UNIT_FILE: &str = "terragrunt.hcl";

/// The words before `.hcl` or `.json` of files that name a module's declarations from outside.
const COMPANIONS: [&str; 4] = ["tfquery", "tfcomponent", "tfdeploy", "tfstack"];
/// The words before `.hcl` of files for tools that have nothing to do with Terraform.
const UNRELATED: [&str; 3] = ["pkr", "pkrvars", "nomad"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A part of a module. Terraform leaves out one that `is_tofu`.
    Configuration {
        is_tofu: bool,
        is_override: bool,
    },
    /// A variable file, with its turn if Terraform loads it by itself.
    Variables(Option<Turn>),
    Test {
        is_tofu: bool,
    },
    /// What a `mock_provider` loads.
    Mock,
    /// A query or a stack.
    Companion,
    /// The file that makes its directory a terragrunt unit.
    Unit,
    /// Any other HCL, which a unit may include under any name.
    Includable,
    /// tfsift's own configuration.
    Settings,
    Runner(Runner),
    Other,
}

/// When Terraform loads a variable file that no flag names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    First,
    FirstJson,
    ByName,
}

/// A file that may run Terraform, or set up its environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Shell,
    Envrc,
    /// It has no extension, so only its first line tells whether it is a script.
    Program,
    Make,
    Github,
    Gitlab,
    /// Only its text tells it from other YAML.
    Azure,
    Atlantis,
    Compose,
    Dockerfile,
    Dotenv,
    /// It is not understood, and counts only for the names that it mentions.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Hcl,
    Json,
    Other,
}

/// A file such as `main.tf.j2`, from which a tool makes a configuration file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precursor {
    Encrypted,
    Template,
}

fn name_of(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

fn split_extension(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or((name, ""))
}

fn has_extension_among(path: &Path, extensions: &[&str]) -> bool {
    name_of(path).split('.').skip(1).any(|part| extensions.contains(&part))
}

impl FileKind {
    pub fn of(path: &Path) -> Self {
        let name = name_of(path);
        let (is_hidden, json_stem) = (name.starts_with('.'), name.strip_suffix(".json"));
        match split_extension(json_stem.unwrap_or(&name)) {
            _ if name == SETTINGS_FILE => Self::Settings,
            _ if json_stem.unwrap_or(&name) == UNIT_FILE => Self::Unit,
            // macOS keeps the attributes of a file beside it under such a name.
            (stem, "tfvars") if name.starts_with("._") && split_extension(stem).1 != "auto" => {
                Self::Other
            }
            (stem, extension @ ("tf" | "tofu")) if !is_hidden => Self::Configuration {
                is_tofu: extension == "tofu",
                is_override: stem == "override" || stem.ends_with("_override"),
            },
            (stem, "tfvars") => Self::Variables(match (stem, json_stem) {
                ("terraform", None) => Some(Turn::First),
                ("terraform", Some(_)) => Some(Turn::FirstJson),
                _ => (split_extension(stem).1 == "auto").then_some(Turn::ByName),
            }),
            (_, word) if json_stem.is_some() && !is_hidden => {
                Self::of_companion(word).unwrap_or(Self::Other)
            }
            (stem, "hcl") if json_stem.is_none() && !is_hidden => match split_extension(stem).1 {
                word if UNRELATED.contains(&word) => Self::Other,
                word => Self::of_companion(word).unwrap_or(Self::Includable),
            },
            _ => Runner::of(path, &name).map_or(Self::Other, Self::Runner),
        }
    }

    fn of_companion(word: &str) -> Option<Self> {
        match word {
            "tftest" | "tofutest" => Some(Self::Test { is_tofu: word == "tofutest" }),
            "tfmock" => Some(Self::Mock),
            _ => COMPANIONS.contains(&word).then_some(Self::Companion),
        }
    }

    pub fn is_test_or_mock(self) -> bool {
        matches!(self, Self::Test { .. } | Self::Mock)
    }

    pub fn is_configuration(self) -> bool {
        matches!(self, Self::Configuration { .. })
    }

    pub fn is_variables(self) -> bool {
        matches!(self, Self::Variables(_))
    }

    pub fn turn(self) -> Option<Turn> {
        if let Self::Variables(turn) = self { turn } else { None }
    }

    /// Whether it is a variable file that Terraform loads by itself.
    pub fn is_automatic(self) -> bool {
        self.turn().is_some()
    }

    /// Whether it may pass values to Terraform.
    pub fn is_source(self) -> bool {
        !matches!(self, Self::Configuration { .. } | Self::Settings | Self::Other)
    }
}

impl Runner {
    fn of(path: &Path, name: &str) -> Option<Self> {
        let is_workflow = || path.parent().is_some_and(|dir| dir.ends_with(".github/workflows"));
        let names_image = |part: &str| {
            part.eq_ignore_ascii_case("dockerfile") || part.eq_ignore_ascii_case("containerfile")
        };
        Some(match (name, split_extension(name).1) {
            (_, "tpl" | "tftpl" | "md" | "tf" | "tofu" | "hcl" | "json") => return None,
            (_, "example" | "sample" | "template" | "dist" | "ps1" | "bat" | "cmd" | "groovy") => {
                Self::Opaque
            }
            (".envrc", _) => Self::Envrc,
            ("atlantis.yaml" | "atlantis.yml", _) => Self::Atlantis,
            (_, "sh" | "bash" | "zsh") => Self::Shell,
            ("Makefile" | "makefile" | "GNUmakefile", _) | (_, "mk") => Self::Make,
            (_, "yml" | "yaml") if is_workflow() => Self::Github,
            (_, "yml" | "yaml") if name.contains("gitlab-ci") => Self::Gitlab,
            (_, "yml" | "yaml") if name.trim_start_matches("docker-").starts_with("compose") => {
                Self::Compose
            }
            _ if name.split('.').any(names_image) => Self::Dockerfile,
            _ if is_dotenv(path) => Self::Dotenv,
            _ if !name.contains('.') => Self::Program,
            (_, "yml" | "yaml") => Self::Opaque,
            _ => return None,
        })
    }
}

impl Notation {
    pub fn of(path: &Path) -> Self {
        match split_extension(&name_of(path)).1 {
            "tf" | "tofu" | "tfvars" | "hcl" => Self::Hcl,
            "json" => Self::Json,
            _ => Self::Other,
        }
    }
}

impl Precursor {
    pub fn of(path: &Path) -> Option<Self> {
        let name = name_of(path);
        // Some tools give the result its `.tf` themselves.
        match name
            .rsplit_once(".tf.")
            .or_else(|| {
                name.rsplit_once('.').filter(|(stem, rest)| *rest == "jinja" && !stem.contains('.'))
            })?
            .1
        {
            "enc" | "gpg" | "age" | "secret" => Some(Self::Encrypted),
            "j2" | "jinja" | "jinja2" | "erb" | "tmpl" | "gotmpl" | "tpl" | "template" | "in" => {
                Some(Self::Template)
            }
            _ => None,
        }
    }
}

pub fn is_configuration(path: &Path) -> bool {
    FileKind::of(path).is_configuration()
}

pub fn is_override(path: &Path) -> bool {
    matches!(FileKind::of(path), FileKind::Configuration { is_override: true, .. })
}

/// The `.tf` file that OpenTofu leaves out in favour of the `.tofu` file at `path`.
pub fn terraform_twin(path: &Path) -> Option<PathBuf> {
    let name = name_of(path);
    let (stem, rest) =
        name.rsplit_once(".tofu").filter(|(_, rest)| matches!(*rest, "" | ".json"))?;
    Some(path.with_file_name(format!("{stem}.tf{rest}")))
}

/// Whether the file holds environment variables, whatever reads it: `.env.example` and `a.env.sh` too.
pub fn is_dotenv(path: &Path) -> bool {
    has_extension_among(path, &["env", "envrc"])
}

/// Whether its name, or its directory's, says that it is for `-backend-config`.
pub fn may_configure_backend(path: &Path) -> bool {
    let is_named = path.ancestors().take(2).any(|part| name_of(part).contains("backend"));
    let name = name_of(path);
    is_named
        && ["tfbackend", "hcl", "tfvars", "conf", "config", "cfg"]
            .contains(&split_extension(&name).1)
}

pub fn may_hold_secrets(path: &Path) -> bool {
    is_dotenv(path)
        || has_extension_among(path, &["pem", "key"])
        || name_of(path).contains("secret")
}

/// Whether it is a shell script, or a template for one.
pub fn is_for_shell(path: &Path) -> bool {
    has_extension_among(path, &["sh"])
}

/// Whether its name says that it is there to be copied and filled in.
pub fn is_sample(path: &Path) -> bool {
    ["sample", "example", "template"].iter().any(|word| name_of(path).contains(word))
}

/// Whether it shows what a variable file should hold, as `prod.tfvars.example` does.
pub fn is_variables_sample(path: &Path) -> bool {
    name_of(path).contains(".tfvars.")
}

/// Whether it is a key or an archive, which a build or each user makes rather than commits.
pub fn is_artifact(path: &Path) -> bool {
    const EXTENSIONS: [&str; 10] =
        ["cert", "crt", "pem", "key", "pub", "pfx", "zip", "jar", "gz", "tgz"];
    EXTENSIONS.contains(&split_extension(&name_of(path)).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_told_apart() {
        let configuration = |is_tofu, is_override| FileKind::Configuration { is_tofu, is_override };
        for (name, kind) in [
            ("a.tf.json", configuration(false, false)),
            ("a_override.tofu", configuration(true, true)),
            (".a.tf", FileKind::Other),
            ("terraform.tfvars.json", FileKind::Variables(Some(Turn::FirstJson))),
            ("a.auto.tfvars", FileKind::Variables(Some(Turn::ByName))),
            ("auto.tfvars", FileKind::Variables(None)),
            ("a.tftest.json", FileKind::Test { is_tofu: false }),
            ("a.tfquery.hcl", FileKind::Companion),
            ("root.hcl", FileKind::Includable),
            ("image.pkr.hcl", FileKind::Other),
            (".terraform.lock.hcl", FileKind::Other),
            (".env.example", FileKind::Runner(Runner::Opaque)),
            (".github/workflows/a.yml", FileKind::Runner(Runner::Github)),
        ] {
            assert_eq!(FileKind::of(Path::new(name)), kind, "{name}");
        }
    }
}
