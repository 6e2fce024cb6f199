//! The situations that tfsift exists for, as a user sees them.

mod support;

use support::Project;

/// Compares the output with its snapshot, then follows the advice and expects silence.
fn check(name: &str) {
    let dir = format!("{}/fixtures/situations/{name}", env!("CARGO_MANIFEST_DIR"));
    let run = Project::copy_of(format!("{dir}/before")).run(&["check"]);
    assert_eq!(run.code, 1);
    insta::assert_snapshot!(
        name,
        run.stdout.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
    );
    assert_eq!(Project::copy_of(format!("{dir}/after")).findings(&[]), []);
}

#[test]
fn zipmap_over_sets() {
    check("zipmap");
}

#[test]
fn a_map_exported_to_an_untyped_variable() {
    check("tf-var");
}

#[test]
fn repeated_env_blocks() {
    check("env-blocks");
}

#[test]
fn local_for_locals_and_a_for_without_a_key() {
    check("nested-for");
}

#[test]
fn for_each_over_a_nested_map() {
    check("nested-map");
}
