//! Verdicts that real providers gave, and schemas that `tfsift fetch` learns.

mod support;

use serde::Deserialize;
use serde_json::json;
use support::Project;
use support::editor::{Editor, uri};
use support::fetching::Fetching;

/// Written by `scripts/providers/compare.py --record`.
const RECORDED: &str = include_str!("../fixtures/providers/slips.json");

#[derive(Deserialize)]
struct Release {
    provider: String,
    version: String,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    text: String,
    terraform: String,
}

fn requiring(source: &str, constraint: &str) -> String {
    let name = source.rsplit('/').next().unwrap_or(source);
    format!(
        "terraform {{\n  required_providers {{\n    {name} = {{ source = \"{source}\", version = \"{constraint}\" }}\n  }}\n}}\nvariable \"x\" {{}}\n"
    )
}

#[test]
fn errors_agree_with_what_real_providers_said() {
    let mut values = Vec::new();
    for Release { provider, version, cases } in
        serde_json::from_str::<Vec<Release>>(RECORDED).unwrap()
    {
        let project = Project::new(&[]);
        for (at, case) in cases.iter().enumerate() {
            project.write(&format!("{at}.tf"), &case.text);
        }
        for constraint in [&*version, ">= 3.0"] {
            project.write("versions.tf", requiring(&format!("hashicorp/{provider}"), constraint));
            let findings = project.findings(&[]);
            for (at, Case { text, terraform }) in cases.iter().enumerate() {
                let has_error = findings
                    .iter()
                    .any(|found| found.severity == "error" && found.path == format!("{at}.tf"));
                match &**terraform {
                    "passes" => assert!(!has_error, "{constraint}: {text}"),
                    "shape" if constraint == version => assert!(has_error, "{text}"),
                    "value" if constraint == version => values.push(has_error),
                    _ => {}
                }
            }
        }
    }
    let caught = values.iter().filter(|has_error| **has_error).count();
    assert!(values.len() > 10 && caught * 100 >= values.len() * 85, "{caught} of {}", values.len());
}

fn acme(constraint: &str, body: &str) -> Fetching {
    let attributes = json!({ "name": { "type": "string", "optional": true } });
    let schemas =
        json!({ "resource_schemas": { "acme_box": { "block": { "attributes": attributes } } } });
    Fetching::new(&[
        ("versions.tf", &requiring("host.test/corp/acme", constraint)),
        ("main.tf", &format!("resource \"acme_box\" \"a\" {{\n  {body}\n}}\n")),
        (
            "printed.json",
            &json!({ "provider_schemas": { "host.test/corp/acme": schemas } }).to_string(),
        ),
    ])
}

#[test]
fn a_printed_schema_is_kept_for_the_version_that_the_project_has() {
    let fetching = acme("1.2.0", "colour = 1");
    assert!(
        fetching.run(&["check", "--verbose"]).stderr.contains("no facts for `host.test/corp/acme`")
    );
    let before = fetching.project.files();
    assert_eq!(fetching.run(&["fetch", "--schema", "printed.json"]).code, 0);
    assert_eq!(fetching.project.files(), before);
    assert_eq!(fetching.findings(), ["error unknown-argument"]);

    // A later version may have added it, and nothing is known of another major one.
    for (constraint, note) in [("~> 1.2", "may take it"), ("2.0.0", "this version of")] {
        fetching.project.write("versions.tf", requiring("host.test/corp/acme", constraint));
        assert_eq!(fetching.findings(), [""; 0]);
        assert!(fetching.run(&["check", "--verbose"]).stderr.contains(note), "{constraint}");
    }
}

#[test]
fn a_running_server_uses_what_has_been_fetched_since() {
    let fetching = acme("1.2.0", "colour = 1");
    let (dir, text) = (fetching.project.path(), fetching.project.read("main.tf"));
    let mut editor = Editor::with_cache(&[dir], &json!({}), fetching.cache.path());
    let main = uri(&dir.join("main.tf"));
    editor.open(&main, &text);
    assert!(!editor.rules(&main).contains(&"unknown-argument"));

    assert_eq!(fetching.run(&["fetch", "--schema", "printed.json"]).code, 0);
    editor.change(&main, &json!({ "text": text }));
    assert!(editor.rules(&main).contains(&"unknown-argument"));
}

#[test]
fn a_printed_schema_of_an_unknown_version_is_refused() {
    let fetching = acme("~> 1.2", "nmae = 1");
    let run = fetching.run(&["fetch", "--schema", "printed.json"]);
    assert!(run.code == 2 && run.stderr.contains("lock file"), "{}", run.stderr);
    assert!(fetching.run(&["fetch", "--schema", "main.tf"]).stderr.contains("is not what"));
    assert_eq!(fetching.cache.files(), Project::new(&[]).files());
}

