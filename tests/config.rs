//! `tfsift.toml`, and `tfsift init`.

mod support;

use support::{Project, Run};

const MISTAKES: &str = "variable \"Spare\" {}\noutput \"a\" {\n  value = { a = 1, a = 2 }\n}\n";

fn with_config(config: &str) -> Project {
    Project::new(&[("tfsift.toml", config), ("a/main.tf", MISTAKES), ("b/c/main.tf", MISTAKES)])
}

#[test]
fn rules_are_chosen_by_file_override_and_flag() {
    let project = with_config(
        r#"
        select = ["default", "naming-convention"]
        ignore = ["unused-declaration"]

        [[overrides]]
        paths = ["b/"]
        ignore = ["duplicate-key", "style"]
        extend-select = ["terraform_typed_variables"]
        "#,
    );
    assert_eq!(
        project.places(&[]),
        [
            "a/main.tf:1 naming-convention",
            "a/main.tf:3 duplicate-key",
            "b/c/main.tf:1 untyped-variable"
        ]
    );
    assert_eq!(project.places(&["--select", "default"]), ["a/main.tf:3 duplicate-key"]);
    assert_eq!(
        project.places(&["--select", "unused-declaration", "a"]),
        ["a/main.tf:1 unused-declaration"]
    );
    assert_eq!(project.places(&["--ignore", "all"]), [""; 0]);
}

#[test]
fn the_nearest_file_holds_from_wherever_tfsift_starts() {
    let project = with_config("select = [\"duplicate-key\"]");
    project.write(".git/HEAD", "");
    project.write("b/tfsift.toml", "select = [\"unused-declaration\"]");
    assert_eq!(
        project.places(&[]),
        ["a/main.tf:3 duplicate-key", "b/c/main.tf:1 unused-declaration"]
    );
    let inside = Run::of(
        project.command(&["check", "--format", "json"]).current_dir(project.path().join("a")),
    );
    assert_eq!(inside.findings().len(), 1);
    project.write("ci/strict.toml", "select = [\"untyped-variable\"]\nexclude = [\"/a\"]");
    assert_eq!(project.places(&["--config", "ci/strict.toml"]), ["b/c/main.tf:1 untyped-variable"]);
}

#[test]
fn excluded_files_are_read_but_neither_shown_nor_fixed() {
    let project = with_config("exclude = [\"b\"]");
    project.write(".git/HEAD", "");
    project.write("b/tfsift.toml", "broken");
    project.write("a/main.tf", "module \"m\" {\n  source = \"../b/c\"\n}\n");
    assert_eq!(
        project.places(&["--fix", "--unsafe-fixes"]),
        ["a/main.tf:1 module-argument-mismatch"]
    );
    assert_eq!(project.read("b/c/main.tf"), MISTAKES);
    let named = project.run(&["check", "b/c/main.tf"]);
    assert_eq!((named.code, &*named.stdout), (0, "Checked 0 files: no findings. 1 excluded.\n"));
    assert_eq!(project.run(&["check", "b"]).code, 2);
}

#[test]
fn severities_decide_what_fails() {
    let code =
        |config: &str, flags: &[&str]| with_config(config).run(&[&["check"], flags].concat()).code;
    assert_eq!(code("", &[]), 1);
    assert_eq!(code("fail-on = \"error\"", &[]), 0);
    assert_eq!(code("fail-on = \"error\"", &["--fail-on", "warning"]), 1);
    assert_eq!(code("", &["--fail-on", "never"]), 0);
    assert_eq!(
        code("fail-on = \"error\"\n[rules.unused-declaration]\nseverity = \"error\"", &[]),
        1
    );
}

#[test]
fn rules_take_options_which_an_override_adds_to() {
    let project = with_config(
        "select = [\"naming-convention\"]\n[rules.naming-convention]\nformat = \"mixed_snake_case\"\n\
         [[overrides]]\npaths = [\"b/**/*.tf\"]\nrules.naming-convention.output.custom = \"^out_\"\n",
    );
    assert_eq!(project.places(&[]), ["b/c/main.tf:2 naming-convention"]);
    let pair = "resource \"a\" \"b\" {\n  env { n = 1 }\n  env { n = 2 }\n}\n";
    let project =
        Project::new(&[("tfsift.toml", "rules.repeated-blocks.min-blocks = 2"), ("main.tf", pair)]);
    assert_eq!(project.places(&[]), ["main.tf:2 repeated-blocks"]);
}

#[test]
fn a_dialect_picks_the_files_and_hardens_unknown_names() {
    let severities = |config| {
        let call = "output \"a\" {\n  value = frobnicate(1)\n}\n";
        let project =
            Project::new(&[("tfsift.toml", config), ("main.tf", call), ("main.tofu", "")]);
        project.findings(&[]).into_iter().map(|it| it.severity).collect::<Vec<_>>()
    };
    assert_eq!(severities(""), ["warning"]);
    assert_eq!(severities("dialect = \"terraform\""), ["error"]);
    assert_eq!(severities("dialect = \"opentofu\""), [""; 0]);
}

