//! Writing loses nothing: no link, no right, and no edit that another relies on.
#![cfg(unix)]

mod support;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use support::Project;

const UNUSED: &str = "locals {\n  spare = 1\n}\n";

#[test]
fn an_edit_that_relies_on_one_that_is_refused_is_left_out_too() {
    let project = Project::new(&[
        ("a.tf", "locals {\n  url = local.host\n}\n"),
        ("main.tf", "locals {\n  host = 1\n}\n"),
        ("b/main.tf", UNUSED),
    ]);
    fs::set_permissions(project.path().join("a.tf"), fs::Permissions::from_mode(0o444)).unwrap();
    assert_eq!(project.run(&["check", "--fix"]).code, 2);
    assert!(project.read("main.tf").contains("host") && project.read("b/main.tf").is_empty());
}

#[test]
fn a_patch_leaves_out_what_relies_on_a_file_with_a_secret() {
    let secret = "locals {\n  url = local.host\n  key = sensitive(\"zq9\")\n}\noutput \"o\" {\n  value = nonsensitive(local.key)\n}\n";
    let run = Project::new(&[("a.tf", secret), ("main.tf", "locals {\n  host = 1\n}\n")])
        .run(&["check", "--diff"]);
    assert!(run.stdout.is_empty() && run.stderr.contains("a.tf: left out"), "{}", run.stdout);
}

#[test]
fn a_hard_link_is_not_cut() {
    let project = Project::new(&[("main.tf", UNUSED)]);
    fs::hard_link(project.path().join("main.tf"), project.path().join("twin.txt")).unwrap();
    let run = project.run(&["check", "--fix"]);
    assert!(
        run.code == 2 && run.stderr.contains("hard links") && project.read("main.tf") == UNUSED
    );
}

#[test]
fn a_link_to_a_file_that_does_not_exist_yet_stays_a_link() {
    let project = Project::new(&[("main.tf", UNUSED)]);
    symlink("shared/known.json", project.path().join("tfsift-baseline.json")).unwrap();
    assert_eq!(project.run(&["check", "--write-baseline"]).code, 0);
    assert!(
        project.path().join("tfsift-baseline.json").is_symlink()
            && project.read("shared/known.json").contains("unused")
    );
}

#[test]
fn extended_attributes_are_kept() {
    let project = Project::new(&[("main.tf", UNUSED)]);
    let path = project.path().join("main.tf");
    // Some file systems have none.
    let before = xattr::set(&path, "user.note", b"kept").ok().map(|()| b"kept".to_vec());
    project.run(&["check", "--fix"]);
    assert_eq!(
        (project.read("main.tf"), xattr::get(&path, "user.note").ok().flatten()),
        (String::new(), before)
    );
}

#[test]
fn a_report_overwrites_nothing_that_is_read() {
    let files = [
        ("main.tf", "output \"o\" {\n  value = file(\"data.json\")\n}\n"),
        ("data.json", "{}"),
        ("a.tfvars", ""),
        ("run.sh", ""),
    ];
    let project = Project::new(&files);
    symlink("main.tf", project.path().join("out.json")).unwrap();
    let before = project.files();
    for path in files.map(|(path, _)| path).into_iter().chain(["out.json", "tfsift.toml"]) {
        assert_eq!(project.run(&["check", "--report", &format!("json={path}")]).code, 2, "{path}");
    }
    assert_eq!(project.files(), before);
}

#[test]
fn a_rule_may_keep_its_findings_and_lose_its_fix() {
    let project = Project::new(&[
        ("main.tf", UNUSED),
        ("tfsift.toml", "[rules.unused-declaration]\nfix = false\n"),
    ]);
    assert_eq!(project.run(&["check", "--fix"]).code, 1);
    assert_eq!(project.read("main.tf"), UNUSED);
}

#[test]
#[cfg(unix)]
fn an_interrupted_fix_leaves_no_file_behind() {
    let project = Project::new(&[]);
    (0..300).for_each(|at| project.write(&format!("{at}/main.tf"), "locals {\n  spare = 1\n}\n"));
    let names = || project.files().into_iter().map(|(path, _)| path).collect::<Vec<_>>();
    let before = names();
    let mut child =
        project.command(&["check", "--fix"]).stdout(std::process::Stdio::null()).spawn().unwrap();
    while project.read("0/main.tf").contains("spare") && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    if child.try_wait().unwrap().is_none() {
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {}", child.id())])
            .status()
            .unwrap();
    }
    child.wait().unwrap();
    assert_eq!(names(), before);
}
