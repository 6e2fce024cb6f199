//! Inputs that are made to exhaust or to crash a linter.

use sha2::{Digest, Sha256};
use std::fmt::Write;

use super::Project;

/// Where a run on one of these projects must have its cache.
pub const CACHE: &str = ".terraform/cache";

/// Fills the module in `bad/`.
pub type Maker = fn(&Project);

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).fold(String::new(), |mut text, at| {
        let _ = writeln!(text, "{}", line(at));
        text
    })
}

fn main(project: &Project, text: impl AsRef<[u8]>) {
    project.write("bad/main.tf", text);
}

fn value(project: &Project, expr: &str) {
    main(project, format!("variable \"v\" {{}}\noutput \"a\" {{\n  value = {expr}\n}}\n"));
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("{}var.v{}", open.repeat(depth), close.repeat(depth))
}

/// Each local is `step`, where `_` stands for the one before.
fn chain(project: &Project, length: usize, first: &str, step: &str) {
    let steps = lines(length, |at| {
        format!("  l{} = {}", at + 1, step.replace('_', &format!("local.l{at}")))
    });
    let output = format!("output \"a\" {{\n  value = local.l{length}\n}}\n");
    main(project, format!("variable \"v\" {{}}\nlocals {{\n  l0 = {first}\n{steps}}}\n{output}"));
}

fn fan_out(project: &Project) {
    let calls = |source: &str| {
        let call =
            |at| format!("module \"m{at}\" {{\n  source = \"{source}\"\n  n = var.n + {at}\n}}");
        format!(
            "variable \"n\" {{\n  default = 1\n}}\noutput \"o\" {{\n  value = module.m1\n}}\n{}",
            lines(20, call)
        )
    };
    main(project, calls("./0"));
    (0..30).for_each(|at| {
        project.write(&format!("bad/{at}/main.tf"), calls(&format!("../{}", at + 1)));
    });
    project.write("bad/30/main.tf", "variable \"n\" {}\n");
}

fn many_ways_to_a_secret(project: &Project) {
    let ways: Vec<_> = (0..30).map(|at| format!("_.k{at}")).collect();
    chain(project, 8, "var.v", &format!("try({})", ways.join(", ")));
    project.write("bad/call.tf", "module \"m\" {\n  source = \"./m\"\n  pin = local.l8\n}\n");
    project.write("bad/m/main.tf", "variable \"pin\" {\n  sensitive = true\n}\n");
}

fn aliases() -> String {
    let level =
        |at: usize| format!("a{0}: &a{0} [{1}]", at + 1, vec![format!("*a{at}"); 9].join(", "));
    format!("a0: &a0 [x]\n{}", lines(30, level))
}

fn policy(project: &Project, text: impl AsRef<[u8]>) {
    main(project, "resource \"aws_iam_policy\" \"a\" {\n  policy = file(\"a.json\")\n}\n");
    project.write("bad/a.json", text);
}

/// `count` rules that hold each of `blocks` resources to `condition`.
fn house_rules(project: &Project, count: usize, blocks: usize, condition: &str) {
    let rule = |at| {
        format!(
            "rule \"r{at}\" {{\non = [\"resource\"]\ncondition = {condition}\nerror_message = \"no\"\n}}"
        )
    };
    project.write("bad/tfsift.toml", "custom-rules = [\"rules.hcl\"]\n");
    project.write("bad/rules.hcl", lines(count, rule));
    let block = |at| format!("resource \"terraform_data\" \"r{at}\" {{\ninput = {at}\n}}");
    main(project, lines(blocks, block));
}

fn needs_provider(project: &Project, body: &str) {
    let requirement = "acme = { source = \"acme/acme\", version = \"1.0.0\" }";
    let resource = format!("resource \"acme_a\" \"a\" {{\n{body}}}\n");
    main(
        project,
        format!("terraform {{\nrequired_providers {{\n{requirement}\n}}\n}}\n{resource}"),
    );
}

fn wide_schema(project: &Project) {
    needs_provider(project, &lines(500, |at| format!("nmae{at} = 1")));
    let attribute = |at| format!("\"name{at}\": {{\"type\": \"string\", \"required\": true}}");
    let attributes = (0..2_000).map(attribute).collect::<Vec<_>>().join(",");
    let types = format!("{{\"acme_a\": {{\"block\": {{\"attributes\": {{{attributes}}}}}}}}}");
    project.write(
        "schema.json",
        format!("{{\"provider_schemas\": {{\"acme/acme\": {{\"resource_schemas\": {types}}}}}}}"),
    );
    let mut fetch = project.command(&["fetch", "--schema", "schema.json"]);
    assert_eq!(super::Run::of(fetch.env("TFSIFT_CACHE_DIR", CACHE)).code, 0);
}

