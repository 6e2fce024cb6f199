//! Hostile input costs only itself. `benches/limits.rs` measures how much that is.

mod support;

use support::hostile::{INPUTS, project};

#[test]
fn the_rest_is_still_checked() {
    for (name, make) in INPUTS {
        let run = project(*make).run(&["check", "--format", "compact"]);
        assert!(
            run.code == 1 && run.stderr.is_empty(),
            "{name}: exit {}: {}",
            run.code,
            run.stderr
        );
        assert!(run.stdout.contains("good/main.tf:2:11: error"), "{name}");
    }
}
