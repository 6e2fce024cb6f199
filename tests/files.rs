//! One test for each rule page, Markdown suite, case and syntax sample. See docs/testing.md.

mod support;

use std::path::Path;

use datatest_stable::Result;
use serde::Deserialize;
use support::{Finding, Project};

datatest_stable::harness! {
    { test = page, root = "rules", pattern = r"\.md$" },
    { test = suite, root = "tests/suites", pattern = r"\.md$" },
    { test = case, root = "fixtures/cases", pattern = r"case\.toml$" },
    { test = respelt_case, root = "fixtures/cases", pattern = r"case\.toml$" },
    { test = syntax, root = "fixtures/syntax", pattern = r"\.tf$" },
}

/// The files of each `##` section: its fenced blocks, each named by the line before it.
fn examples(markdown: &str) -> Vec<(&str, Vec<(&str, &str)>)> {
    let sections = markdown.split("\n## ").skip(1).filter_map(|section| section.split_once('\n'));
    let examples = sections.map(|(title, text)| {
        let pieces: Vec<_> = text.split("```").collect();
        let files = pieces.chunks_exact(2).map(|pair| {
            let lead = pair[0].trim_end().lines().last().unwrap_or_default();
            let name = lead.strip_prefix('`').and_then(|it| it.strip_suffix("`:"));
            (name.unwrap_or("main.tf"), pair[1].split_once('\n').map_or("", |it| it.1))
        });
        (title, files.collect::<Vec<_>>())
    });
    examples.filter(|(_, files)| !files.is_empty()).collect()
}

/// Requires exactly the findings that comments announce: `# error: rule "part of the message"`.
fn check_example(title: &str, files: &[(&str, &str)], args: &[&str]) -> Result<usize> {
    let mut found = Project::new(files).findings(args);
    let mut expected = 0;
    for (path, text) in files {
        for (at, line) in text.lines().enumerate() {
            let notes = line.split("# ").skip(1).filter_map(|note| note.split_once(": "));
            for (severity, rest) in
                notes.filter(|it| matches!(it.0, "error" | "warning" | "notice"))
            {
                let (rule, words) = rest.trim().split_once(' ').unwrap_or((rest.trim(), ""));
                let says = |it: &Finding| {
                    format!("{} {}", it.message, it.help.as_deref().unwrap_or_default())
                        .contains(words.trim_matches('"'))
                };
                let matches = |it: &Finding| {
                    (&*it.path, it.start.line, &*it.severity, &*it.rule)
                        == (*path, at + 1, severity, rule)
                        && says(it)
                };
                let position = found.iter().position(matches);
                found.remove(position.ok_or_else(|| {
                    format!("{title}: no {severity} {rest} at {path}:{} among {found:#?}", at + 1)
                })?);
                expected += 1;
            }
        }
    }
    if found.is_empty() {
        Ok(expected)
    } else {
        Err(format!("{title}: unexpected {found:#?}").into())
    }
}

fn page(path: &Path) -> Result<()> {
    let text = std::fs::read_to_string(path)?;
    let rule = path.file_stem().and_then(|it| it.to_str()).ok_or("no name")?;
    let [("Bad", bad), ("Good", good)] = &examples(&text)[..] else {
        return Err("a page has a Bad and a Good example".into());
    };
    let select = format!("default,{rule}");
    let args = [
        "--select",
        &select,
        "--ignore",
        if rule == "unused-declaration" { "" } else { "unused-declaration" },
    ];
    assert!(check_example("Bad", bad, &args)? > 0);
    assert_eq!(check_example("Good", good, &args)?, 0);
    assert!(text.starts_with(&format!("# {rule}\n")) && text.contains("\n## When to ignore it\n"));
    assert_eq!(Project::new(&[]).run(&["explain", rule]).stdout, text);
    Ok(())
}

