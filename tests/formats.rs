//! The formats for other programs. `scripts/test-integrations` gives them to real parsers.

mod support;

use support::Project;

const FORMATS: [&str; 8] =
    ["pretty", "compact", "json", "sarif", "github", "gitlab", "junit", "checkstyle"];

fn project() -> Project {
    let text = "variable \"size\" {\n  type = number\n}\noutput \"a\" {\n  value = [var.sise, var.size[0]]\n}\n";
    Project::new(&[("app/main.tf", text)])
}

#[test]
fn each_has_its_form() {
    for format in &FORMATS[3..] {
        let output = project().run(&["check", "--format", format]).stdout;
        let lines = output.lines().filter(|line| !line.contains("\"# ")).collect::<Vec<_>>();
        insta::assert_snapshot!(*format, lines.join("\n"));
    }
}

#[test]
fn one_run_prints_and_writes_several() {
    let project = project();
    let run = project.run(&[
        "check",
        "--format",
        "compact",
        "--report",
        "sarif=out/a.sarif",
        "--report",
        "junit=a.xml",
    ]);
    assert!(run.code == 1 && run.stdout.starts_with("app/main.tf:5:"));
    assert_eq!(project.read("out/a.sarif"), project.run(&["check", "--format", "sarif"]).stdout);
    assert_eq!(project.read("a.xml"), project.run(&["check", "--format", "junit"]).stdout);
    assert_eq!(project.run(&["check", "--report", "json=a.xml/b"]).code, 2);
}

#[test]
fn statistics_count_by_rule() {
    let output = project().run(&["check", "--statistics"]).stdout;
    assert!(
        output.starts_with("1  invalid-index\n1  undefined-reference (1 with a fix)\nChecked"),
        "{output}"
    );
}

#[test]
fn fingerprints_are_unique_and_outlast_a_move() {
    let fingerprints = |heading: &str| {
        let project = Project::new(&[(
            "main.tf",
            &format!("{heading}output \"a\" {{\n  value = [var.x, var.x]\n}}\n"),
        )]);
        let output = project.run(&["check", "--format", "gitlab"]).stdout;
        output
            .lines()
            .filter(|it| it.contains("fingerprint"))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    assert_eq!(fingerprints(""), fingerprints("# Moved.\n\n"));
    assert_ne!(fingerprints("")[0], fingerprints("")[1]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows allows no such file name")]
fn text_from_files_stays_text() {
    let key = "\\n::error::x %0A ]]> \u{1b}[2J\u{9b}\u{7f}\u{202e}\u{ffff}";
    let text = format!("output \"a\" {{\n  value = {{ \"{key}\" = 1, \"{key}\" = 2 }}\n}}\n");
    let project = Project::new(&[("a\n::warning::,\"<\u{1b}.tf", &text)]);
    for format in FORMATS {
        let run = project.run(&["check", "--format", format]);
        assert_eq!(run.code, 1);
        assert!(
            !run.stdout.contains(['\u{1b}', '\u{9b}', '\u{7f}', '\u{202e}', '\u{ffff}']),
            "{format}"
        );
        let commands =
            run.stdout.lines().filter(|line| line.trim_start().starts_with("::")).count();
        assert_eq!(commands, usize::from(format == "github"), "{}", run.stdout);
    }
    let annotation = project.run(&["check", "--format", "github"]).stdout;
    assert!(
        annotation.starts_with("::warning file=a%0A%3A%3Awarning%3A%3A%2C\"<\u{fffd}.tf,line=2,"),
        "{annotation}"
    );
    assert!(annotation.contains("%250A"), "{annotation}");
}

#[test]
fn junit_names_differ_between_the_projects_of_a_repository() {
    let project = Project::new(&[("a/main.tf", "locals {"), ("a/tfsift.toml", "")]).committed();
    let run = support::Run::of(
        project.command(&["check", "--format", "junit"]).current_dir(project.path().join("a")),
    );
    assert!(run.stdout.contains("file=\"a/main.tf\""), "{}", run.stdout);
}
