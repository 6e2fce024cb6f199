//! A secret never appears in any output, though the finding beside it does.

mod support;

use support::{Project, Run};

const SECRET: &str = "zq9secret";

fn assert_hidden(files: &[(&str, &str)], environment: &[(&str, &str)]) {
    let project = Project::new(files);
    for format in ["pretty", "compact", "json", "sarif", "github", "gitlab", "junit", "checkstyle"]
    {
        let args = ["check", "--verbose", "--ignore", "unused-declaration", "--format", format];
        let run = Run::of(project.command(&args).envs(environment.iter().copied()));
        assert_eq!(run.code, 1, "{files:?}");
        assert!(!format!("{}{}", run.stdout, run.stderr).contains(SECRET), "{}", run.stdout);
    }
}

fn module(ty: &str, is_sensitive: bool) -> String {
    format!(
        "variable \"v\" {{\n  type = {ty}\n  sensitive = {is_sensitive}\n}}\noutput \"o\" {{\n  sensitive = true\n  value = {{ a = 1 }}[tostring(var.v)]\n}}\n"
    )
}

#[test]
fn values_that_a_provider_a_cloud_or_a_test_refuses() {
    let variable = "variable \"v\" {\n  type = string\n  sensitive = true\n}\n";
    for body in [
        "resource \"aws_iam_role\" \"a\" {\n  name = \"${var.v}!\"\n  assume_role_policy = \"{}\"\n}",
        "resource \"aws_s3_bucket\" \"a\" { bucket = \"${var.v}_A\" }",
        "resource \"aws_iam_policy\" \"a\" {\n  policy = jsonencode({ Statement = [{ Effect = var.v, Action = \"s3:${var.v}\", Resource = var.v }] })\n}",
        "resource \"aws_sqs_queue\" \"a\" {\n  count = 2\n  name = var.v\n}",
        "locals { a = { b = 1 }[var.v] }",
    ] {
        let main = format!("{variable}{body}\n");
        assert_hidden(&[("main.tf", &main), ("terraform.tfvars", "v = \"zq9secret\"\n")], &[]);
    }
    for given in ["\"zq9secret\"", "[\"zq9secret\"]", "\"zq9secret\" oops"] {
        let test = format!("run \"a\" {{\n  variables {{\n    v = {given}\n  }}\n}}\n");
        assert_hidden(&[("main.tf", &module("string", true)), ("a.tftest.hcl", &test)], &[]);
    }
}

#[test]
fn values_of_sensitive_variables() {
    let sources = [
        ("terraform.tfvars", "v = \"zq9secret\"\n"),
        ("terraform.tfvars", "v = \"zq9secret\\q\"\n"),
        ("terraform.tfvars", "v = 'zq9secret'\n"),
        ("terraform.tfvars", "V = \"zq9secret\"\n"),
        ("terraform.tfvars.json", "{\"v\": \"zq9secret\",}"),
        ("run.sh", "export TF_VAR_v=zq9secret\nterraform plan\n"),
        ("run.sh", "P=zq9secret; terraform plan -var v=$P\n"),
        ("Makefile", "export TF_VAR_v = zq9secret\nplan:\n\tterraform plan\n"),
        ("compose.yaml", "services:\n  tf:\n    environment:\n      - TF_VAR_v=zq9secret\n"),
        ("terragrunt.hcl", "inputs = {\n  v = \"zq9secret\"\n}\n"),
    ];
    for source in sources {
        for ty in ["string", "number"] {
            assert_hidden(&[("main.tf", &module(ty, true)), source], &[]);
        }
    }
}

#[test]
fn keys_of_a_sensitive_map() {
    let main = "variable \"v\" {\n  type = map(number)\n  sensitive = true\n}\n";
    assert_hidden(&[("main.tf", main), ("terraform.tfvars", "v = { zq9secret = \"a\" }\n")], &[]);
}

