//! What ten times the size costs, for generated projects that grow in one way each.

#![expect(clippy::print_stdout, reason = "the figures are the result")]

mod measure;
#[path = "../tests/support/mod.rs"]
mod support;

use support::Project;

const RUNS: usize = 3;

const MODULE: &str = "variable \"name\" {\n  type    = string\n  default = \"x\"\n}\n\
resource \"terraform_data\" \"a\" {\n  input = var.name\n}\n";

/// A part of a module, with `#` for its number.
const PART: &str = r#"
variable "teams_#" {
  type    = map(object({ size = optional(number, 1), users = list(string) }))
  default = { web = { users = ["a", "b"] } }
}

locals {
  pairs_# = flatten([for team, it in var.teams_# : [for user in it.users : { key = "${team}.${user}", size = it.size }]])
}

resource "terraform_data" "user_#" {
  for_each = { for pair in local.pairs_# : pair.key => pair }
  input    = merge(each.value, { name = format("%s-#", each.key), large = each.value.size > 2 ? true : null })
}

output "ids_#" {
  value = [for it in terraform_data.user_# : it.id]
}
"#;

fn numbered(text: &str, numbers: std::ops::Range<usize>) -> String {
    numbers.map(|number| text.replace('#', &number.to_string())).collect()
}

/// Roots of four files, which each call two of a fifth as many shared modules.
fn monorepo(roots: usize) -> Project {
    let project = Project::new(&[]);
    for root in 0..roots {
        let call = |at| {
            format!(
                "module \"m{at}\" {{\n  source  = \"../../modules/{}\"\n  teams_0 = var.teams_0\n}}\n",
                (root + at) % (roots / 5)
            )
        };
        project.write(&format!("modules/{}/main.tf", root / 5), numbered(PART, 0..5));
        project.write(&format!("envs/{root}/main.tf"), call(0) + &call(1));
        project.write(
            &format!("envs/{root}/terraform.tfvars"),
            "teams_0 = { db = { users = [\"c\"] } }\n",
        );
        (0..3).for_each(|at| {
            project.write(&format!("envs/{root}/part_{at}.tf"), numbered(PART, at * 5..at * 5 + 5));
        });
    }
    project
}

/// `shared` once, and `each` with every number below `size` for its `#`.
fn files(size: usize, shared: &[(&str, &str)], each: &[(&str, &str)]) -> Project {
    let project = Project::new(shared);
    for (at, (path, text)) in (0..size).flat_map(|at| each.iter().map(move |file| (at, file))) {
        project.write(&numbered(path, at..at + 1), numbered(text, at..at + 1));
    }
    project
}

fn module(text: &str) -> Project {
    Project::new(&[("main.tf", text)])
}

fn dropped_attributes(size: usize) -> Project {
    let (declared, given) =
        (numbered("a# = optional(string)\n", 0..size), numbered("b# = 1\n", 0..size));
    module(&format!(
        "variable \"a\" {{\ntype = object({{\n{declared}}})\ndefault = {{\n{given}}}\n}}\n"
    ))
}

/// Makes a project of some size.
type Maker = fn(usize) -> Project;

const SHAPES: &[(&str, usize, Maker)] = &[
    ("Roots that share modules", 100, monorepo),
    ("Parts of one module", 500, |size| module(&numbered(PART, 0..size))),
    ("Instances", 2_000, |size| {
        module(&format!(
            "resource \"aws_s3_bucket\" \"a\" {{\ncount = {size}\nbucket = \"name-${{count.index}}\"\n}}\n"
        ))
    }),
    ("Variable files", 800, |size| {
        files(size, &[("main.tf", MODULE)], &[("envs/e#.tfvars", "name = \"e#\"\n")])
    }),
    ("Terragrunt units", 800, |size| {
        let unit = "include {\npath = find_in_parent_folders(\"root.hcl\")\n}\n\
            terraform {\nsource = \"../../m\"\n}\ninputs = { name = \"u#\" }\n";
        let shared = [("m/main.tf", MODULE), ("live/root.hcl", "inputs = {}\n")];
        files(size, &shared, &[("live/u#/terragrunt.hcl", unit)])
    }),
    ("Roots with a script each", 150, |size| {
        let script = "export TF_VAR_name=x\ncd \"$1\"\nterraform apply\n";
        let values = ("e#/terraform.tfvars", "name = \"a\"\n");
        files(size, &[], &[("e#/main.tf", MODULE), values, ("scripts/d#.sh", script)])
    }),
    ("Findings in one file", 3_000, |size| {
        let slip = "resource \"terraform_data\" \"r#\" {\ninput = var.nmae\n}\n";
        module(&(MODULE.to_owned() + &numbered(slip, 0..size)))
    }),
    ("Dropped attributes", 500, dropped_attributes),
];

fn main() {
    println!("| Of | Size | s | MB | Ten times that, s | MB |\n|---|---|---|---|---|---|");
    for (name, size, make) in SHAPES {
        let costs = [*size, size * 10].map(make).map(|project| {
            let mut check = project.command(&["check"]);
            let cost = measure::median(&mut check, RUNS).expect("tfsift runs");
            format!("{:.3} | {}", cost.seconds, measure::megabytes(&check))
        });
        println!("| {name} | {size} | {} |", costs.join(" | "));
    }
}
