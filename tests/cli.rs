//! The command line: arguments, exit codes and formats.

mod support;

use std::process::Stdio;

use support::{Project, Run};

const BROKEN: &str =
    "output \"größe\" {\n  value = [\"é\", var.sise]\n}\nvariable \"size\" {\n  type = number\n}\n";

fn broken() -> Project {
    Project::new(&[("main.tf", BROKEN)])
}

#[test]
fn exit_codes_tell_clean_from_findings() {
    let clean = Project::new(&[("main.tf", "output \"a\" {\n  value = 1\n}\n")]).run(&[]);
    assert_eq!((clean.code, &*clean.stdout), (0, "Checked 1 file: no findings.\n"));
    assert_eq!(broken().run(&[]).code, 1);
}

#[test]
fn what_cannot_run_exits_with_2_and_says_why() {
    let refusals: [(&[&str], &str); 9] = [
        (&["check", "--select", ""], "names no rule"),
        (&["explain", "style"], "`style` is a group"),
        (&["check", "--report", "json=main.tf"], "is a Terraform file"),
        (&["--fix"], "after `tfsift check`"),
        (&["check", "--select", "zipmap-over-sets"], "did you mean `zipmap-over-set`?"),
        (&["explain", "syntax-eror"], "did you mean `syntax-error`?"),
        (&["check", "--formt", "json"], "--format"),
        (&["check", "nowhere"], "cannot open `nowhere`"),
        (&["check", "--var-file", "none.tfvars"], "cannot open `none.tfvars`"),
    ];
    for (args, words) in refusals {
        let run = broken().run(args);
        assert!(
            run.code == 2 && run.stderr.contains(words) && run.stdout.is_empty(),
            "{}",
            run.stderr
        );
    }
    let empty = Project::new(&[]).run(&["check"]);
    assert!(empty.code == 2 && empty.stderr.contains("found no Terraform file"));
}

#[test]
fn rules_are_chosen_by_name_or_group() {
    let project = broken();
    assert_eq!(project.places(&["--select", "simplify"]), ["main.tf:4 unused-declaration"]);
    assert_eq!(
        project.places(&["--ignore", "simplify,null-value"]),
        ["main.tf:2 undefined-reference"]
    );
    assert_eq!(
        project.places(&["--select", "all,undefined-reference", "--ignore", "all"]),
        ["main.tf:2 undefined-reference"]
    );
}

#[test]
fn formats() {
    insta::assert_snapshot!("json", broken().run(&["check", "--format", "json"]).stdout);
    insta::assert_snapshot!(
        "compact",
        broken().run(&["check", "--format", "compact", "./main.tf"]).stdout
    );
}

#[test]
fn every_rule_is_listed_with_its_page() {
    let listed = broken().run(&["rules"]).stdout;
    let names: Vec<_> =
        listed.lines().filter_map(|line| Some(format!("{}.md", line.split(' ').next()?))).collect();
    let mut pages: Vec<_> =
        support::files_in(concat!(env!("CARGO_MANIFEST_DIR"), "/rules").as_ref())
            .into_iter()
            .map(|it| it.0)
            .collect();
    pages.sort_by_key(|page| page.trim_end_matches(".md").to_owned());
    assert_eq!(names, pages);
}

#[test]
fn the_manual_and_completions_know_the_flags() {
    for args in
        [&["man"][..], &["completions", "bash"], &["completions", "zsh"], &["check", "--help"]]
    {
        assert!(
            broken().run(args).stdout.replace('\\', "").contains("--changed-since"),
            "{args:?}"
        );
    }
}

#[test]
fn colour_needs_a_terminal_or_a_request() {
    let project = broken();
    let has_colour = |variables: &[(&str, &str)]| {
        Run::of(project.command(&[]).envs(variables.iter().copied())).stdout.contains('\u{1b}')
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::new(&[("main.tf", &"output \"a\" {\n  value = 1\n}\n".repeat(2000))]);
    let mut child =
        project.command(&[]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(1), &b""[..]));
}