#[test]
fn values_from_dotenv_files_and_the_environment() {
    for ty in ["string", "number"] {
        let main = module(ty, false);
        assert_hidden(
            &[("main.tf", &main), (".env", "OTHER=zq9secret\nTF_VAR_v=zq9secret\n")],
            &[],
        );
        assert_hidden(
            &[
                ("main.tf", &main),
                (".env", "P=zq9secret\n"),
                ("run.sh", ". ./.env\nexport TF_VAR_v=$P\nterraform plan\n"),
            ],
            &[],
        );
        assert_hidden(&[("main.tf", &main)], &[("TF_VAR_v", SECRET)]);
    }
}

#[test]
fn secrets_written_in_a_configuration() {
    let call = "module \"m\" {\n  source = \"./m\"\n  v = \"zq9secret\"\n}\n";
    assert_hidden(&[("main.tf", call), ("m/main.tf", &module("number", true))], &[]);
    assert_hidden(
        &[(
            "main.tf",
            "variable \"v\" {\n  type = number\n  sensitive = true\n  default = \"zq9secret\"\n}\n",
        )],
        &[],
    );
    for call in [
        "sensitive(\"zq9secret\")",
        "sensitive (\"zq9secret\")",
        "sensitive({ a = \"zq9secret\" }.a)",
    ] {
        assert_hidden(&[("main.tf", &format!("locals {{\n  a = {call} + 1\n}}\n"))], &[]);
    }
}

#[test]
fn values_that_reach_a_sensitive_variable_through_others() {
    let values = "locals {\n  p = \"zq9secret\"\n  all = { a = { p = \"zq9secret\" } }\n}\n\
                  variable \"p\" {\n  default = 1\n}\n";
    for arguments in [
        "v = local.p",
        "v = \"${var.p}\"",
        "v = lookup(local.all, \"a\", {}).p",
        "for_each = local.all\n  v = each.value.p",
    ] {
        let call = format!("module \"m\" {{\n  source = \"./m\"\n  {arguments}\n}}\n");
        let files = [
            ("main.tf", &*call),
            ("values.tf", values),
            ("terraform.tfvars", "p = \"zq9secret\"\n"),
            ("m/main.tf", &module("number", true)),
        ];
        assert_hidden(&files, &[]);
    }
}

#[test]
fn the_environment_is_read_unless_turned_off() {
    let project = Project::new(&[(
        "main.tf",
        "variable \"ips\" {}\nresource \"terraform_data\" \"a\" {\n  for_each = var.ips\n}\n",
    )]);
    let rule = |args: &[&str]| {
        Run::of(project.command(args).env("TF_VAR_ips", "{a=\"zq9secret\"}"))
            .findings()
            .remove(0)
            .rule
    };
    assert_eq!(rule(&["check", "--format", "json"]), "untyped-tf-var");
    assert_eq!(rule(&["check", "--format", "json", "--no-env"]), "untyped-collection-variable");
}

#[test]
fn a_part_of_a_longer_secret() {
    let main = "locals { password = \"horse7\" }\nmodule \"app\" {\n  source = \"./app\"\n  dsn = \"app:${local.password}@db\"\n}\n";
    let project = Project::new(&[
        ("main.tf", main),
        ("app/main.tf", "variable \"dsn\" { sensitive = true }"),
    ]);
    assert_eq!(
        project.run(&["eval", "local.password"]).stdout,
        "type: string\nvalue: (sensitive)\n"
    );
}

#[test]
fn credentials_beside_a_command() {
    for name in ["AWS_SECRET_ACCESS_KEY", "AUTH0_CLIENT_SECRET", "DB_PASSWORD2"] {
        let script = format!("{name}={SECRET} terraform -chdir=infra plan -var-file=gone.tfvars\n");
        let files =
            [("infra/main.tf", "terraform {}\n"), ("infra/a.tfvars", ""), ("run.sh", &script)];
        assert_hidden(&files, &[]);
    }
}

#[test]
fn keys_in_a_sensitive_default() {
    let default = "{ \"zq9secret\" = 1, \"zq9secret \" = 2 }";
    let main = format!("variable \"v\" {{\n  sensitive = true\n  default = {default}\n}}\n");
    assert_hidden(&[("main.tf", &main)], &[]);
}
