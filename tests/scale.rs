//! One bad value is found among as many as teams bring, and nothing is left unchecked on the way.

mod support;

use support::Project;

const SIZED: &str =
    "variable \"size\" {\n  type = string\n}\noutput \"o\" {\n  value = { s = 1 }[var.size]\n}\n";

/// `count` pieces of text, of which the last has the bad size.
fn sizes(count: usize, piece: impl Fn(usize, &str) -> String) -> Vec<String> {
    (1..=count).map(|at| piece(at, if at == count { "xl" } else { "s" })).collect()
}

fn assert_found(project: &Project) {
    let output = project.json(&["--ignore", "duplicate-module-call"]);
    let messages: Vec<_> = output["findings"]
        .as_array()
        .expect("a list")
        .iter()
        .map(|finding| finding["message"].to_string())
        .collect();
    assert!(matches!(&*messages, [only] if only.contains("xl")), "{messages:?}");
    assert_eq!(output["unchecked"], serde_json::json!([]));
}

#[test]
fn among_calls() {
    let calls = sizes(500, |at, size| {
        format!("module \"m{at}\" {{\n  source = \"./m\"\n  size = \"{size}\"\n}}\n")
    });
    assert_found(&Project::new(&[("main.tf", &calls.concat()), ("m/main.tf", SIZED)]));
}

#[test]
fn among_instances() {
    let items = sizes(500, |at, size| format!("k{at} = \"{size}\"")).join(", ");
    let call = format!(
        "module \"m\" {{\n  source = \"./m\"\n  for_each = {{ {items} }}\n  size = each.value\n}}\n"
    );
    assert_found(&Project::new(&[("main.tf", &call), ("m/main.tf", SIZED)]));
}

#[test]
fn among_variable_files() {
    let project = Project::new(&[("main.tf", SIZED)]);
    for (at, text) in sizes(1_000, |_, size| format!("size = \"{size}\"\n")).iter().enumerate() {
        project.write(&format!("envs/{at}.tfvars"), text);
    }
    assert_found(&project);
}

#[test]
fn among_units() {
    let project = Project::new(&[("m/main.tf", SIZED)]);
    let unit = |_, size: &str| {
        format!("terraform {{\n  source = \"../../m\"\n}}\ninputs = {{ size = \"{size}\" }}\n")
    };
    for (at, text) in sizes(1_000, unit).iter().enumerate() {
        project.write(&format!("live/{at}/terragrunt.hcl"), text);
    }
    assert_found(&project);
}

#[test]
fn among_the_elements_of_a_long_yaml_file() {
    let data = sizes(10_000, |at, size| format!("- name: n{at}\n  size: {size}\n  tags: [a, b]\n"))
        .concat();
    let apps = "locals {\n  apps = yamldecode(file(\"apps.yaml\"))\n  units = { s = 1 }\n}\n";
    for user in [
        "output \"o\" {\n  value = { for app in local.apps : app.name => local.units[app.size] }\n}\n",
        "resource \"terraform_data\" \"a\" {\n  for_each = { for app in local.apps : app.name => app }\n  input = local.units[each.value.size]\n}\n",
    ] {
        assert_found(&Project::new(&[("main.tf", apps), ("user.tf", user), ("apps.yaml", &data)]));
    }
}
