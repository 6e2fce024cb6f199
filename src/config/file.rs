//! One `tfsift.toml`: its form, and the reading of it.
//!
//! Users keep these files, so a key may be added, but never changed or removed. The comments on the
//! fields become the descriptions in the JSON Schema.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::{Choice, schema, vocabulary};
use crate::diag::Severity;
use crate::language::Dialect;
use crate::rules::{Rule, RuleSet, Selector};
use crate::source::{Name, Position, ReadError, SourceFile, Span, paths};

#[derive(Debug, thiserror::Error)]
#[error("{shown_path}:{}:{}: {message}", position.line, position.column)]
pub struct ConfigError {
    pub path: PathBuf,
    shown_path: String,
    pub position: Position,
    pub message: String,
    /// The line, and the part of it that is meant.
    pub excerpt: Option<Box<(String, Range<usize>)>>,
}

/// A message about a range of the file.
pub(super) type Mistake = (Range<usize>, String);

/// The least severity that makes a check fail.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Error,
    Warning,
    #[default]
    Notice,
    Never,
}

impl FailOn {
    pub fn includes(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity == Severity::Error,
            Self::Warning => severity >= Severity::Warning,
            Self::Notice => true,
            Self::Never => false,
        }
    }
}

type Words = Vec<Spanned<String>>;
type RuleTables = BTreeMap<Spanned<String>, BTreeMap<Spanned<String>, toml::Value>>;

/// The configuration of tfsift, for the directory that holds the file and all below it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "tfsift.toml")]
pub(super) struct Written {
    /// Another configuration, to which this one adds.
    #[schemars(with = "Option<String>")]
    pub extend: Option<Spanned<String>>,
    /// The files with the project's own rules, as globs.
    #[schemars(with = "Vec<String>")]
    pub custom_rules: Words,
    /// The rules and groups to run, instead of `default`.
    #[schemars(with = "Option<Vec<String>>")]
    select: Option<Words>,
    /// The rules and groups to leave out.
    #[schemars(with = "Vec<String>")]
    ignore: Words,
    /// Files that get no findings and no fixes, in the patterns of `.gitignore`.
    #[schemars(with = "Vec<String>")]
    exclude: Words,
    fail_on: Option<FailOn>,
    /// The one tool that runs the code. Without it, what either accepts is accepted.
    dialect: Option<Dialect>,
    /// A file of findings that are known, and so are not shown.
    baseline: Option<PathBuf>,
    #[schemars(with = "schema::RuleTables")]
    rules: RuleTables,
    /// Settings for some paths. Later ones win.
    overrides: Vec<WrittenOverride>,
    /// The variable files with which root modules are run, once for each environment.
    roots: Vec<WrittenRoot>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Override")]
struct WrittenOverride {
    /// The files that it is for, in the patterns of `.gitignore`.
    #[schemars(with = "Vec<String>")]
    paths: Words,
    /// The rules and groups to run there, instead of those selected so far.
    #[schemars(with = "Option<Vec<String>>")]
    select: Option<Words>,
    /// Further rules and groups to run there.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    extend_select: Words,
    /// Further rules and groups to leave out there.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    ignore: Words,
    #[serde(default)]
    #[schemars(with = "schema::RuleTables")]
    rules: RuleTables,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Root")]
struct WrittenRoot {
    /// The directories of the modules, as globs.
    #[schemars(with = "Vec<String>")]
    paths: Words,
    /// As for `-var-file`: relative to each module, and later ones win. `{module}` is the name of the module's directory, and `{env}` makes one environment for each name that matches.
    #[schemars(with = "Vec<String>")]
    var_files: Words,
}

#[derive(Clone, Default)]
pub(super) struct RuleSettings {
    pub severity: Option<Severity>,
    pub fix: Option<bool>,
    pub options: toml::Table,
}

/// What the top of a file, or one of its overrides, says about rules.
#[derive(Default)]
pub(super) struct Layer {
    pub choice: Choice,
    pub rules: Vec<(Name, RuleSettings)>,
}

pub(super) struct Root {
    pub dirs: GlobSet,
    /// Where the first of them is written.
    pub place: Range<usize>,
    pub var_files: Words,
}

pub(super) struct Config {
    pub dir: PathBuf,
    pub top: Layer,
    pub exclude: Gitignore,
    pub fail_on: Option<FailOn>,
    pub dialect: Option<Dialect>,
    pub baseline: Option<PathBuf>,
    pub overrides: Vec<(Gitignore, Layer)>,
    pub roots: Vec<Root>,
}

impl ConfigError {
    pub(super) fn unreadable(path: &Path, error: &ReadError, working_dir: &Path) -> Self {
        Self {
            path: path.to_owned(),
            shown_path: paths::relative(path, working_dir),
            position: Position { line: 1, column: 1 },
            message: format!("cannot read it: {error}"),
            excerpt: None,
        }
    }

    pub(super) fn new(file: &SourceFile, (range, message): Mistake, working_dir: &Path) -> Self {
        let start = file.content_start();
        Self {
            excerpt: None,
            ..Self::at(
                file,
                file.span(start + range.start..start + range.end),
                message,
                working_dir,
            )
        }
    }

