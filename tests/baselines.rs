//! A baseline hides what was accepted, and nothing that has come since.

mod support;

use support::Project;

const SIZED: &str = "variable \"size\" {\n  default = \"xl\"\n}\noutput \"o\" {\n  value = { s = 1 }[var.size]\n}\n";

fn accepted(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.write("tfsift.toml", "baseline = \"known.json\"\nignore = [\"simplify\"]\n");
    assert_eq!(project.run(&["check", "--write-baseline"]).code, 0);
    assert!(project.json(&[])["summary"]["baselined"] != 0 && project.findings(&[]).is_empty());
    project
}

fn messages(project: &Project) -> Vec<String> {
    project
        .findings(&[])
        .into_iter()
        .map(|finding| format!("{}: {}", finding.severity, finding.message))
        .collect()
}

#[test]
fn a_warning_does_not_hide_the_error_that_it_becomes() {
    let project = accepted(&[("main.tf", SIZED)]);
    project.write("terraform.tfvars", "size = \"xl\"\n");
    assert_eq!(
        messages(&project),
        ["error: `{ s = 1 }` has no key \"xl\" (with terraform.tfvars)"]
    );
}

#[test]
fn one_environment_does_not_hide_the_next() {
    let project = accepted(&[
        ("main.tf", SIZED),
        ("legacy.tfvars", "size = \"old\"\n"),
        ("prod.tfvars", "size = \"s\"\n"),
    ]);
    project.write("prod.tfvars", "size = \"prd\"\n");
    assert_eq!(messages(&project), ["warning: `{ s = 1 }` has no key \"prd\" (with prod.tfvars)"]);
}

#[test]
fn an_error_in_one_environment_does_not_hide_what_a_warning_in_another_becomes() {
    let plan = |name| format!("terraform plan -var-file={name}.tfvars\n");
    let project = accepted(&[
        ("main.tf", SIZED),
        ("legacy.tfvars", "size = \"old\"\n"),
        ("prod.tfvars", "size = \"prd\"\n"),
        ("legacy.sh", &plan("legacy")),
    ]);
    project.write("prod.sh", plan("prod"));
    assert_eq!(messages(&project), ["error: `{ s = 1 }` has no key \"prd\" (with prod.tfvars)"]);
}

#[test]
fn one_missing_argument_does_not_hide_the_next() {
    let project = accepted(&[
        ("main.tf", "module \"m\" {\n  source = \"./m\"\n}\n"),
        ("m/a.tf", "variable \"a\" {}\nvariable \"b\" {}\n"),
    ]);
    project.write("m/a.tf", "variable \"a\" {}\n");
    assert!(messages(&project).is_empty());
    project.write("m/c.tf", "variable \"c\" {}\n");
    assert_eq!(messages(&project), ["error: `module.m` does not set `a` and `c`"]);
}

#[test]
fn findings_stay_known_in_a_directory_that_moves_but_not_in_a_copy() {
    let files = [("a/main.tf", SIZED), ("a/prod.tfvars", "size = \"prd\"\n")];
    let project = accepted(&files);
    std::fs::rename(project.path().join("a"), project.path().join("b")).unwrap();
    assert_eq!((messages(&project).len(), &project.json(&[])["summary"]["stale"]), (0, &0.into()));
    for (path, text) in files {
        project.write(path, text);
    }
    assert_eq!(project.places(&[]), ["b/main.tf:5 invalid-index"]);
}

#[test]
fn entries_for_what_is_mended_are_counted() {
    let project = accepted(&[("a/main.tf", SIZED), ("b/main.tf", SIZED)]);
    project.write("a/main.tf", "");
    let stale = |path| project.json(&[path])["summary"]["stale"].clone();
    assert_eq!([stale("."), stale("a"), stale("b")], [1, 1, 0]);
}

#[test]
fn two_writers_at_once_lose_nothing() {
    let dirs = ["a", "b", "c", "d"];
    let project = Project::new(&[]);
    dirs.iter().for_each(|dir| project.write(&format!("{dir}/main.tf"), SIZED));
    for round in 0..10 {
        let flag = format!("--write-baseline={round}.json");
        let start = |dir| {
            project
                .command(&["check", dir, &flag])
                .stdout(std::process::Stdio::null())
                .spawn()
                .unwrap()
        };
        assert!(dirs.map(start).iter_mut().all(|writer| writer.wait().unwrap().success()));
        assert_eq!(
            project.read(&format!("{round}.json")).matches("invalid-index").count(),
            dirs.len()
        );
    }
}

#[test]
fn entries_of_the_first_format_outlive_a_partial_rewrite() {
    let project = Project::copy_of("fixtures/stored/v1");
    project.write("more/main.tf", SIZED);
    project.run(&["check", "more", "--write-baseline"]);
    assert!(project.read("tfsift-baseline.json").contains("\"version\": 2"));
    assert_eq!(project.places(&[]), [""; 0]);
}
