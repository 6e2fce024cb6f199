//! The evaluator expands a rewritten `dynamic` block to the blocks that it replaced.

use std::fmt::Write;
use std::path::PathBuf;

use crate::config::Settings;
use crate::diag::Safety;
use crate::engine::Workspace;
use crate::eval::{Bindings, Run};
use crate::model::ModuleId;

const KINDS: [&str; 4] = ["env", "var", "each", "local"];
const NAMES: [&str; 4] = ["name", "value", "for", "key"];
const VALUES: [&str; 11] = [
    "1",
    "\"1\"",
    "true",
    "null",
    "[1, \"a\"]",
    "{ x = 1 }",
    "local.text",
    "local.text == \"t\" ? 1 : 2",
    "\"a${local.text}\"",
    "[for env in [1, 2] : env]",
    "-0.50",
];

fn module(random: &mut fastrand::Rng) -> String {
    let (kind, names) = (KINDS[random.usize(..KINDS.len())], random.usize(1..=NAMES.len()));
    let mut text =
        "locals {\n  text = \"t\"\n}\nresource \"app\" \"a\" {\n  n = local.text\n".to_owned();
    let shared = VALUES[random.usize(..VALUES.len())];
    for at in 0..random.usize(6..10) {
        let _ = writeln!(text, "  {kind} {{\n    at = {}", 20 - at);
        for name in &NAMES[..names] {
            let value =
                if *name == "value" { shared } else { VALUES[random.usize(..VALUES.len())] };
            let _ = writeln!(text, "    {name} = {value}");
        }
        text += "  }\n";
    }
    text + "}\n"
}

/// Each argument of each nested block, with its type and value, in the order of evaluation.
fn arguments(workspace: &mut Workspace, settings: &Settings) -> Vec<String> {
    let dir = &settings.working_dir;
    let listed = workspace.run(|this| {
        this.with_project(settings, dir, &[], |loaded| {
            let (program, mut listed) = (loaded.program(&[]), Vec::new());
            program.run_observed(
                &Run::whole(ModuleId(0), &Bindings::default(), None),
                &mut |instance| {
                    for argument in instance.block.all_arguments() {
                        let value = argument.value(&program);
                        listed.push(format!(
                            "{}: {} = {}",
                            argument.attribute.name(),
                            value.type_text(),
                            value.pretty(0)
                        ));
                    }
                    true
                },
            );
            listed
        })
    });
    listed.unwrap()
}

#[test]
fn a_dynamic_block_expands_to_the_original_blocks() {
    let dir = tempfile::tempdir().unwrap();
    let settings = Settings::new(dunce::canonicalize(dir.path()).unwrap());
    let (mut workspace, mut random) = (Workspace::new().unwrap(), fastrand::Rng::with_seed(1));
    let path = settings.working_dir.join("main.tf");
    let mut rewritten = 0;
    workspace.set_text(
        &settings.working_dir.join("tfsift.toml"),
        Some("rules.repeated-blocks.min-blocks = 1".into()),
    );
    for _ in 0..200 {
        workspace.set_text(&path, Some(module(&mut random).into_bytes()));
        let before = arguments(&mut workspace, &settings);
        let (_, changes) = workspace.fix(&settings, &[PathBuf::from(".")], Safety::Safe).unwrap();
        let Some(change) = changes.first().filter(|change| change.after.contains("dynamic")) else {
            continue;
        };
        rewritten += 1;
        assert!(before.len() > 12);
        assert_eq!(arguments(&mut workspace, &settings), before, "{}", change.after);
    }
    assert!(rewritten > 20, "{rewritten}");
}
