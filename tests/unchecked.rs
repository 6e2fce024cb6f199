//! What a check leaves out is counted, listed and named.

mod support;

use serde_json::Value as Json;
use support::Project;

fn project() -> Project {
    Project::new(&[
        (".gitignore", "build\n"),
        ("app/main.tf", "output \"o\" {\n  value = file(\"build/app.txt\")\n}\n"),
        ("app/run.sh", "if terraform plan -var a=1\n"),
        ("net/main.tf", "module \"m\" {\n  source = \"a/b/c\"\n}\n"),
        ("whole/main.tf", "output \"o\" {\n  value = 1\n}\n"),
    ])
}

#[test]
fn each_place_is_counted_listed_and_named() {
    let run = project().run(&["check", "--verbose"]);
    assert_eq!(
        (run.code, &*run.stdout),
        (
            0,
            "Checked 3 files: no findings. 1 module not fetched; run `tfsift fetch`. 3 places left unchecked; see --verbose.\n"
        )
    );
    let notes: Vec<_> = run.stderr.lines().collect();
    assert!(
        notes.len() == 3
            && notes[0].contains("app/main.tf:2: `missing-file` may apply, but git ignores"),
        "{notes:?}"
    );

    let output = project().json(&[]);
    let listed: Vec<_> = output["unchecked"]
        .as_array()
        .unwrap()
        .iter()
        .map(|place| format!("{} {}", place["path"], place["kind"]))
        .collect();
    assert_eq!(
        listed,
        [
            r#""app/main.tf" "doubt""#,
            r#""app/run.sh" "skipped""#,
            r#""net/main.tf" "remote-module""#
        ]
    );

    let sarif: Json =
        serde_json::from_str(&project().run(&["check", "--format", "sarif"]).stdout).unwrap();
    assert_eq!(
        sarif["runs"][0]["invocations"][0]["toolExecutionNotifications"].as_array().unwrap().len(),
        3
    );
}

#[test]
fn only_what_bears_on_the_named_paths_counts() {
    assert_eq!(project().json(&["whole"])["summary"]["unchecked"], 0);
    assert_eq!(project().json(&["net"])["summary"]["unchecked"], 1);
}

#[test]
fn a_rule_that_all_leaves_out_makes_findings_of_them() {
    let places = project().places(&["--select", "incomplete-check,missing-file"]);
    assert_eq!(
        places,
        ["app/main.tf:2", "app/run.sh:1", "net/main.tf:1"]
            .map(|place| format!("{place} incomplete-check"))
    );
    assert!(
        project()
            .findings(&["--select", "all"])
            .iter()
            .all(|finding| finding.rule != "incomplete-check")
    );
}
