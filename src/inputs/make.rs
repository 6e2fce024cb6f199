//! Makefiles. Make keeps quotes, and gives each line of a recipe its own shell.

use std::cell::Cell;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::FxHashSet;

use super::Loss;
use super::course::Course;
use super::reader::Reader;
use super::shell::{Script, Shell, Variables};
use super::spelling::{has_hole, hole};
use crate::diag::Reason;
use crate::limits::Limit;
use crate::source::{SourceFile, kind, paths};

/// `[targets:] [export] NAME = value`, with any of make's operators.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^\s*(?:([^:=#]+):\s*)??((?:(?:export|override)\s+)*)([^\s:=#+?!]+)\s*(::?=|[?+!]?=)[ \t]*([^#]*)").expect("the pattern is valid")
});

#[derive(Default)]
struct Makefile<'r> {
    /// The values as written, to be expanded when they are used.
    settings: Vec<Setting<'r>>,
    exported: Vec<String>,
    exports_all: bool,
    has_one_shell: bool,
    /// Whether it has something that changes variables or shells in a way that is not followed.
    has_unmodelled: bool,

    rules: Vec<Rule<'r>>,
    /// The limit at which an expansion stopped, if any did.
    exceeded: Cell<Option<Limit>>,
}

struct Rule<'r> {
    targets: String,
    prerequisites: String,
    file: &'r SourceFile,
    recipe: Vec<Range<usize>>,
}

struct Setting<'r> {
    name: &'r str,
    value: String,
    file: &'r SourceFile,
    ranges: (Range<usize>, Range<usize>),
    targets: Option<&'r str>,
    is_conditional: bool,
}

/// The lines of `file`, each with those that continue it.
fn logical_lines(file: &SourceFile) -> Vec<Range<usize>> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    for line in (0..).map_while(|line| file.line_range(line)) {
        match lines.last_mut().filter(|last| file.text[..last.end].ends_with('\\')) {
            Some(last) => last.end = line.end,
            None => lines.push(line),
        }
    }
    lines
}

impl<'r> Makefile<'r> {
    fn parse(
        &mut self,
        reader: &mut Reader<'r>,
        file: &'r SourceFile,
        bases: &[PathBuf],
        depth: usize,
    ) {
        let (mut conditions, mut in_define) = (0_usize, false);
        for range in logical_lines(file) {
            let line = &file.text[range.clone()];
            let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
            match words.next().unwrap_or_default() {
                "endef" => in_define = false,
                _ if in_define => {}
                _ if line.starts_with('\t') && !self.rules.is_empty() => {
                    self.rules
                        .last_mut()
                        .into_iter()
                        .for_each(|rule| rule.recipe.push(range.clone()));
                }
                "define" => in_define = true,
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => conditions += 1,
                "endif" => conditions = conditions.saturating_sub(1),
                "include" | "-include" | "sinclude" => {
                    for path in words {
                        let included = reader.load(&self.expand(path, "", 0), bases);
                        self.has_unmodelled |= included.is_none();
                        if let Some(included) = included.filter(|included| included.id != file.id)
                            && reader.admits(Limit::MakeDepth, depth + 1)
                        {
                            self.parse(reader, included, bases, depth + 1);
                        }
                    }
                }
                ".EXPORT_ALL_VARIABLES:" => self.exports_all = true,
                ".ONESHELL:" => self.has_one_shell = true,
                "unexport" | "undefine" | ".IGNORE:" => self.has_unmodelled = true,
                "export" if !line.split('$').next().unwrap_or_default().contains('=') => {
                    let names = self.expand(&words.collect::<Vec<_>>().join(" "), "", 0);
                    self.exports_all |= names.is_empty() || has_hole(&names);
                    self.exported.extend(names.split_whitespace().map(str::to_owned));
                }
                _ if self.assign(file, range.clone(), conditions > 0).is_some() => {}
                "" => {}
                _ => self.rules.extend(line.split_once(':').map(|(targets, rest)| Rule {
                    targets: targets.to_owned(),
                    prerequisites: rest.split('#').next().unwrap_or(rest).to_owned(),
                    file,
                    recipe: Vec::new(),
                })),
            }
        }
    }

