use crate::language::{DeclKind, Version};
use crate::model::{ModuleSource, Vcs};
use crate::rules::Ctx;

rule!(
    "unpinned-module-source",
    Hygiene,
    Warning,
    [Module(check)],
    options = Options,
    tflint = "terraform_module_pinned_source"
);

const DEFAULT_BRANCHES: [&str; 4] = ["main", "master", "default", "develop"];

#[derive(Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
struct Options {
    style: PinStyle,
    /// Further branches that are no pin.
    default_branches: Vec<String>,
}

/// What counts as a pin.
#[derive(Default, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
enum PinStyle {
    /// A commit, or a name that looks like a tag.
    #[default]
    Flexible,
    /// Only a version, or a commit's full hash.
    Semver,
}

fn check(cx: &Ctx) {
    for call in cx.module.all(DeclKind::Module) {
        let (Some(source), Some(ModuleSource::Remote(checkout))) =
            (call.value("source"), call.source())
        else {
            continue;
        };
        let Some(vcs) = checkout.vcs else { continue };
        let options = cx.options::<Options>(source.span);
        let is_default = |name| {
            DEFAULT_BRANCHES.contains(&name) || options.default_branches.iter().any(|it| it == name)
        };
        let problem = match checkout.revision() {
            None => "is not pinned".to_owned(),
            Some(name)
                if matches!(name.len(), 40 | 64)
                    && name.chars().all(|digit| digit.is_ascii_hexdigit()) =>
            {
                continue;
            }
            Some(name) if is_default(name) || seems_branch(name) => {
                format!("follows the branch `{name}`")
            }
            Some(name) if options.style == PinStyle::Semver && Version::parse(name).is_none() => {
                format!("is pinned to `{name}`, which is no version")
            }
            Some(_) => continue,
        };
        let parameter = if vcs == Vcs::Git { "ref" } else { "rev" };
        cx.report(source.span, format!("the source of `{}` {problem}", call.address))
            .help(format!("name a release, as in `?{parameter}=v1.2.0`"));
    }
}

/// A tag has a number in it, and after a slash it is a version, as in `vpc/v1.2.0`.
fn seems_branch(name: &str) -> bool {
    match name.rsplit_once('/') {
        Some((lead, _)) if lead.ends_with("tags") => false,
        Some((lead, last)) => {
            let is_for_work = lead.split('/').any(|part| {
                ["heads", "feature", "feat", "fix", "bugfix", "hotfix"].contains(&part)
            });
            is_for_work
                || !last.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit())
                || !last.contains('.')
        }
        None => !name.contains(|character: char| character.is_ascii_digit()),
    }
}
