//! Hostile input costs only itself. `benches/limits.rs` measures how much that is.

mod support;

use support::Run;
use support::hostile::{CACHE, INPUTS, project};

#[test]
fn the_rest_is_still_checked() {
    for (name, make) in INPUTS {
        let project = project(*make);
        let mut check = project.command(&["check", "--format", "compact"]);
        let run = Run::of(check.env("TFSIFT_CACHE_DIR", CACHE));
        assert!(
            run.code == 1 && run.stderr.is_empty(),
            "{name}: exit {}: {}",
            run.code,
            run.stderr
        );
        assert!(run.stdout.contains("good/main.tf:2:11: error"), "{name}");
    }
}