    fn assign(
        &mut self,
        file: &'r SourceFile,
        range: Range<usize>,
        is_conditional: bool,
    ) -> Option<()> {
        let parts = ASSIGNMENT.captures(&file.text[range.clone()])?;
        let (name, value) = (parts.get(3)?, parts.get(5)?);
        let earlier =
            self.settings.iter().rfind(|it| it.name == name.as_str()).map(|it| it.value.clone());
        let written = value
            .as_str()
            .split("\\\n")
            .flat_map(|it| it.split("\\\r\n"))
            .collect::<Vec<_>>()
            .join(" ");
        if parts[2].contains("export") {
            self.exported.push(name.as_str().to_owned());
        }
        let text = match (&parts[4], earlier) {
            _ if written.ends_with('\\') || file.text.contains("$(eval") => hole(name.as_str()),
            ("?=", Some(_)) => return Some(()),
            ("+=", Some(earlier)) => format!("{earlier} {written}"),
            ("!=", _) => hole(name.as_str()),
            // A default for anything but a Terraform variable is there to be overridden.
            ("?=", None) if !name.as_str().starts_with("TF_VAR_") => hole(name.as_str()),
            _ => written,
        };
        let shift = |part: regex_lite::Match| range.start + part.start()..range.start + part.end();
        let targets = parts.get(1).map(|it| it.as_str());
        self.settings.push(Setting {
            name: name.as_str(),
            value: text,
            file,
            ranges: (shift(name), shift(value)),
            targets,
            is_conditional,
        });
        Some(())
    }

    fn visible<'m>(&'m self, targets: &'m str) -> impl DoubleEndedIterator<Item = &'m Setting<'r>> {
        let applies = |own: &str| {
            own.split_whitespace().any(|it| targets.split_whitespace().any(|target| target == it))
        };
        self.settings.iter().filter(move |it| it.targets.is_none_or(applies))
    }

    fn admits(&self, limit: Limit, amount: usize) -> bool {
        limit.admit(amount).map_err(|limit| self.exceeded.set(Some(limit))).is_ok()
    }

    fn expand(&self, text: &str, targets: &str, depth: usize) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            let mut open = 0;
            let end = after.char_indices().find(|(_, it)| {
                open += i32::from("({".contains(*it)) - i32::from(")}".contains(*it));
                open <= 0
            });
            let reference = &after[..end.map_or(after.len(), |(at, it)| at + it.len_utf8())];
            let name = reference.trim_matches(['(', ')', '{', '}']);
            let setting = self.visible(targets).rfind(|it| it.name == name);
            let is_plain = |setting: &&Setting| {
                !setting.is_conditional
                    && !kind::is_dotenv(&setting.file.path)
                    && !setting.value.trim().is_empty()
                    && self.admits(Limit::MakeDepth, depth + 1)
                    && self.admits(Limit::References, setting.value.matches('$').count())
            };
            expanded += before;
            expanded += &match (name, setting.filter(is_plain)) {
                ("$", _) => "$".to_owned(),
                ("CURDIR" | "PWD" | "shell pwd", None) => ".".to_owned(),
                (_, Some(setting)) => self.expand(&setting.value, targets, depth + 1),
                _ => hole(name),
            };
            rest = &after[reference.len()..];
        }
        expanded + rest
    }

    /// Whether a rule's shells start as [`Self::environment`] says, after the `understood` targets.
    fn is_modelled(&self, rule: &Rule, understood: &FxHashSet<&str>) -> bool {
        let is_needed_by = |other: &str| {
            self.rules.iter().any(|needer| {
                needer.targets.trim() == other.trim()
                    && needer
                        .prerequisites
                        .split_whitespace()
                        .any(|needed| needed == rule.targets.trim())
            })
        };
        // A target hands its own variables down to its prerequisites.
        let is_odd = |setting: &Setting| {
            setting.targets.is_some_and(is_needed_by)
                || (setting.name == "SHELL" && !setting.value.contains("sh"))
        };
        !self.has_unmodelled
            && !self.settings.iter().any(is_odd)
            && rule.prerequisites.split_whitespace().all(|needed| understood.contains(needed))
    }

    /// What the shells of a rule start with.
    fn environment(&self, targets: &str) -> Variables {
        let mut variables = Variables::default();
        for setting in self.visible(targets) {
            let is_exported = self.exports_all || self.exported.iter().any(|it| it == setting.name);
            if !is_exported && !setting.name.starts_with("TF_VAR_") {
                continue;
            }
            let spans = (
                setting.file.span(setting.ranges.0.clone()),
                setting.file.span(setting.ranges.1.clone()),
            );
            let before = setting.is_conditional.then(|| variables.clone());
            let set = if is_exported { Variables::inherit } else { Variables::set };
            set(
                &mut variables,
                setting.name,
                self.expand(&setting.value, targets, 0),
                setting.file,
                spans,
            );
            if let Some(before) = before {
                variables.merge(before);
            }
            if [format!("$({})", setting.name), format!("${{{}}}", setting.name)]
                .iter()
                .any(|read| self.rules.iter().any(|rule| rule.file.text.contains(read)))
            {
                variables.read(setting.name);
                variables.start_value();
            }
        }
        variables
    }
}

