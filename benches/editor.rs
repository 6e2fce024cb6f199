//! The time from an edit to its diagnostics, and the server's memory over many edits.
//!
//! `cargo bench --bench editor -- DIRECTORY...`

#![expect(clippy::print_stdout, reason = "the figures are the result")]

mod measure;
#[path = "../tests/support/mod.rs"]
mod support;

use std::path::Path;
use std::time::Instant;

use serde_json::json;
use support::editor::{Editor, uri};

const FILES: usize = 100;
const EDITS_PER_FILE: usize = 10;

fn megabytes(editor: &Editor) -> String {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", editor.server.id())).unwrap_or_default();
    let resident = status
        .lines()
        .find_map(|it| it.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
    resident.map_or("unknown".to_owned(), |it| (it / 1000).to_string())
}

/// Opens the same random files in each pass, and types a reference into each.
fn pass(editor: &mut Editor, dir: &Path) -> Vec<f64> {
    let files = fastrand::Rng::with_seed(1).choose_multiple(measure::terraform_files(dir), FILES);
    let mut latencies = Vec::new();
    for file in files {
        let (uri, text) = (uri(&file), std::fs::read_to_string(&file).unwrap_or_default());
        editor.open(&uri, &text);
        for length in 1..=EDITS_PER_FILE {
            let change = json!({ "text": format!("{text}\nlocals {{\n  typed = var.{}\n}}\n", "x".repeat(length)) });
            let start = Instant::now();
            editor.change(&uri, &change);
            latencies.push(start.elapsed().as_secs_f64() * 1000.0);
        }
        editor.close(&uri);
        editor.wait_until(|it| it.published[&uri]["version"].is_null());
    }
    latencies
}

fn main() {
    println!(
        "| Directory | Edits | Median, ms | 95th percentile, ms | Slowest, ms | MB |\n|---|---|---|---|---|---|"
    );
    for dir in measure::directories() {
        let (mut editor, mut edits) = (Editor::start(&[&dir]), 0);
        for _ in 0..2 {
            let mut latencies = pass(&mut editor, &dir);
            edits += latencies.len();
            let [median, slow, slowest] =
                [50, 95, 100].map(|it| measure::percentile(&mut latencies, it));
            let name = dir.file_name().unwrap_or_default().display();
            println!(
                "| {name} | {edits} | {median:.0} | {slow:.0} | {slowest:.0} | {} |",
                megabytes(&editor)
            );
        }
    }
}