#[test]
fn roots_get_their_variable_files() {
    let project = Project::new(&[
        (
            "tfsift.toml",
            "[[roots]]\npaths = [\"envs/*\"]\nvar-files = [\"../../vars/a.tfvars\", \"../../vars/b.tfvars\"]",
        ),
        (
            "envs/prod/main.tf",
            "variable \"n\" {\n  type = number\n}\noutput \"o\" {\n  value = [1][var.n]\n}\n",
        ),
        ("vars/a.tfvars", "n = 0\n"),
        ("vars/b.tfvars", "n = 3\n"),
    ]);
    assert!(project.findings(&[])[0].message.ends_with("(with vars/b.tfvars)"));
    assert_eq!(project.places(&["vars/b.tfvars"]), ["envs/prod/main.tf:5 invalid-index"]);
}

#[test]
fn a_mistake_is_shown_with_its_line_and_the_nearest_name() {
    let mistakes = [
        ("\nselcet = []", "2:1: unknown key `selcet`; did you mean `select`?"),
        (
            "ignore = [\n  \"style\",\n  \"nul-value\",\n]",
            "3:3: there is no rule or group `nul-value`; did you mean `null-value`?",
        ),
        ("fail-on = \"warn\"", "1:11: unknown value `warn`; did you mean `warning`?"),
        ("[rules.repeated-block]", "1:8: there is no rule or group `repeated-block`; did you mean"),
        (
            "[rules.repeated-blocks]\nmin_blocks = 2",
            "2:1: unknown key `min_blocks`; did you mean `min-blocks`?",
        ),
        ("[rules.repeated-blocks]\nmin-blocks = \"2\"", "2:1: invalid type"),
        (
            "[rules.null-value]\nseverity = \"eror\"",
            "2:1: unknown value `eror`; did you mean `error`?",
        ),
        ("[rules.naming-convention]\ncustom = \"(\"", "2:1: "),
        ("[[overrides]]\npath = []", "2:1: unknown key `path`; did you mean `paths`?"),
        (
            "[[roots]]\npaths = [\"a\"]\nvar-files = [\"x\"]",
            "3:14: no module at these paths has a file `x`",
        ),
        ("[[roots]]\npaths = [\"z/*\"]\nvar-files = []", "2:10: there is no module at these paths"),
        ("select = [", "1:"),
    ];
    for (config, words) in mistakes {
        let run = with_config(config).run(&["check"]);
        assert!(
            run.code == 2 && run.stderr.starts_with(&format!("error: tfsift.toml:{words}")),
            "{}",
            run.stderr
        );
    }
    assert_eq!(with_config("").run(&["check", "--config", "none.toml"]).code, 2);
}

#[test]
fn a_run_without_rules_says_so() {
    let project = Project::new(&[("tfsift.toml", "select = []"), ("main.tf", "locals {")]);
    assert_eq!(
        project.run(&["check"]).stdout,
        "Checked 1 file: no findings. 1 had no rule selected.\n"
    );
}

#[test]
fn init_tells_of_other_configuration_files() {
    let project = Project::new(&[("team/app/.tflint.hcl", "")]);
    let run = support::Run::of(project.command(&["init"]).current_dir(project.path().join("team")));
    assert!(run.stdout.contains("takes the place of ../tfsift.toml"), "{}", run.stdout);
    assert!(run.stdout.contains("Not carried over: app/.tflint.hcl"), "{}", run.stdout);
}

#[test]
fn the_shipped_schema_is_current() {
    let schema = Project::new(&[]).run(&["schema"]).stdout;
    assert!(
        schema == include_str!("../docs/tfsift.schema.json"),
        "run `tfsift schema > docs/tfsift.schema.json`"
    );
}

#[test]
fn init_carries_over_what_it_can_and_says_what_not() {
    let project = Project::copy_of("fixtures/tflint");
    let run = project.run(&["init"]);
    insta::assert_snapshot!(format!("{}\n{}", run.stdout, project.read("tfsift.toml")));
    assert_eq!(project.places(&[]), ["main.tf:5 naming-convention"]);
    assert!(project.run(&["init"]).stderr.contains("already"));
}

/// These files are as the first release with them wrote or took them. They must never be edited.
#[test]
fn stored_files_of_the_first_format_still_hold() {
    let run = Project::copy_of("fixtures/stored/v1").run(&["check"]);
    assert_eq!((run.code, &*run.stdout), (0, "Checked 2 files: no findings. 4 in the baseline.\n"));
}

#[test]
fn stored_files_of_the_second_format_still_hold() {
    let summary = &Project::copy_of("fixtures/stored/v2").json(&[])["summary"];
    let counts = ["errors", "warnings", "notices", "baselined", "stale", "safe_fixes"]
        .map(|name| &summary[name]);
    assert_eq!(counts, [0, 0, 1, 2, 0, 0]);
}

#[test]
fn init_turns_off_no_error() {
    let rule = "rule \"terraform_map_duplicate_keys\" {\n  enabled = false\n}\n";
    let main = "output \"a\" { value = { for x in [\"a\", \"a\"] : x => 1 } }";
    let project = Project::new(&[(".tflint.hcl", rule), ("main.tf", main)]);
    std::fs::remove_file(project.path().join("tfsift.toml")).unwrap();
    assert_eq!(project.run(&["init"]).code, 0);
    assert!(project.places(&[]).contains(&"main.tf:1 duplicate-key".to_owned()));
}