pub(super) fn read(reader: &mut Reader, file: &SourceFile) -> Result<(), Reason> {
    if file.text.contains(".RECIPEPREFIX") {
        return Err(Reason::unread("it changes the prefix of recipes"));
    }
    let bases = vec![paths::parent(&file.path).to_owned()];
    let mut makefile = Makefile::default();
    makefile.parse(reader, reader.files.sources.file(file.id), &bases, 0);
    let (mut has_run_terraform, mut understood) = (false, FxHashSet::default());
    // Any target may be a file, which a prerequisite makes.
    let mut start = Course::within(file.span(0..file.text.len()));
    makefile
        .rules
        .iter()
        .for_each(|rule| start.note_writing(&makefile.expand(&rule.targets, "", 0)));
    for rule @ Rule { targets, file: written_in, recipe: lines, .. } in &makefile.rules {
        let mut course = start.clone();
        let ignores_failure = |line: &Range<usize>| {
            written_in.text[line.clone()].trim_start_matches(['\t', ' ', '@', '+']).starts_with('-')
        };
        let mut is_modelled =
            makefile.is_modelled(rule, &understood) && !lines.iter().any(ignores_failure);
        let command = |line: &Range<usize>| {
            makefile.expand(
                written_in.text[line.clone()].trim_start_matches(['\t', ' ', '@', '-', '+']),
                targets,
                0,
            )
        };
        let scripts: Vec<_> = match (lines.first(), lines.last()) {
            (Some(first), Some(last)) if makefile.has_one_shell => {
                vec![Script::embedded(
                    written_in,
                    first.start..last.end,
                    &lines.iter().map(command).collect::<Vec<_>>().join("\n"),
                )]
            }
            _ => lines
                .iter()
                .map(|line| Script::embedded(written_in, line.clone(), &command(line)))
                .collect(),
        };
        let (variables, mut lost) = (makefile.environment(targets), Vec::new());
        for script in scripts {
            let mut shell = Shell::new(reader, file, bases.clone(), variables.clone());
            (shell.lost, shell.is_modelled) = (lost, is_modelled);
            shell.course = course;
            shell.run_step(&script);
            is_modelled = shell.is_modelled;
            course = shell.course.clone();
            has_run_terraform |= shell.has_run_terraform;
            lost = shell.into_lost(Loss::EarlierLine);
            lost.retain(|it| variables.for_terraform().all(|own| own.span != it.span));
        }
        if is_modelled {
            understood.extend(targets.split_whitespace());
        }
    }
    if !has_run_terraform {
        Shell::new(reader, file, bases, makefile.environment("")).imply_terraform();
    }
    if let Some(limit) = makefile.exceeded.get() {
        reader.skip(limit);
    }
    Ok(())
}
