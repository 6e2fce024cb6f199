//! Asks the `terraform` on the `PATH` what becomes of each expression.

use std::fmt::Write;
use std::process::Command;

use serde_json::Value as Json;

use super::{Case, Outcome, Scratch};

const STAGES: [(&[&str], Outcome); 3] = [
    (&["validate", "-json"], Outcome::ValidateFails),
    (&["plan", "-json", "-input=false"], Outcome::PlanFails),
    (&["apply", "-json", "-auto-approve"], Outcome::Undecided),
];

pub fn judge(tfvars: &str, exprs: Vec<String>) -> Vec<Case> {
    let mut cases: Vec<_> = exprs
        .into_iter()
        .map(|expr| Case { expr, outcome: Outcome::Passes, says: Vec::new() })
        .collect();
    judge_all(tfvars, &mut cases);
    cases
}

/// Terraform reports on all locals at once, unless one crashes it. Halving finds that one.
fn judge_all(tfvars: &str, cases: &mut [Case]) {
    match (run_stages(tfvars, cases), cases) {
        (Some(()), _) => {}
        (None, [case]) => case.outcome = Outcome::Undecided,
        (None, cases) => {
            cases.chunks_mut(cases.len().div_ceil(2)).for_each(|half| judge_all(tfvars, half));
        }
    }
}

fn run(scratch: &Scratch, args: &[&str]) -> (bool, Vec<Json>) {
    let mut command = Command::new("terraform");
    command
        .args(args)
        .current_dir(scratch.path())
        .env("CHECKPOINT_DISABLE", "1")
        .env("TF_CLI_CONFIG_FILE", scratch.path().join("empty.txt"));
    let output = command.output().expect("terraform is on the PATH");
    (
        output.status.success(),
        serde_json::Deserializer::from_slice(&output.stdout)
            .into_iter()
            .map_while(Result::ok)
            .collect(),
    )
}

fn run_stages(tfvars: &str, cases: &mut [Case]) -> Option<()> {
    let scratch = Scratch::new();
    scratch.write("terraform.tfvars", tfvars);
    for (args, outcome) in STAGES {
        loop {
            let passing = || cases.iter().enumerate().filter(|it| it.1.outcome == Outcome::Passes);
            let owners = scratch.write_locals(passing().map(|(at, it)| (at, it.expr.as_str())));
            if outcome == Outcome::Undecided {
                scratch.write(
                    "outputs.tf",
                    &passing().fold(String::new(), |text, (at, _)| text + &output(at)),
                );
            }
            let (has_passed, messages) = run(&scratch, args);
            if has_passed {
                break;
            }
            let listed = messages.iter().flat_map(|it| {
                it["diagnostics"].as_array().into_iter().flatten().chain(it.get("diagnostic"))
            });
            let errors: Vec<_> = listed
                .filter(|it| it["severity"] == "error" && it["range"]["filename"] == "main.tf")
                .collect();
            errors.first()?;
            for error in errors {
                let case = cases.get_mut(
                    *owners
                        .get(usize::try_from(error["range"]["start"]["line"].as_u64()?).ok()?)?,
                )?;
                let detail = error["detail"].as_str()?.replace(scratch.path().to_str()?, ".");
                case.says =
                    vec![detail.lines().next().unwrap_or_default().chars().take(110).collect()];
                case.outcome = outcome;
            }
        }
    }
    let (_, outputs) = run(&scratch, &["output", "-json"]);
    for (at, case) in cases.iter_mut().enumerate().filter(|it| it.1.outcome == Outcome::Passes) {
        let output = &outputs.first()?[format!("e{at}")];
        // Results that name this machine or this moment are not kept.
        let is_local = ["abspath", "pathexpand(\"~", "timestamp(", "uuid(", "bcrypt("]
            .iter()
            .any(|it| case.expr.contains(it));
        if let Some(json) = output["value"][0].as_str().filter(|_| !is_local) {
            case.says = vec![
                json.to_owned(),
                type_text(&output["type"][1][1]),
                output["value"][2].to_string(),
            ];
        }
    }
    Some(())
}

/// An infinite number cannot be stored, so its output is left empty.
fn output(at: usize) -> String {
    format!(
        "output \"e{at}\" {{\n  sensitive = true\n  value = try([jsonencode(local.e{at}), local.e{at}, issensitive(jsonencode(local.e{at}))], [])\n}}\n"
    )
}

/// A type in Terraform's JSON notation, as tfsift writes it.
fn type_text(ty: &Json) -> String {
    match (ty.as_str(), ty[0].as_str()) {
        (Some("dynamic"), _) => "any".to_owned(),
        (Some(primitive), _) => primitive.to_owned(),
        (_, Some("tuple")) => format!(
            "tuple([{}])",
            ty[1].as_array().unwrap().iter().map(type_text).collect::<Vec<_>>().join(", ")
        ),
        (_, Some("object")) => {
            let mut fields = String::new();
            for (name, ty) in ty[1].as_object().unwrap() {
                let key = if crate::value::is_identifier(name) && name != "for" {
                    name.clone()
                } else {
                    crate::value::quote(name)
                };
                write!(
                    fields,
                    "{} {key} = {}",
                    if fields.is_empty() { "" } else { "," },
                    type_text(ty)
                )
                .unwrap();
            }
            format!("object({{{fields}{}}})", if fields.is_empty() { "" } else { " " })
        }
        (_, kind) => format!("{}({})", kind.unwrap(), type_text(&ty[1])),
    }
}