/// A fetched module that calls itself twenty times.
fn endless_download(project: &Project) {
    let call =
        |at| format!("module \"m{at}\" {{\nsource = \"acme/m/aws\"\nversion = \"1.0.0\"\n}}");
    let copy =
        format!("{CACHE}/modules/{}/1.0.0", hex::encode(&Sha256::digest("acme/m/aws")[..16]));
    project.write(&format!("{copy}/top"), "");
    project.write(&format!("{copy}/files/main.tf"), lines(20, call));
    main(project, lines(20, call));
}

fn noise() -> Vec<u8> {
    (0..1_000_000_u32).flat_map(|at| at.wrapping_mul(2_654_435_761).to_le_bytes()).collect()
}

pub const INPUTS: &[(&str, Maker)] = &[
    ("nested lists", |it| value(it, &nested("[", "]", 100_000))),
    ("nested calls", |it| value(it, &nested("upper(", ")", 100_000))),
    ("nested templates", |it| value(it, &nested("\"${", "}\"", 100_000))),
    ("nested conditionals", |it| value(it, &nested("var.v ? 1 : ", "", 100_000))),
    ("nested negations", |it| value(it, &nested("!", "", 100_000))),
    ("nested directives", |it| {
        value(it, &format!("\"{}\"", nested("%{if true}", "%{endif}", 100_000)));
    }),
    ("nested loops", |it| value(it, &nested("[for x in range(100) : ", "]", 30))),
    ("nested blocks", |it| main(it, "a {\n".repeat(100_000) + &"}\n".repeat(100_000))),
    ("a comment full of directives", |it| main(it, format!("# x{}", "tfsift:".repeat(200_000)))),
    ("many ways to a secret", many_ways_to_a_secret),
    ("nested JSON", |it| {
        it.write(
            "bad/main.tf.json",
            format!("{{\"locals\": {{\"a\": {}}}}}", nested("[", "]", 100_000)),
        );
    }),
    ("10,000 unknown types of resource", |it| {
        main(it, lines(10_000, |at| format!("resource \"aws_s3_bucket{at}\" \"a\" {{}}")));
    }),
    ("20,000 misshapen blocks", |it| {
        let blocks = lines(20_000, |at| format!("ingress {{\nport{at} = 1\nprotocol = null\n}}"));
        main(it, format!("resource \"aws_security_group\" \"a\" {{\n{blocks}}}\n"));
    }),
    ("a large map for each of many instances", |it| {
        let tags = lines(10_000, |at| format!("k{at} = {at}"));
        main(
            it,
            format!(
                "locals {{\ntags = {{\n{tags}}}\n}}\nresource \"aws_vpc\" \"a\" {{\ncount = 20000\ntags = local.tags\n}}\n"
            ),
        );
    }),
    ("a long sum", |it| value(it, &nested("1 + ", "", 100_000))),
    ("strings that double", |it| chain(it, 100, "\"ab\"", "\"${_}${_}\"")),
    ("lists that double", |it| chain(it, 100, "[1]", "concat(_, _)")),
    ("tuples that double", |it| chain(it, 100, "[var.v]", "[_, _]")),
    ("conditionals that triple", |it| {
        chain(it, 200, "{ a = var.v }", "var.v ? { a = _, b = _ } : { a = _, c = _ }");
    }),
    ("numbers that square", |it| chain(it, 100, "7", "_ * _")),
    ("a chain of 50,000 locals", |it| chain(it, 50_000, "var.v", "[_][0]")),
    ("a cycle of 50,000 locals", |it| chain(it, 50_000, "local.l50000", "_")),
    ("50,000 unused locals", |it| {
        main(it, format!("locals {{\n{}}}\n", lines(50_000, |at| format!("  l{at} = 1"))));
    }),
    ("50,000 undeclared names", |it| {
        value(it, &format!("[\n{}]", lines(50_000, |at| format!("var.n{at},"))));
    }),
    ("a huge setproduct", |it| {
        value(it, &format!("setproduct({})", ["range(1000)"; 8].join(", ")));
    }),
    ("huge widths", |it| {
        value(it, "[format(\"%999999999d%.999999999f\", 1, 1), indent(999999999, \"a\\nb\")]");
    }),
    ("huge exponents", |it| {
        value(
            it,
            "[1e999999999, tostring(1e-999999999), pow(9, 1e9), range(1e18), floor(1e99999)]",
        );
    }),
    ("a huge count", |it| {
        main(it, "resource \"a\" \"b\" {\n  count = 1e15\n  x = count.index\n}\n");
    }),
    ("modules that fan out", fan_out),
    ("a module that calls itself", |it| main(it, "module \"m\" {\n  source = \"./\"\n}\n")),
    ("a template that includes itself", |it| {
        value(it, "templatefile(\"t.tftpl\", {})");
        it.write("bad/t.tftpl", "${templatefile(\"t.tftpl\", {})}".repeat(9));
    }),
    ("YAML aliases that expand", |it| {
        value(it, "yamldecode(file(\"a.yaml\"))");
        it.write("bad/a.yaml", aliases());
        it.write(
            "bad/compose.yaml",
            aliases() + "services: { a: { environment: [TF_VAR_v=1, *a30] } }\n",
        );
    }),
    ("a script that doubles", |it| {
        value(it, "var.v");
        it.write(
            "bad/run.sh",
            format!("A=ab\n{}export TF_VAR_v=$A\nterraform plan\n", "A=$A$A\n".repeat(100)),
        );
        it.write("bad/deep.sh", format!("export TF_VAR_v={}\n", nested("$(", ")", 100_000)));
        let steps = lines(100, |at| format!("A{} = $(A{at})$(A{at})", at + 1));
        it.write(
            "bad/Makefile",
            format!("A0 = ab\n{steps}export TF_VAR_v = $(A100)\nplan:\n\tterraform plan\n"),
        );
    }),
    ("a line of 200,000 columns", |it| value(it, &format!("[{}]", "var.nope, ".repeat(20_000)))),
    ("a file of 17 MiB", |it| main(it, "#".repeat(17 << 20))),
    ("binary data", |it| main(it, noise())),
    ("a nested policy", |it| policy(it, nested("{\"Statement\": [", "]}", 50_000))),
    ("a policy of 20,000 misspelt actions", |it| {
        let actions = lines(20_000, |at| format!("\"ec2:DescribeInstanses{at}\","));
        policy(
            it,
            format!(
                "{{\"Statement\": [{{\"Effect\": \"Allow\", \"Resource\": \"*\", \"Action\": [{actions}\"*\"]}}]}}"
            ),
        );
    }),
    ("500 rules for 1,000 blocks", |it| house_rules(it, 500, 1_000, "self.input >= 0")),
    ("a rule of nested loops", |it| {
        let loops = format!("{}1{}", "[for x in range(100) : ".repeat(9), "]".repeat(9));
        house_rules(it, 1, 1_000, &format!("length({loops}) > self.input"));
    }),
    ("500 misspellings of a fetched schema's 2,000 arguments", wide_schema),
    ("binary data for a fetched schema", |it| {
        needs_provider(it, "");
        it.write(&format!("{CACHE}/providers-1/public/acme/acme/1.0.0.facts"), noise());
    }),
    ("a fetched module that calls itself", endless_download),
    ("UTF-16", |it| {
        main(
            it,
            "\u{feff}locals {}\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        );
    }),
    #[cfg(unix)]
    ("FIFOs", |it| {
        it.write("bad/other.tf", "output \"a\" {\n  value = file(\"data\")\n}\n");
        let names =
            ["main.tf", "data", "terraform.tfvars", "run.sh", ".gitignore", "terragrunt.hcl"];
        let made = std::process::Command::new("mkfifo")
            .args(names)
            .current_dir(it.path().join("bad"))
            .status();
        assert!(made.is_ok_and(|it| it.success()));
    }),
    #[cfg(unix)]
    ("dangling and endless links", |it| {
        it.write("bad/other.tf", "");
        for (target, link) in
            [("gone", "main.tf"), ("loop.tf", "loop.tf"), ("/dev/zero", "zero.tf"), ("..", "up")]
        {
            std::os::unix::fs::symlink(target, it.path().join("bad").join(link)).expect("a link");
        }
    }),
];

/// The input, beside a module with one ordinary mistake.
pub fn project(make: Maker) -> Project {
    let project = Project::new(&[("good/main.tf", "output \"a\" {\n  value = var.missing\n}\n")]);
    make(&project);
    project
}
