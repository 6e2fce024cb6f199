//! Other stacks, and environments that are kept away from their roots.

mod support;

use support::{Project, Run};

const SIZED: &str = "variable \"size\" { type = number }\nvariable \"region\" { type = string }\noutput \"o\" { value = [var.size, var.region] }\n";

fn values_elsewhere() -> Project {
    Project::new(&[
        ("stacks/db/main.tf", SIZED),
        ("stacks/web/main.tf", SIZED),
        ("values/dev/common.tfvars", "region = \"a\""),
        ("values/dev/db.tfvars", "size = 1"),
        ("values/dev/web.tfvars", "size = 1"),
        ("values/prod/common.tfvars", "region = \"b\""),
        ("values/prod/db.tfvars", "size = \"large\""),
        ("values/prod/web.tfvars", "size = 2"),
    ])
}

#[test]
fn init_proposes_the_pattern_that_ties_stray_files() {
    let project = values_elsewhere();
    assert_eq!(project.json(&[])["summary"]["unchecked"], 6);
    assert!(project.run(&["init"]).stdout.contains("`../../values/{env}/{module}.tfvars`"));
    let entry = "paths = [\"stacks/*\"]\nvar-files = [\"../../values/{env}/common.tfvars\", \"../../values/{env}/{module}.tfvars\"]\n";
    assert!(project.read("tfsift.toml").ends_with(entry), "{}", project.read("tfsift.toml"));
    assert_eq!(project.places(&[]), ["values/prod/db.tfvars:1 invalid-variable-value"]);
    assert_eq!(project.json(&[])["summary"]["unchecked"], 0);
}

#[test]
fn a_pattern_that_matches_nothing_is_refused() {
    let project = values_elsewhere();
    project.write(
        "tfsift.toml",
        "[[roots]]\npaths = [\"stacks/*\"]\nvar-files = [\"../../valeus/{env}/{module}.tfvars\"]\n",
    );
    let run = project.run(&["check"]);
    assert!(run.code == 2 && run.stderr.contains("valeus"), "{}", run.stderr);
}

#[test]
fn the_arguments_in_tfsifts_own_environment_count() {
    let project = values_elsewhere();
    let check = |flags: &[&str], file: &str| {
        let mut command = project
            .command(&[&["check", "stacks/db", "values", "--format", "json"], flags].concat());
        Run::of(
            command.env("TF_CLI_ARGS_plan", format!("-lock=false -var-file='../../values/{file}'")),
        )
        .findings()
        .len()
    };
    assert_eq!(
        [
            check(&[], "prod/db.tfvars"),
            check(&[], "dev/db.tfvars"),
            check(&["--no-env"], "prod/db.tfvars")
        ],
        [1, 0, 0]
    );
}

#[test]
fn a_changed_output_brings_in_its_readers() {
    let stack = |output| {
        format!(
            "terraform {{\n  backend \"gcs\" {{\n    prefix = \"net\"\n  }}\n}}\noutput \"{output}\" {{ value = 1 }}\n"
        )
    };
    let reader = "data \"terraform_remote_state\" \"net\" {\n  backend = \"gcs\"\n  config = { prefix = \"net\" }\n}\noutput \"o\" { value = data.terraform_remote_state.net.outputs.id }\n";
    let computed = reader.replace("\"net\" }", "lower(\"NET\") }");
    let files =
        [("net/main.tf", &*stack("id")), ("app/main.tf", reader), ("db/main.tf", &computed)];
    let project = Project::new(&files).committed();
    assert_eq!(project.places(&[]), [""; 0]);
    project.write("net/main.tf", stack("vpc"));
    for flags in [&["--affected", "net/main.tf"][..], &["--changed-since", "HEAD"]] {
        let places = ["app", "db"].map(|dir| format!("{dir}/main.tf:5 unknown-stack-output"));
        assert_eq!(project.places(flags), places);
    }
}

#[test]
fn a_failure_in_a_unit_shows_no_value() {
    let unit = "locals {\n  word = \"hunter2\"\n  keys = { hunter2 = 1 }\n}\ninputs = {\n  a = local.word.a\n  b = local.keys[\"${local.word}s\"]\n  c = local.word + 1\n}\n";
    let project = Project::new(&[("main.tf", ""), ("terragrunt.hcl", unit)]);
    let run = project.run(&["check", "--format", "compact", "--select", "correctness"]);
    assert!(
        run.stdout.matches("error").count() >= 3 && !run.stdout.contains("hunter2"),
        "{}",
        run.stdout
    );
}
