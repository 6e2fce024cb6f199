//! The commands that describe tfsift itself.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use clap::CommandFactory;
use clap_mangen::Man;
use regex_lite::Regex;
use termimad::{Alignment, MadSkin};

use super::args::Args;
use super::{Error, print, working_dir};
use crate::config::Settings;
use crate::custom;
use crate::engine::Workspace;
use crate::report::printable;
use crate::rules::RuleSet;

/// With those of the configuration for the working directory.
pub(super) fn known_rules() -> Result<RuleSet, Error> {
    let mut workspace = Workspace::new()?;
    workspace.nearest_chain(&Settings::new(working_dir()?))?;
    Ok(workspace.rules().clone())
}

pub(super) fn list_rules(rules: &RuleSet, out: &mut dyn Write) -> io::Result<()> {
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    rules.iter().try_for_each(|rule| {
        let (group, severity) = (rule.group.name(), rule.severity.name());
        writeln!(
            out,
            "{:width$}  {group:11}  {severity:7}  {}",
            rule.name,
            printable(rule.summary())
        )
    })
}

pub(super) fn explain(name: &str) -> Result<(), Error> {
    let rules = if name.starts_with(custom::PREFIX) { known_rules()? } else { RuleSet::builtin() };
    let pages: Vec<_> = rules.named(name)?.into_iter().map(|rule| &*rule.page).collect();
    let page = pages.join("\n");
    let text = if io::stdout().is_terminal() { rendered(&page) } else { printable(&page) };
    print(|out| out.write_all(text.as_bytes()))
}

fn rendered(page: &str) -> String {
    let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let mut skin = if has_colour { MadSkin::default() } else { MadSkin::no_style() };
    for style in &mut skin.headers {
        style.align = Alignment::Left;
    }
    skin.code_block.left_margin = 4;
    // A link leads to a file that is not there beside the binary.
    let link = Regex::new(r"\[([^\]\n]+)\]\([^)\s]+\)").expect("the pattern is valid");
    skin.text(&printable(&link.replace_all(page, "$1")), None).to_string()
}

/// Puts each rule's page into `dir`, where an editor can open it.
pub(super) fn write_pages(rules: &RuleSet, dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    rules.iter().try_for_each(|rule| {
        let path = dir.join(format!("{}.md", rule.name));
        if fs::read_to_string(&path).is_ok_and(|text| text == rule.page) {
            Ok(())
        } else {
            fs::write(path, &*rule.page)
        }
    })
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