#[test]
fn text_from_files_cannot_reach_the_terminal_as_escapes() {
    let long = "x".repeat(100_000);
    let project = Project::new(&[(
        "a\u{1b}[2J.tf",
        &format!("locals {{\n  a = [\"{long}\", {{ k = 1 }}[\"\u{1b}]0;\u{7}\u{202e}\"]]\n}}\n"),
    )]);
    for format in ["pretty", "compact"] {
        let run = project.run(&["check", "--format", format]);
        assert!(
            run.code == 1
                && run.stdout.len() < 3000
                && !run.stdout.contains(['\u{1b}', '\u{7}', '\u{202e}']),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn variables_can_be_given() {
    let project = Project::new(&[
        (
            "main.tf",
            "variable \"n\" {\n  type = number\n}\noutput \"o\" {\n  value = [1][var.n]\n}\n",
        ),
        ("ci/big.vars", "n = 4\n"),
    ]);
    assert_eq!(project.places(&["--var", "n=0"]), [""; 0]);
    assert_eq!(project.places(&["--var", "n=3"]), ["main.tf:5 invalid-index"]);
    assert_eq!(project.places(&["--var", "n=x"]), ["main.tf:1 tf-var-invalid-value"]);
    assert!(
        project.findings(&["--var-file", "ci/big.vars"])[0].message.ends_with("(with ci/big.vars)")
    );
}

#[test]
fn eval_prints_what_is_known() {
    let module = "variable \"teams\" {\n  type = map(list(string))\n}\nvariable \"pin\" {\n  default = \"4711\"\n  sensitive = true\n}\n\
                  locals {\n  pairs = flatten([for team, users in var.teams : [for user in users : { team = team, user = user }]])\n}\n";
    let project =
        Project::new(&[("app/main.tf", module), ("web.tfvars", "teams = { web = [\"a\"] }\n")]);
    let eval = |args: &[&str]| project.run(&[&["eval", "--in", "app"], args].concat());
    assert_eq!(
        eval(&["local.pairs"]).stdout,
        "type: list or tuple of object({ team = string, user = string })\nvalue: (unknown)\n"
    );
    assert!(
        eval(&["local.pairs", "--var-file", "web.tfvars"])
            .stdout
            .ends_with("value: [{ team = \"web\", user = \"a\" }]\n")
    );
    assert!(eval(&["[1, upper(var.pin)]"]).stdout.ends_with("value: [1, (sensitive)]\n"));
    for (expr, words) in [
        ("local.pair", "`local.pair` is not declared"),
        ("[1][2]", "no such element"),
        ("1 +", "at column"),
    ] {
        let run = eval(&[expr]);
        assert!(run.code == 1 && run.stderr.contains(words), "{}", run.stderr);
    }
}

#[test]
fn a_value_that_triples_at_each_step_is_given_up() {
    let steps = (0..24).map(|at| {
        let next = at + 1;
        format!("  c{next} = var.v ? {{ a = local.c{at}, b = local.c{at} }} : {{ a = local.c{at}, c = local.c{at} }}")
    });
    let steps = steps.collect::<Vec<_>>().join("\n");
    let text = format!(
        "locals {{\n  c0 = {{ a = var.v }}\n  bad = upper([])\n{steps}\n}}\nvariable \"v\" {{}}\n"
    );
    assert_eq!(
        Project::new(&[("main.tf", &text)]).places(&["--select", "correctness"]),
        ["main.tf:3 function-argument-type"]
    );
}

#[test]
fn one_finding_lists_all_of_its_environments() {
    let main = "variable \"env\" {}\noutput \"o\" {\n  value = { dev = 1 }[var.env]\n}\n";
    let files = [
        ("main.tf", main),
        ("a.tfvars", "env = \"x\""),
        ("b.tfvars", "env = \"y\""),
        ("c.tfvars", "env = \"dev\""),
    ];
    let findings = Project::new(&files).findings(&[]);
    let environments: Vec<_> = findings.iter().map(|finding| &finding.environments).collect();
    assert_eq!(environments, [&["a.tfvars", "b.tfvars"]]);
}

#[test]
fn eval_shows_each_environment_and_where_its_values_come_from() {
    let project = Project::new(&[
        (
            "main.tf",
            "variable \"env\" {}\nvariable \"pin\" {\n  sensitive = true\n}\n\
             resource \"aws_db_instance\" \"db\" {\n  identifier = \"db-${var.env}\"\n  password = \"hunter2\"\n}\n\
             module \"app\" {\n  source = \"./app\"\n  for_each = toset([\"a\", \"b\"])\n  name = \"${var.env}-${each.key}\"\n}\n\
             output \"env\" {\n  value = upper(var.env)\n}\n",
        ),
        ("app/main.tf", "variable \"name\" {}\n"),
        ("dev.tfvars", "env = \"dev\"\npin = \"hunter2\"\n"),
        (
            "live/terragrunt.hcl",
            "terraform {\n  source = \"..\"\n}\ninputs = { env = \"live\", pin = \"hunter2\" }\n",
        ),
        (
            ".github/workflows/a.yml",
            "jobs:\n  plan:\n    steps:\n      - run: terraform plan -var env=ci\n",
        ),
    ]);
    let eval = |args: &[&str]| project.run(&[&["eval"], args].concat()).stdout;
    let pages = [
        eval(&["[output.env, var.pin]"]),
        eval(&["aws_db_instance.db.identifier", "--in", "live"]),
        eval(&["aws_db_instance.db.password", "--in", "live"]),
        eval(&["inputs", "--in", "live"]),
        eval(&["var.name", "--call", "module.app[\"b\"]"]),
        eval(&["var.env", "--in", "live", "--format", "json"]),
    ];
    assert!(
        !pages.concat().contains("hunter2") && !eval(&["aws_db_instance.db"]).contains("hunter2")
    );
    insta::assert_snapshot!(pages.join("\n"));
}

#[test]
fn errors_come_last_and_many_notices_fold() {
    let spare = (0..9).map(|at| format!("  spare{at} = 1\n")).collect::<Vec<_>>().concat();
    let text = format!("output \"a\" {{\n  value = upper([])\n}}\nlocals {{\n{spare}}}\n");
    let project = Project::new(&[("main.tf", &text)]);
    let shown = project.run(&["check"]).stdout;
    assert!(shown.starts_with("notice[unused-declaration]\n  main.tf:5:3: "), "{shown}");
    assert!(
        shown.contains("and 7 more; see them with --show-all")
            && shown.contains("1 error, 9 notices")
    );
    for flags in
        [&["--show-all"][..], &["--select", "unused-declaration"], &["--format", "compact"]]
    {
        assert!(project.run(&[&["check"], flags].concat()).stdout.contains("spare8"));
    }
}

#[test]
fn one_cause_gives_one_finding_and_a_baseline_keeps_each_place() {
    let each = |piece: &dyn Fn(usize) -> String| (0..4).map(piece).collect::<Vec<_>>().concat();
    let calls = each(&|at| format!("module \"m{at}\" {{\n  source = \"../m\"\n}}\n"));
    let reads =
        each(&|at| format!("output \"o{at}\" {{\n  value = {{ prod = {at} }}[var.env]\n}}\n"));
    let strays = each(&|at| format!("output \"o{at}\" {{\n  value = var.v{at}\n}}\n"));
    let project = Project::new(&[
        ("calls/main.tf", &calls),
        ("m/main.tf", "variable \"new\" {}\noutput \"o\" {\n  value = var.new\n}\n"),
        ("typo/main.tf", &format!("variable \"env\" {{\n  type = string\n}}\n{reads}")),
        ("typo/terraform.tfvars", "env = \"prdo\"\n"),
        ("modules/main.tf", &strays),
    ]);
    assert_eq!(project.findings(&[]).len(), 12);
    let folded = project.run(&["check", "--format", "json"]).findings();
    assert_eq!(folded.len(), 3);
    assert!(
        folded
            .iter()
            .all(|finding| finding.message.ends_with("the same cause shows in 3 more places"))
    );
    project.run(&["check", "--write-baseline"]);
    assert!(project.findings(&["--baseline", "tfsift-baseline.json"]).is_empty());
}
