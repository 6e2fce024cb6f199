//! One test for each rule page, Markdown suite, case and syntax sample. See docs/testing.md.

mod support;

use std::path::Path;

use datatest_stable::Result;
use serde::Deserialize;
use support::markdown::{Example, examples};
use support::{Finding, Project};

datatest_stable::harness! {
    { test = page, root = "rules", pattern = r"\.md$" },
    { test = suite, root = "tests/suites", pattern = r"\.md$" },
    { test = case, root = "fixtures/cases", pattern = r"case\.toml$" },
    { test = respelt_case, root = "fixtures/cases", pattern = r"case\.toml$" },
    { test = syntax, root = "fixtures/syntax", pattern = r"\.tf$" },
}

/// Requires exactly the findings that comments announce: `# error: rule "part of the message"`.
fn check_example(example: &Example, args: &[&str]) -> Result<usize> {
    let Example { title, files, .. } = example;
    let mut found = example.project().findings(&example.args(args));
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
                        == (path, at + 1, severity, rule)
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
    let examples = examples(path);
    let section = |title| examples.iter().find(|it| it.title == title);
    let (bad, good) =
        section("Bad").zip(section("Good")).ok_or("a page has a Bad and a Good example")?;

    let select = format!("default,{rule}");
    let args = [
        "--select",
        &select,
        "--ignore",
        if rule == "unused-declaration" { "" } else { "unused-declaration" },
    ];
    check_fixed(bad, section("Fixed"), &args);
    assert!(check_example(bad, &args)? > 0);
    assert_eq!(check_example(good, &args)?, 0);
    assert!(text.starts_with(&format!("# {rule}\n")) && text.contains("\n## When to ignore it\n"));
    assert_eq!(Project::new(&[]).run(&["explain", rule]).stdout, text);
    Ok(())
}

/// If the Bad example has a fix, the page shows each file that it changes, and says which flags do.
fn check_fixed(bad: &Example, fixed: Option<&Example>, args: &[&str]) {
    let (project, expected) = (bad.plain_project(), bad.plain_project());
    let args = &bad.args(args)[..];
    let fixes: Vec<_> = project.findings(args).into_iter().filter_map(|it| it.fix).collect();
    assert_eq!(fixed.is_some(), !fixes.is_empty(), "a page has a Fixed example if there is a fix");
    let Some(fixed) = fixed else { return };
    assert_eq!(fixed.text.contains("--unsafe-fixes"), fixes.iter().any(|it| it.safety == "unsafe"));
    fixed.files.iter().for_each(|(path, text)| expected.write(path, text));
    for _ in 0..2 {
        project.run(&[&["check", "--fix", "--unsafe-fixes"], args].concat());
        assert_eq!(project.files(), expected.files());
    }
}

#[expect(clippy::unnecessary_wraps, reason = "the harness asks for it")]
fn suite(path: &Path) -> Result<()> {
    let examples = examples(path);
    assert!(!examples.is_empty());
    let results = examples.iter().map(|it| check_example(it, &["--ignore", "unused-declaration"]));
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
    /// Each finding of the default rules and of `rule`, as `path:line severity rule`.
    #[serde(default)]
    findings: Vec<String>,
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
    let describe =
        |it: &Finding| format!("{}:{} {} {}", it.path, it.start.line, it.severity, it.rule);
    assert_eq!(found.iter().map(describe).collect::<Vec<_>>(), case.findings);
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
        // Terraform keeps a mark at the start of a template as text, and refuses one in JSON.
        ("BOM", &|name, text| {
            format!("{}{text}", if has(name, &[".tftpl", ".json"]) { "" } else { "\u{feff}" })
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