    pub(super) fn at(file: &SourceFile, span: Span, message: String, working_dir: &Path) -> Self {
        let (position, shown_path) =
            (file.position(span.start()), paths::relative(&file.path, working_dir));
        let excerpt = file.line_range(position.line - 1).map(|line| {
            let within = |offset: usize| offset.clamp(line.start, line.end) - line.start;
            (file.text[line.clone()].to_owned(), within(span.start())..within(span.end()))
        });
        Self {
            path: file.path.clone(),
            shown_path,
            position,
            message,
            excerpt: excerpt.map(Box::new),
        }
    }
}

impl Written {
    pub fn read(file: &SourceFile) -> Result<Self, Mistake> {
        let text = &file.text[file.content_start()..];
        toml::from_str(text).map_err(|error| {
            let as_told =
                || (error.span().unwrap_or_default(), error.message().trim_end().to_owned());
            vocabulary::unknown_word(text).unwrap_or_else(as_told)
        })
    }
}

impl Config {
    pub fn new(written: Written, dir: PathBuf, known: &RuleSet) -> Result<Self, Mistake> {
        let overrides = written.overrides.iter().map(|it| {
            let layer = layer(known, it.select.as_ref(), &it.extend_select, &it.ignore, &it.rules)?;
            Ok((patterns(&it.paths)?, layer))
        });
        let root = |it: &WrittenRoot| {
            let place = it.paths.first().map(Spanned::span).unwrap_or_default();
            Ok(Root { dirs: globs(&it.paths)?, place, var_files: it.var_files.clone() })
        };
        Ok(Self {
            top: layer(
                known,
                written.select.as_ref(),
                &Vec::new(),
                &written.ignore,
                &written.rules,
            )?,
            exclude: patterns(&written.exclude)?,
            fail_on: written.fail_on,
            dialect: written.dialect,
            baseline: written.baseline.map(|it| dir.join(it)),
            overrides: overrides.collect::<Result<_, _>>()?,
            roots: written.roots.iter().map(root).collect::<Result<_, _>>()?,
            dir,
        })
    }
}

fn layer(
    known: &RuleSet,
    select: Option<&Words>,
    extend: &Words,
    ignore: &Words,
    tables: &RuleTables,
) -> Result<Layer, Mistake> {
    let selectors = |names: &Words| -> Result<Vec<_>, _> {
        let parse = |name: &Spanned<String>| {
            let selector = Selector::of(name.get_ref());
            known
                .check(&selector)
                .map(|()| selector)
                .map_err(|error| (name.span(), error.to_string()))
        };
        names.iter().map(parse).collect()
    };
    let choice = Choice {
        select: select.map(selectors).transpose()?,
        extend: selectors(extend)?,
        ignore: selectors(ignore)?,
    };
    let mut rules = Vec::new();
    for (name, table) in tables {
        for rule in known.named(name.get_ref()).map_err(|it| (name.span(), it.to_string()))? {
            let mut settings = RuleSettings::default();
            for (key, value) in table {
                settings
                    .set(rule, key.get_ref(), value)
                    .map_err(|message| (key.span(), message))?;
            }
            rules.push((rule.name.clone(), settings));
        }
    }
    Ok(Layer { choice, rules })
}

impl RuleSettings {
    fn set(&mut self, rule: &Rule, key: &str, value: &toml::Value) -> Result<(), String> {
        let explain = |error: toml::de::Error| {
            vocabulary::unknown_option(rule, key, value)
                .unwrap_or_else(|| error.message().trim_end().to_owned())
        };
        if key == "severity" {
            self.severity = Some(value.clone().try_into().map_err(explain)?);
            return Ok(());
        }
        if key == "fix" {
            self.fix = Some(value.clone().try_into().map_err(explain)?);
            return Ok(());
        }
        let keys = schema::keys_of(rule);
        let Some(options) = rule.options.as_ref().filter(|_| keys.iter().any(|it| it == key))
        else {
            return Err(vocabulary::unknown(
                "key",
                key,
                &keys.iter().map(String::as_str).collect::<Vec<_>>(),
            ));
        };
        self.options.insert(key.to_owned(), value.clone());
        (options.read)(self.options.clone()).map(drop).map_err(explain)
    }
}

fn patterns(written: &Words) -> Result<Gitignore, Mistake> {
    let mut builder = GitignoreBuilder::new("");
    for pattern in written {
        // `./x` reads as "from here", which git writes as `/x`.
        let line = pattern.get_ref().strip_prefix('.').filter(|it| it.starts_with('/'));
        builder
            .add_line(None, line.unwrap_or(pattern.get_ref()))
            .map_err(|it| (pattern.span(), it.to_string()))?;
    }
    builder.build().map_err(|error| (0..0, error.to_string()))
}

fn globs(written: &Words) -> Result<GlobSet, Mistake> {
    let mut builder = GlobSetBuilder::new();
    for pattern in written {
        let text = pattern.get_ref().trim_start_matches("./").trim_matches('/');
        let text = if text.is_empty() { "." } else { text };
        let glob = GlobBuilder::new(text).literal_separator(true).build();
        builder.add(glob.map_err(|it| (pattern.span(), it.to_string()))?);
    }
    builder.build().map_err(|error| (0..0, error.to_string()))
}
