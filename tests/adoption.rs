//! Baselines, and checks of what has changed.

mod support;

use std::process::Command;

use support::{Project, Run};

const OLD: &str = "output \"a\" {\n  value = var.gone\n}\n";
const CHILD: &str = "variable \"n\" {\n  type = number\n}\noutput \"o\" {\n  value = var.n\n}\n";
const CALLER: &str = "module \"m\" {\n  source = \"../lib\"\n  n      = 1\n}\n";

#[test]
fn a_baseline_survives_moved_lines_and_shows_only_what_is_new() {
    let project = Project::new(&[("app/main.tf", OLD)]);
    let written = project.run(&["check", "--write-baseline", "known.json"]);
    assert_eq!((written.code, &*written.stdout), (0, "Wrote 1 finding to known.json.\n"));
    project.write("app/main.tf", format!("# Moved.\r\n\r\n{}", OLD.replace(" = ", "   =   ")));
    assert_eq!(project.run(&["check", "--baseline", "known.json"]).code, 0);
    let inside = Run::of(
        project
            .command(&["check", "--baseline", "../known.json"])
            .current_dir(project.path().join("app")),
    );
    assert_eq!(inside.code, 0);
    project.write("app/main.tf", format!("{}{OLD}", OLD.replace("\"a\"", "\"b\"")));
    assert_eq!(
        project.places(&["--baseline", "known.json"]),
        ["app/main.tf:2 undefined-reference"]
    );
}

#[test]
fn writing_for_some_paths_or_rules_keeps_the_other_entries() {
    let project = Project::new(&[("a/main.tf", OLD), ("b/main.tf", OLD)]);
    project.run(&["init"]);
    project.run(&["check", "--write-baseline"]);
    project.write("a/main.tf", "");
    project.run(&["check", "--write-baseline", "--", "a"]);
    project.run(&["check", "--write-baseline", "--select", "null-value"]);
    insta::assert_snapshot!(project.read("tfsift-baseline.json"));
    assert_eq!(project.places(&[]), [""; 0]);
    assert_eq!(project.places(&["--no-baseline"]), ["b/main.tf:2 undefined-reference"]);
}

#[test]
fn what_is_no_baseline_is_refused_and_never_overwritten() {
    let project =
        Project::new(&[("main.tf", OLD), ("new.json", "{\"version\": 3}"), ("other.json", "[]")]);
    for (args, words) in [
        (["--write-baseline", "main.tf"], "it is a Terraform file"),
        (["--write-baseline", "other.json"], "it is not a baseline"),
        (["--baseline", "none.json"], "it does not exist"),
        (["--baseline", "new.json"], "has version 3"),
    ] {
        let run = project.run(&[&["check"], &args[..]].concat());
        assert!(run.code == 2 && run.stderr.contains(words), "{}", run.stderr);
    }
    assert_eq!(project.read("main.tf"), OLD);
}

#[test]
fn each_finding_goes_into_the_baseline_that_is_configured_for_it() {
    let project = Project::new(&[
        ("tfsift.toml", "baseline = \"top.json\""),
        ("main.tf", OLD),
        ("team/tfsift.toml", "baseline = \"own.json\""),
        ("team/main.tf", OLD),
    ]);
    let written = project.run(&["check", "--write-baseline"]).stdout;
    assert_eq!(written, "Wrote 1 finding to team/own.json.\nWrote 1 finding to top.json.\n");
    assert_eq!(project.run(&["check"]).code, 0);
    project.write("team/main.tf", "");
    project.run(&["check", "--write-baseline"]);
    assert!(!project.read("team/own.json").contains("main.tf"));
}

#[test]
fn a_baseline_holds_in_a_copy_without_git() {
    let project = Project::new(&[
        (".git/config", ""),
        ("infra/tfsift.toml", "baseline = \"known.json\""),
        ("infra/main.tf", OLD),
    ]);
    std::fs::remove_file(project.path().join("tfsift.toml")).unwrap();
    project.run(&["check", "--write-baseline"]);
    std::fs::remove_dir_all(project.path().join(".git")).unwrap();
    assert_eq!(project.run(&["check", "infra"]).code, 0);
}