#[test]
fn a_schema_that_is_too_wide_is_refused() {
    let fetching = acme("1.2.0", "nmae = 1");
    let attribute = |at| (format!("name{at}"), json!({ "type": "string" }));
    let attributes: serde_json::Map<_, _> = (0..=2_000).map(attribute).collect();
    let schema = json!({ "provider": { "block": { "attributes": attributes } } });
    let printed = json!({ "provider_schemas": { "host.test/corp/acme": schema } });
    fetching.project.write("printed.json", printed.to_string());
    let run = fetching.run(&["fetch", "--schema", "printed.json"]);
    assert!(run.code == 2 && run.stderr.contains("limit of 2000 members"), "{}", run.stderr);
    assert_eq!(fetching.findings(), [""; 0]);
}

#[test]
fn a_damaged_cache_gives_no_finding() {
    let fetching = acme("1.2.0", "name = \"a\"");
    fetching.run(&["fetch", "--schema", "printed.json"]);
    let (path, bytes) = fetching.cache.files().into_iter().next().unwrap();
    for length in 0..bytes.len() {
        fetching.cache.write(&path, &bytes[..length]);
        assert_eq!(fetching.findings(), [""; 0], "{length}");
    }
    assert!(fetching.run(&["fetch", "--schema", "printed.json"]).stderr.contains("learnt"));
}

#[test]
fn a_program_that_does_not_start_is_named() {
    let run = acme("1.2.0", "").run(&["fetch", "--program", "./absent"]);
    assert!(run.code == 2 && run.stderr.contains("absent`"), "{}", run.stderr);
}

#[test]
fn a_new_lock_file_bears_on_the_modules_that_are_called() {
    let project = Project::new(&[
        ("live/main.tf", "module \"m\" { source = \"../m\" }"),
        (
            "live/.terraform.lock.hcl",
            "provider \"registry.terraform.io/hashicorp/aws\" { version = \"6.0.0\" }",
        ),
        ("m/main.tf", "resource \"aws_eip\" \"a\" { vpc = true }"),
    ]);
    assert_eq!(project.places(&["--affected", "live/.terraform.lock.hcl"]), project.places(&[]));
    assert_eq!(project.places(&[]), ["m/main.tf:1 unknown-argument"]);
}

#[test]
fn what_goes_to_a_sensitive_argument_is_never_printed() {
    for (ty, line) in [
        ("aws_db_instance", "password = local.word\n  engnie = 1"),
        ("aws_db_instance", "pasword = \"hunter2\""),
        ("aws_db_instance", "password = [\"hunter2\"]"),
        ("aws_db_instance", "password = \"hunter2\" oops"),
        ("helm_release", "set_sensitive = [{ value = \"hunter2\" }]"),
        ("aws_db_instanse", "password = \"hunter2\""),
    ] {
        let text =
            format!("locals {{ word = \"hunter2\" }}\nresource \"{ty}\" \"a\" {{\n  {line}\n}}\n");
        let text = if line.contains("local") { text } else { text.replacen("hunter2", "", 1) };
        let run = Project::new(&[("main.tf", &text)]).run(&["check"]);
        assert!(run.code == 1 && !run.stdout.contains("hunter2"), "{}", run.stdout);
    }
}

#[test]
fn eval_shows_the_types_of_attributes() {
    let project =
        Project::new(&[("main.tf", "data \"aws_vpc\" \"a\" {}\nresource \"aws_lb\" \"a\" {}")]);
    assert!(project.run(&["eval", "aws_lb.a.subnets"]).stdout.contains("type: set(string)"));
    assert!(project.run(&["eval", "data.aws_vpc.a"]).stdout.contains("cidr_block = string"));
}

#[test]
#[ignore = "needs terraform, and the dns provider in PLUGIN_DIR"]
fn fetch_learns_a_provider_from_a_plugin_directory() {
    let record = "resource \"dns_a_record_set\" \"a\" {\n  zone = \"example.test.\"\n  addresses = []\n  nmae = \"www\"\n}\n";
    let fetching = Fetching::new(&[
        ("main.tf", record),
        ("other/main.tf", "resource \"absent_box\" \"a\" {}"),
    ]);
    assert_eq!(fetching.findings(), [""; 0]);
    let (before, plugins) = (fetching.project.files(), std::env::var("PLUGIN_DIR").unwrap());
    let run = fetching.run(&["fetch", "--plugin-dir", &plugins]);
    assert!(
        run.code == 2 && run.stderr.contains("cannot fetch hashicorp/absent"),
        "{}",
        run.stderr
    );
    assert_eq!(fetching.project.files(), before);
    assert_eq!(fetching.findings(), ["error unknown-argument"]);
    assert!(
        fetching.run(&["fetch", "--plugin-dir", &plugins]).stderr.contains("known: hashicorp/dns")
    );
}
