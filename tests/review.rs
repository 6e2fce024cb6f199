//! Where the earlier revision comes from, and what becomes of a review's findings.

mod support;

use support::markdown::examples;
use support::{Project, Run};

const OLD: &str = "resource \"terraform_data\" \"a\" {}\n";
const NEW: &str = "resource \"terraform_data\" \"b\" {}\n";
const SINCE_HEAD: [&str; 2] = ["--changed-since", "HEAD"];
const FOUND: [&str; 1] = ["main.tf:1 missing-moved-block"];

fn renamed() -> Project {
    let project = Project::new(&[("main.tf", OLD)]).committed();
    project.write("main.tf", NEW);
    project
}

/// With the `PATH` on which git lies.
fn check(project: &Project, args: &[&str]) -> Run {
    let mut command = project.command(&[&["check"], args].concat());
    Run::of(command.env("PATH", std::env::var_os("PATH").unwrap_or_default()))
}

fn shallow_clone(origin: &Project) -> Project {
    let clone = Project::new(&[]);
    std::fs::remove_file(clone.path().join("tfsift.toml")).expect("a file");
    let url = format!("file://{}", origin.path().display());
    clone.git(&["clone", "-q", "--depth=1", "--no-single-branch", &url, "."]);
    clone
}

#[test]
fn one_fix_leaves_nothing_to_ask_for() {
    let flags = [&SINCE_HEAD[..], &["--select", "missing-moved-block,correctness"]].concat();
    for example in examples("tests/suites/moves.md") {
        let project = example.plain_project();
        check(&project, &[&flags[..], &["--fix", "--unsafe-fixes"]].concat());
        assert_eq!(project.findings(&flags), [], "{}", example.title);
    }
}

#[test]
fn the_fix_keeps_a_comment_and_the_line_endings() {
    let project = renamed();
    project.write("main.tf", NEW.replace('\n', " # ours\r\n"));
    check(&project, &["--changed-since=HEAD", "--fix"]);
    assert!(!project.read("main.tf").contains("moved"));
    check(&project, &["--changed-since=HEAD", "--fix", "--unsafe-fixes"]);
    let moved = " # ours\n\nmoved {\n  from = terraform_data.a\n  to   = terraform_data.b\n}\n";
    assert_eq!(project.read("main.tf"), NEW.replace('\n', moved).replace('\n', "\r\n"));
}

#[test]
fn the_hook_reviews_a_commit_and_lets_the_first_pass() {
    let hooks = include_str!("../.pre-commit-hooks.yaml");
    let entry = hooks.lines().find_map(|line| line.strip_prefix("  entry: tfsift check ")).unwrap();
    let args: Vec<_> = entry.split(' ').chain(["main.tf"]).collect();
    assert_eq!(renamed().places(&args), FOUND);

    let first = Project::new(&[("main.tf", NEW), ("more.tf", "locals {")]);
    first.git(&["init", "-q"]);
    first.git(&["add", "main.tf"]);
    assert_eq!(first.places(&args), ["more.tf:1 syntax-error"]);
    assert_eq!(first.places(&SINCE_HEAD), ["more.tf:1 syntax-error"]);
}

#[test]
fn comments_and_baseline_entries_outlast_the_change() {
    let project = renamed();
    assert_eq!(project.places(&[]), [""; 0]);
    check(&project, &["--changed-since=HEAD", "--write-baseline", "known.json"]);
    assert_eq!(project.places(&["--changed-since=HEAD", "--baseline=known.json"]), [""; 0]);
    assert_eq!(check(&project, &["--baseline=known.json"]).stdout, check(&project, &[]).stdout);

    project.write("main.tf", format!("# tfsift:ignore missing-moved-block\n{OLD}"));
    assert_eq!(project.places(&[]), [""; 0]);
    assert_eq!(project.places(&SINCE_HEAD), [""; 0]);
}

#[test]
fn a_shallow_clone_is_told_how_to_deepen() {
    let origin = renamed();
    origin.git(&["branch", "grandparent"]);
    origin.git(&["commit", "-qm", "second", "--allow-empty"]);
    origin.git(&["branch", "parent"]);
    origin.git(&["commit", "-qam", "third"]);
    let clone = shallow_clone(&origin);

    let lacking = check(&clone, &["--changed-since", "HEAD~1"]);
    assert!(
        lacking.code == 2 && lacking.stderr.contains("git fetch --deepen"),
        "{}",
        lacking.stderr
    );
    assert_eq!(clone.places(&["--changed-since", "origin/parent"]), FOUND);
    // It may as well be a later commit, against which each rename would show backwards.
    let unrelated = check(&clone, &["--changed-since", "origin/grandparent"]);
    assert!(unrelated.code == 0 && unrelated.stderr.contains("git fetch --deepen"));
    assert!(unrelated.stdout.contains("1 place"), "{}", unrelated.stdout);
}

#[test]
fn a_module_that_did_not_parse_is_counted_as_unchecked() {
    let project = Project::new(&[("main.tf", &format!("{OLD}locals {{"))]).committed();
    project.write("main.tf", NEW);
    let run = check(&project, &["--changed-since=HEAD", "--verbose"]);
    assert!(
        run.code == 0 && run.stderr.contains("its earlier revision cannot be read"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_key_that_is_secret_is_not_shown() {
    let text = |key: &str| {
        format!(
            "variable \"{key}\" {{\n  sensitive = true\n  default = \"hunter-{key}\"\n}}\n\
             resource \"terraform_data\" \"a\" {{\n  for_each = {{ (nonsensitive(var.{key})) = 7 }}\n  \
             input = each.value\n}}\n"
        )
    };
    let project = Project::new(&[("main.tf", &text("one"))]).committed();
    project.write("main.tf", text("two"));
    let run = check(&project, &["--changed-since=HEAD", "--format=json"]);
    assert!(run.code < 2 && !run.stdout.contains("hunter"), "{}", run.stdout);
}

#[test]
fn files_in_json_and_files_that_are_renamed_are_compared_too() {
    let json = |name: &str| format!(r#"{{"resource": {{"terraform_data": {{"{name}": {{}}}}}}}}"#);
    let project = Project::new(&[("old.tf.json", &json("a"))]).committed();
    std::fs::remove_file(project.path().join("old.tf.json")).unwrap();
    project.write("new.tf.json", json("b"));
    assert_eq!(project.places(&SINCE_HEAD), ["new.tf.json:1 missing-moved-block"]);
}

#[test]
fn one_instance_is_moved_into_a_module() {
    let block = |count| {
        format!(
            "resource \"terraform_data\" \"r\" {{\n  count = {count}\n  input = count.index\n}}\n"
        )
    };
    let project = Project::new(&[("main.tf", &block(3))]).committed();
    let moved =
        "moved {\n  from = terraform_data.r[0]\n  to = module.a.module.b.terraform_data.r[0]\n}\n";
    project.write("main.tf", format!("module \"a\" {{\n  source = \"./a\"\n}}\n{moved}"));
    project.write("a/main.tf", "module \"b\" {\n  source = \"./b\"\n}\n");
    project.write("a/b/main.tf", block(2));
    let run = check(&project, &SINCE_HEAD);
    assert!(run.code < 2 && run.stderr.is_empty(), "{}", run.stderr);
}