#[test]
fn projects_can_share_a_baseline_above_them() {
    let config = "baseline = \"../known.json\"";
    let files = [
        ("a/tfsift.toml", config),
        ("a/main.tf", OLD),
        ("b/tfsift.toml", config),
        ("b/main.tf", OLD),
    ];
    let project = Project::new(&files);
    for args in [&["check", "--write-baseline"][..], &["check"]] {
        for dir in ["a", "b"] {
            assert_eq!(
                Run::of(project.command(args).current_dir(project.path().join(dir))).code,
                0
            );
        }
    }
}

#[test]
fn known_and_silenced_findings_are_not_fixed() {
    let text = "locals {\n  known = 1\n  # tfsift:ignore unused-declaration\n  silenced = 2\n}\n";
    let project = Project::new(&[("main.tf", text)]);
    project.run(&["check", "--write-baseline"]);
    project.run(&["check", "--fix", "--unsafe-fixes", "--baseline", "tfsift-baseline.json"]);
    assert_eq!(project.read("main.tf"), text);
}

fn repository() -> Project {
    let project = Project::new(&[
        ("app/main.tf", CALLER),
        ("lib/main.tf", CHILD),
        ("other/main.tf", OLD),
        (
            "text/main.tf",
            "output \"a\" {\n  value = templatefile(\"${path.module}/../t/a.tftpl\", {})\n}\n",
        ),
        ("t/a.tftpl", "a\n"),
        (
            "data/main.tf",
            "output \"a\" {\n  value = jsondecode(file(\"${path.module}/../conf/${lower(\"A\")}.json\")).n\n}\n",
        ),
        ("conf/a.json", "{\"n\": 1}"),
    ]);
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"];
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Start"]] {
        assert!(
            Command::new("git")
                .args(identity)
                .args(args)
                .current_dir(project.path())
                .status()
                .expect("git")
                .success()
        );
    }
    project
}

fn since_head(project: &Project) -> Vec<String> {
    let mut command = project.command(&["check", "--format", "json", "--changed-since", "HEAD"]);
    command.arg("--ignore=breaking-interface-change");
    let findings =
        Run::of(command.env("PATH", std::env::var_os("PATH").expect("a PATH"))).findings();
    findings.into_iter().map(|it| format!("{} {}", it.path, it.rule)).collect()
}

#[test]
fn a_change_is_checked_with_all_that_it_affects() {
    assert_eq!(since_head(&repository()), [""; 0]);
    let changes = [
        ("lib/main.tf", "", "app/main.tf module-argument-mismatch"),
        ("new/main.tf", OLD, "new/main.tf undefined-reference"),
        ("app/terraform.tfvars", "x = 1\n", "app/terraform.tfvars tfvars-undeclared-variable"),
        ("t/a.tftpl", "${name}\n", "t/a.tftpl template-variable-missing"),
    ];
    for (path, text, finding) in changes {
        let project = repository();
        project.write(path, text);
        assert_eq!(since_head(&project), [finding]);
        assert_eq!(project.findings(&["--affected", path]).len(), 1);
    }
    let project = repository();
    std::fs::remove_dir_all(project.path().join("lib")).unwrap();
    assert_eq!(since_head(&project), ["app/main.tf missing-file"]);
}

#[test]
fn a_data_file_affects_the_module_that_works_out_its_name() {
    let project = repository();
    project.write("conf/a.json", "{}");
    assert_eq!(since_head(&project), ["data/main.tf unsupported-attribute"]);
}

#[test]
fn an_inner_configuration_hides_no_caller() {
    let project = repository();
    std::fs::rename(project.path().join("tfsift.toml"), project.path().join("lib/tfsift.toml"))
        .unwrap();
    project.write("lib/main.tf", "");
    let places = project.places(&["--affected", "lib/main.tf"]);
    assert_eq!(places, ["app/main.tf:3 module-argument-mismatch"]);
}

#[test]
fn an_unknown_revision_cannot_pass() {
    let run = repository().run(&["check", "--changed-since=--output=x"]);
    assert!(run.code == 2 && run.stderr.contains("git knows no revision"), "{}", run.stderr);
}
