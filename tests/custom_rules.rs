//! A team's own rules, and configurations that extend others.

mod support;

use support::Project;

const CONFIG: (&str, &str) = ("tfsift.toml", "custom-rules = [\"lint/*.hcl\"]\n");
const LOGS: &str = "variable \"days\" {\n  type = number\n}\n\
    resource \"aws_cloudwatch_log_group\" \"app\" {\n  retention_in_days = var.days\n}\n";

fn rule(on: &str, condition: &str, message: &str) -> String {
    format!(
        "rule \"ours\" {{\n  on = [\"{on}\"]\n  condition = {condition}\n  error_message = \"{message}\"\n}}\n"
    )
}

fn retention() -> String {
    rule(
        "resource.aws_cloudwatch_*",
        "coalesce(self.retention_in_days, 0) >= 30",
        "${meta.address} keeps ${self.retention_in_days}",
    )
}

#[test]
fn the_ready_rules_and_those_of_the_manual_hold_to_their_examples() {
    let ready = Project::copy_of(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/ready-rules"));
    let blocks = include_str!("../docs/custom-rules.md").split("```hcl\n").skip(1);
    ready.write(
        "manual.hcl",
        blocks.filter_map(|block| block.split("```").next()).collect::<String>(),
    );
    let run = ready.run(&["test-rules"]);
    assert_eq!((run.code, &*run.stdout), (0, "Ran 19 examples of 10 rules: 0 wrong.\n"));

    ready.write(
        "wrong.hcl",
        rule("variable", "true", "")
            .replace("\n}", "\n  example \"fails\" {\n    code = \"\"\n  }\n}"),
    );
    let run = ready.run(&["test-rules"]);
    assert!(
        run.code == 1
            && run.stdout.starts_with("wrong.hcl:5: `custom/ours`: the example should fail"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_finding_names_its_environment_and_the_unknown_is_counted() {
    let project = Project::new(&[CONFIG, ("lint/a.hcl", &retention()), ("main.tf", LOGS)]);
    let output = project.json(&[]);
    assert!(output["summary"]["warnings"] == 0 && output["summary"]["unchecked"] == 1);

    project.write("dev.tfvars", "days = 7\n");
    project.write("prod.tfvars", "days = 90\n");
    assert_eq!(project.places(&[]), ["main.tf:5 custom/ours"]);
    assert_eq!(
        project.findings(&[])[0].message,
        "aws_cloudwatch_log_group.app keeps 7 (with dev.tfvars)"
    );
    assert_eq!(project.json(&[])["summary"]["unchecked"], 0);
}

#[test]
fn it_follows_calls_and_their_providers() {
    let tagged = rule(
        "resource.aws_sqs_queue",
        "length(provider.default_tags) > 0 && self.name != \"bad\"",
        "${meta.address}",
    );
    let call = |name: &str, more: &str| {
        format!("module \"{name}\" {{\n  source = \"./m\"\n  name = \"{name}\"\n{more}}}\n")
    };
    let main = [
        "provider \"aws\" {\n  default_tags {}\n}\nprovider \"aws\" {\n  alias = \"bare\"\n}\n"
            .to_owned(),
        call("good", ""),
        call("bad", ""),
        call("other", "  providers = { aws = aws.bare }\n"),
    ];
    let module = "variable \"name\" {}\nresource \"aws_sqs_queue\" \"q\" {\n  name = var.name\n}\n";
    let project = Project::new(&[
        CONFIG,
        ("lint/a.hcl", &tagged),
        ("main.tf", &main.concat()),
        ("m/main.tf", module),
    ]);
    let messages: Vec<_> = project
        .findings(&["--select", "custom"])
        .into_iter()
        .map(|finding| finding.message)
        .collect();
    assert_eq!(messages, ["module.bad.aws_sqs_queue.q", "module.other.aws_sqs_queue.q"]);
}

#[test]
fn it_works_wherever_a_built_in_rule_does() {
    let project = Project::new(&[
        CONFIG,
        ("lint/a.hcl", &retention()),
        ("main.tf", LOGS),
        ("terraform.tfvars", "days = 1\n"),
    ]);
    assert!(project.run(&["rules"]).stdout.contains("custom/ours"));
    assert!(project.run(&["explain", "custom/ours"]).stdout.contains("retention_in_days"));
    assert!(
        project.run(&["check", "--format", "sarif"]).stdout.contains("\"ruleId\": \"custom/ours\"")
    );
    assert!(project.places(&["--ignore", "custom/ours"]).is_empty());
    assert_eq!(project.places(&["--select", "custom/ours", "--affected", "lint/a.hcl"]).len(), 1);
    assert_eq!(project.run(&["check", "--select", "custom/theirs"]).code, 2);
    project.run(&["check", "--write-baseline"]);
    assert!(project.places(&["--baseline", "tfsift-baseline.json"]).is_empty());

    project.write("main.tf", LOGS.replace("var.days", "var.days # tfsift:ignore custom/ours"));
    assert!(project.places(&[]).is_empty());
    project
        .write("tfsift.toml", format!("{}rules.invalid-ignore.require-reason = true\n", CONFIG.1));
    assert_eq!(project.places(&[]), ["main.tf:5 invalid-ignore"]);
    project.write(
        "main.tf",
        LOGS.replace("var.days", "var.days # tfsift:ignore custom/ours -- scratch"),
    );
    assert!(project.places(&[]).is_empty());
}

#[test]
fn a_sensitive_value_stays_hidden() {
    let main = "variable \"pin\" {\n  sensitive = true\n  default = \"hunter2\"\n}\n\
        resource \"aws_db_instance\" \"db\" {\n  password = \"hunter2\"\n  username = var.pin\n}\n";
    for on in ["resource.*", "variable"] {
        let project = Project::new(&[
            CONFIG,
            ("lint/a.hcl", &rule(on, "false", "has ${jsonencode(self)}")),
            ("main.tf", main),
        ]);
        let shown = project.run(&["check"]).stdout;
        assert!(shown.contains("has (sensitive)") && !shown.contains("hunter2"), "{shown}");
    }
}

#[test]
fn a_slip_in_a_file_of_rules_stops_the_run() {
    let good = rule("variable", "true", "");
    for (text, words) in [
        (
            good.replace("condition", "conditon"),
            "lint/a.hcl:3:3: unknown argument `conditon`; did you mean `condition`?",
        ),
        (good.replace("true", "lenght(self.type) > 0"), "unknown function `lenght`"),
        (good.replace("true", "file(\"x\") == \"\""), "a rule cannot call `file`"),
        (good.replace("true", "var.x"), "unknown name `var`"),
        (good.replace("variable", "resorce.x"), "did you mean `resource`?"),
        (good.repeat(2), "there is a rule `custom/ours` already"),
        ("rule {".to_owned(), "never closed"),
    ] {
        let run = Project::new(&[CONFIG, ("lint/a.hcl", &text), ("main.tf", "")]).run(&["check"]);
        assert!(
            run.code == 2 && run.stderr.contains(words) && run.stderr.contains("╰── here"),
            "{}",
            run.stderr
        );
    }
    let run = Project::new(&[CONFIG, ("main.tf", "")]).run(&["check"]);
    assert!(run.code == 2 && run.stderr.contains("tfsift.toml:1:17: `lint/*.hcl` matches no file"));
}

#[test]
fn a_rule_that_cannot_be_evaluated_is_reported_once_at_the_rule() {
    let main = "resource \"aws_sqs_queue\" \"a\" {}\nresource \"aws_sqs_queue\" \"b\" {}\n";
    for (condition, words) in [
        ("try(self.nmae, 1) == 1", "reads `nmae`, which `aws_sqs_queue` does not have"),
        ("self.delay_seconds > 1", "fails here"),
        ("meta.name", "needs true or false here"),
    ] {
        let project = Project::new(&[
            CONFIG,
            ("lint/a.hcl", &rule("resource.aws_sqs_queue", condition, "")),
            ("main.tf", main),
        ]);
        assert_eq!(project.places(&["main.tf"]), ["lint/a.hcl:3 custom/ours"]);
        assert!(project.findings(&[])[0].message.contains(words));
    }
}

#[test]
fn a_configuration_adds_to_the_one_that_it_extends() {
    let main = "variable \"a\" {}\n";
    let project = Project::new(&[
        (
            "common/base.toml",
            "custom-rules = [\"*.hcl\"]\nignore = [\"unused-declaration\"]\nexclude = [\"old/\"]\nfail-on = \"error\"\n",
        ),
        ("common/a.hcl", &rule("variable", "false", "shared")),
        (
            "a/tfsift.toml",
            "extend = \"../common/base.toml\"\nrules.\"custom/ours\".severity = \"notice\"\n",
        ),
        ("a/main.tf", main),
        ("a/old/main.tf", main),
        (
            "b/tfsift.toml",
            "custom-rules = [\"b.hcl\"]\nselect = [\"custom\"]\nfail-on = \"never\"\n",
        ),
        ("b/b.hcl", &rule("variable", "false", "own")),
        ("b/main.tf", main),
        ("c/main.tf", "output \"a\" {\n  value = 1\n}\n"),
    ]);
    let found: Vec<_> = project
        .findings(&[])
        .iter()
        .map(|it| format!("{} {} {}", it.path, it.severity, it.message))
        .collect();
    assert_eq!(found, ["a/main.tf notice shared", "b/main.tf warning own"]);
    assert_eq!(project.run(&["check"]).code, 0);

    project.write("common/base.toml", "extend = \"../a/tfsift.toml\"\n");
    let run = project.run(&["check"]);
    assert!(
        run.code == 2
            && run.stderr.contains("common/base.toml:1:10: cannot extend")
            && run.stderr.contains("cycle")
    );
}
