use regex_lite::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::language::DeclKind;
use crate::rules::Ctx;

rule!(
    "naming-convention",
    Style,
    Notice,
    [Module(check)],
    options = Options,
    tflint = "terraform_naming_convention"
);

/// The convention for all names, and those for single kinds.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Options {
    format: Option<Format>,
    /// A regular expression that names must match, instead of a format.
    custom: Option<Pattern>,
    resource: Convention,
    data: Convention,
    module: Convention,
    variable: Convention,
    output: Convention,
    locals: Convention,
    check: Convention,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Convention {
    format: Option<Format>,
    custom: Option<Pattern>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    SnakeCase,
    MixedSnakeCase,
    None,
}

#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "String")]
struct Pattern(#[schemars(with = "String")] Regex);

impl TryFrom<String> for Pattern {
    type Error = regex_lite::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Regex::new(&text).map(Self)
    }
}

fn check(cx: &Ctx) {
    for decl in cx.module.decls.iter().filter(|it| it.is_readable()) {
        let options = cx.options::<Options>(decl.span);
        let own = match decl.kind() {
            DeclKind::Resource => &options.resource,
            DeclKind::Data => &options.data,
            DeclKind::Module => &options.module,
            DeclKind::Variable => &options.variable,
            DeclKind::Output => &options.output,
            DeclKind::Local => &options.locals,
            DeclKind::Check => &options.check,
            _ => continue,
        };
        let name = decl.name();
        let custom =
            own.custom.as_ref().or(options.custom.as_ref().filter(|_| own.format.is_none()));
        let wanted = match (custom, own.format.or(options.format).unwrap_or(Format::SnakeCase)) {
            (Some(Pattern(regex)), _) if !regex.is_match(name) => {
                format!("does not match `{regex}`")
            }
            (None, Format::SnakeCase)
                if !is_snake_case(name) || name.contains(char::is_uppercase) =>
            {
                "is not in snake_case".to_owned()
            }
            (None, Format::MixedSnakeCase) if !is_snake_case(name) => {
                "is not in Mixed_Snake_Case".to_owned()
            }
            _ => continue,
        };
        let has_state = matches!(decl.kind(), DeclKind::Resource | DeclKind::Module);
        cx.report(decl.span, format!("the name of the {} `{name}` {wanted}", decl.kind().noun()))
            .help(if has_state { "rename it, and add a `moved` block" } else { "rename it" });
    }
}

fn is_snake_case(name: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_alphanumeric());
    name.split('_').all(is_word)
}