fn suite(path: &Path) -> Result<()> {
    let text = std::fs::read_to_string(path)?;
    let examples = examples(&text);
    assert!(!examples.is_empty());
    let results = examples
        .iter()
        .map(|(title, files)| check_example(title, files, &["--ignore", "unused-declaration"]));
    let failures: Vec<_> = results.filter_map(|it| Some(it.err()?.to_string())).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    Ok(())
}

#[derive(Deserialize)]
struct Case {
    rule: String,
    verdict: String,
    #[serde(default)]
    at: Vec<String>,
    terraform: String,
}

fn case(path: &Path) -> Result<()> {
    let dir = path.parent().ok_or("no directory")?;
    let case: Case = toml::from_str(&std::fs::read_to_string(path)?)?;
    let found = Project::copy_of(dir).findings(&[
        "--select",
        &format!("default,{}", case.rule),
        "--ignore",
        "unused-declaration",
    ]);
    // A case with a provider was only validated, so a plan might still fail.
    let is_accepted = case.verdict == "clean"
        || (case.terraform == "passes" && !dir.join("versions.tf").exists());
    assert!(!is_accepted || found.iter().all(|it| it.severity != "error"), "{found:#?}");
    if case.verdict == "clean" {
        assert!(found.iter().all(|it| it.rule != case.rule), "{found:#?}");
    } else {
        assert!(
            found.iter().any(|it| it.rule == case.rule
                && case.at.contains(&format!("{}:{}", it.path, it.start.line))),
            "{found:#?}"
        );
    }
    Ok(())
}

/// Gives the new text for a file's name and text.
type Respelling<'r> = &'r dyn Fn(&str, &str) -> String;

/// Every kind of file gives the same findings however an editor saved it, and wherever it lies.
fn respelt_case(path: &Path) -> Result<()> {
    const PLACE: &str = "my infra é";
    let files = support::files_in(path.parent().ok_or("no directory")?);
    let places = |respell: Respelling, prefix: &str| {
        let project = Project::new(&[]);
        project.write(&format!("{prefix}/tfsift.toml"), "");
        for (name, bytes) in &files {
            project
                .write(&format!("{prefix}/{name}"), respell(name, &String::from_utf8_lossy(bytes)));
        }
        project
            .places(&[prefix])
            .iter()
            .map(|it| it.trim_start_matches(PLACE).trim_start_matches('/').to_owned())
            .collect::<Vec<_>>()
    };
    let has = |name: &str, endings: &[&str]| endings.iter().any(|it| name.ends_with(it));
    let expected = places(&|_, text| text.to_owned(), ".");
    let variants: [(&str, Respelling); 5] = [
        ("CRLF", &|_, text| text.replace('\n', "\r\n")),
        // Terraform keeps a mark at the start of a template as text.
        ("BOM", &|name, text| {
            format!("{}{text}", if has(name, &[".tftpl"]) { "" } else { "\u{feff}" })
        }),
        ("no final newline", &|_, text| text.trim_end().to_owned()),
        ("tabs", &|name, text| {
            if has(name, &[".yml", ".yaml", "Makefile"]) {
                text.to_owned()
            } else {
                text.replace("\n  ", "\n\t")
            }
        }),
        ("non-ASCII text", &|name, text| {
            if has(name, &[".json", ".tftpl"]) {
                text.to_owned()
            } else {
                text.replacen("\n\n", "\n# größe 大小 🙂\n", 1).replace("example", "exämple")
            }
        }),
    ];
    for (name, respell) in variants {
        assert_eq!(places(respell, "."), expected, "{name}");
    }
    assert_eq!(places(&|_, text| text.to_owned(), PLACE), expected, "a path with spaces");
    Ok(())
}

fn syntax(path: &Path) -> Result<()> {
    let project = Project::new(&[]);
    project.write("main.tf", std::fs::read(path)?);
    let errors: Vec<_> = project
        .findings(&[])
        .into_iter()
        .filter(|it| it.severity == "error")
        .map(|it| it.rule)
        .collect();
    let is_valid = path.parent().is_some_and(|it| it.ends_with("accept"));
    assert_eq!(errors, if is_valid { vec![] } else { vec!["syntax-error"] });
    Ok(())
}
