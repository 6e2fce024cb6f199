//! Which files are read, and which findings are shown.

mod support;

use support::Project;

const UNDEFINED: &str = "output \"a\" {\n  value = var.missing\n}\n";
const CHILD: &str =
    "variable \"n\" {\n  type = number\n}\noutput \"o\" {\n  value = [1][var.n]\n}\n";

#[test]
fn ignored_and_cached_directories_are_skipped_unless_named() {
    let hidden = [
        "build/main.tf",
        ".terraform/m/main.tf",
        "a/.terragrunt-cache/main.tf",
        "a/old.tf",
        "a/.draft.tf",
    ];
    let project = Project::new(&[
        (".gitignore", "build/\n"),
        ("a/.gitignore", "old.tf\n"),
        ("b/main.tf", UNDEFINED),
    ]);
    for path in hidden {
        project.write(path, UNDEFINED);
    }
    assert_eq!(project.places(&[]), ["b/main.tf:2 undefined-reference"]);
    assert_eq!(project.places(&["build"]), ["build/main.tf:2 undefined-reference"]);
}

#[test]
fn a_project_below_the_top_of_a_repository_has_its_ignores_and_remotes() {
    let call = "module \"m\" {\n  source = \"git::https://host.test/a/b.git//infra/lib\"\n}\n";
    let project = Project::new(&[
        (".git/config", "[remote \"origin\"]\n  url = git@host.test:a/b.git\n"),
        (".gitignore", "build/\n"),
        ("infra/build/main.tf", UNDEFINED),
        ("infra/app/main.tf", call),
        ("infra/lib/main.tf", CHILD),
    ]);
    let inner = project.path().join("infra");
    std::fs::rename(project.path().join("tfsift.toml"), inner.join("tfsift.toml")).unwrap();
    let run = support::Run::of(project.command(&["check", "--format", "json"]).current_dir(inner));
    let rules: Vec<_> = run.findings().into_iter().map(|it| it.rule).collect();
    assert_eq!(rules, ["module-argument-mismatch"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_need_not_be_utf8() {
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9.tf");
    let project = Project::new(&[]);
    std::fs::write(project.path().join(name), UNDEFINED).unwrap();
    assert_eq!(project.places(&[]), ["caf\u{fffd}.tf:2 undefined-reference"]);
}

#[test]
fn a_submodule_that_is_not_checked_out_is_not_missing() {
    let call = |name| format!("module \"{name}\" {{\n  source = \"./{name}/network\"\n}}\n");
    let project = Project::new(&[("a.tf", &call("shared")), ("b.tf", &call("gone"))]);
    std::fs::create_dir(project.path().join("shared")).unwrap();
    assert_eq!(project.places(&[]), ["b.tf:2 missing-file"]);
}

#[test]
fn an_ignored_file_still_belongs_to_its_module() {
    let project = Project::new(&[
        (".gitignore", "generated.tf\n"),
        ("main.tf", UNDEFINED),
        ("generated.tf", "variable \"missing\" {}\nvariable \"spare\" {}\n"),
    ]);
    assert_eq!(project.places(&[]), [""; 0]);
}

#[test]
fn a_file_has_the_same_findings_however_it_is_reached() {
    let project = Project::new(&[
        ("app/main.tf", "module \"m\" {\n  source = \"../lib\"\n  n = 5\n}\n"),
        ("app/other.tf", UNDEFINED),
        ("lib/main.tf", CHILD),
    ]);
    for path in ["app/main.tf", "lib", "lib/main.tf"] {
        assert_eq!(project.places(&[path]), ["app/main.tf:3 invalid-index"], "{path}");
    }
    assert_eq!(
        project.places(&["app", ".", "app/main.tf"]),
        ["app/main.tf:3 invalid-index", "app/other.tf:2 undefined-reference"]
    );
    let from_inside = support::Run::of(
        project.command(&["check", "--format", "json"]).current_dir(project.path().join("lib")),
    );
    assert_eq!(from_inside.findings()[0].path, "../app/main.tf");
}

#[test]
fn downloaded_modules_are_used_while_they_match_the_call() {
    let manifest = r#"{"Modules": [{"Key": "m", "Source": "registry.test/team/m/any", "Version": "1.2.0", "Dir": ".terraform/modules/m"}]}"#;
    let call = |version| {
        format!(
            "module \"m\" {{\n  source = \"team/m/any\"\n  version = \"{version}\"\n  n = 5\n}}\n"
        )
    };
    let project = Project::new(&[
        (".terraform/modules/modules.json", manifest),
        (".terraform/modules/m/main.tf", CHILD),
        (".terraform/modules/m/own.tf", UNDEFINED),
        ("main.tf", &call("~> 1.1")),
    ]);
    assert_eq!(project.places(&[]), ["main.tf:4 invalid-index"]);
    project.write("main.tf", call("2.0.0"));
    assert_eq!(project.places(&[]), [""; 0]);
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;

    use super::{Project, UNDEFINED};

    #[test]
    fn a_shared_file_is_reported_once_and_used_by_any_module() {
        let shared = "variable \"a\" {}\nvariable \"b\" {}\nvariable \"spare\" {}\noutput \"own\" {\n  value = [local.own, lenght([])]\n}\n";
        let own = |name| format!("locals {{\n  own = var.{name}\n}}\n");
        let project = Project::new(&[
            ("common/shared.tf", shared),
            ("a/main.tf", &own("a")),
            ("b/main.tf", &own("b")),
        ]);
        for dir in ["a", "b"] {
            symlink("../common/shared.tf", project.path().join(dir).join("shared.tf")).unwrap();
        }
        for path in [".", "a", "b/shared.tf", "common"] {
            assert_eq!(
                project.places(&[path]),
                ["common/shared.tf:3 unused-declaration", "common/shared.tf:5 unknown-function"],
                "{path}"
            );
        }
    }

    #[test]
    fn a_link_makes_configuration_of_a_file_of_any_name() {
        let project = Project::new(&[("outputs.shared", UNDEFINED)]);
        symlink("outputs.shared", project.path().join("outputs.tf")).unwrap();
        let rules: Vec<_> = project.findings(&[]).into_iter().map(|it| it.rule).collect();
        assert_eq!(rules, ["undefined-reference"]);
    }

    #[test]
    fn a_link_to_what_each_user_sets_up_is_only_counted() {
        let project = Project::new(&[(".gitignore", "/backend\n"), ("a/main.tf", "")]).committed();
        symlink("../backend/versions.tf", project.path().join("a/versions.tf")).unwrap();
        let output = project.json(&[]);
        assert_eq!(output["findings"], serde_json::json!([]));
        assert_eq!(output["unchecked"][0]["path"], "a/versions.tf");
    }

    #[test]
    fn loops_and_dangling_links_cost_only_themselves() {
        let project = Project::new(&[("a/main.tf", UNDEFINED), ("b/main.tf", "")]);
        for (target, link) in [("..", "a/up"), ("self.tf", "b/self.tf"), ("gone", "b/gone.tf")] {
            symlink(target, project.path().join(link)).unwrap();
        }
        assert_eq!(
            project.places(&[]),
            [
                "a/main.tf:2 undefined-reference",
                "b/gone.tf:1 unchecked-code",
                "b/self.tf:1 unchecked-code"
            ]
        );
    }

    #[test]
    fn file_functions_do_not_read_outside_the_project() {
        let (outside, project) = (
            Project::new(&[("key", "outside")]),
            Project::new(&[("main.tf", ""), ("own", "inside")]),
        );
        symlink(outside.path(), project.path().join("door")).unwrap();
        let read = |path: &str| project.run(&["eval", &format!("file(\"{path}\")")]).stdout;
        assert!(read("own").contains("inside"));
        for path in
            ["door/key", "${path.module}/door/key", &outside.path().join("key").to_string_lossy()]
        {
            assert!(read(path).ends_with("(unknown)\n"), "{path}");
        }
        for call in [
            "fileset(\"door\", \"*\")",
            "fileset(\".\", \"*/*\")",
            "fileexists(\"door/key\")",
            "templatefile(\"door/key\", {})",
            "filemd5(\"door/key\")",
        ] {
            assert!(project.run(&["eval", call]).stdout.ends_with("(unknown)\n"), "{call}");
        }
    }
}

#[test]
fn odd_files_are_judged_as_terraform_judges_them() {
    let project = Project::new(&[("main.tf", "output \"o\" {\n  value = <<E\nx\ry\nE\n}\n")]);
    project.write("._prod.tfvars", b"\0\x05\x16\x07\0\x02Mac OS X\xff");
    let findings = project.findings(&[]);
    assert_eq!(
        findings.iter().map(|found| (&*found.path, &*found.rule)).collect::<Vec<_>>(),
        [("main.tf", "syntax-error")]
    );
}
