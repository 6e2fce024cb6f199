//! The commands that describe tfsift itself.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;

use super::args::Args;
use super::{Error, print};
use crate::rules::RuleSet;

pub(super) fn list_rules(out: &mut dyn Write) -> io::Result<()> {
    let rules = RuleSet::builtin();
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    rules.iter().try_for_each(|rule| {
        let (group, severity) = (rule.group.name(), rule.severity.name());
        writeln!(out, "{:width$}  {group:11}  {severity:7}  {}", rule.name, rule.summary())
    })
}

pub(super) fn explain(name: &str) -> Result<(), Error> {
    let rules = RuleSet::builtin();
    let pages: Vec<_> = rules.named(name)?.into_iter().map(|rule| &*rule.page).collect();
    print(|out| out.write_all(pages.join("\n").as_bytes()))
}

pub(super) fn completions(shell: clap_complete::Shell, out: &mut dyn Write) -> io::Result<()> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Args::command(), "tfsift", &mut script);
    out.write_all(&script)
}

/// One page, with a section for each command that has options.
pub(super) fn man_page(out: &mut dyn Write) -> io::Result<()> {
    let command = Args::command();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_description_section(out)?;
    writeln!(out, ".SH COMMANDS")?;
    for it in command.get_subcommands() {
        writeln!(out, ".TP\n.B tfsift {}\n{}", it.get_name(), it.get_about().unwrap_or_default())?;
    }
    for it in command.get_subcommands().filter(|it| it.get_opts().next().is_some()) {
        let mut options = Vec::new();
        Man::new(it.clone()).render_options_section(&mut options)?;
        writeln!(out, ".SH \"TFSIFT {}\"", it.get_name().to_uppercase())?;
        out.write_all(String::from_utf8_lossy(&options).replace("\n.SH ", "\n.SS ").as_bytes())?;
    }
    let examples = command.get_after_help().unwrap_or_default().to_string();
    writeln!(out, ".SH EXAMPLES\n.nf{}\n.fi", examples.trim_start_matches("Examples:"))
}
