//! The time and memory that each hostile input takes, with the address space capped at 2 GiB.

#![expect(clippy::print_stdout, reason = "the figures are the result")]

mod measure;
#[path = "../tests/support/mod.rs"]
mod support;

use std::process::Command;

use support::hostile::{CACHE, INPUTS, project};

const CAPPED: &str = "ulimit -v 2097152; ulimit -t 30; exec \"$0\" check \"$@\"";

fn main() {
    println!("| Input | Pretty, s | JSON, s | MB | Exit |\n|---|---|---|---|---|");
    for (name, make) in INPUTS {
        let project = project(*make);
        let capped = |format| {
            let mut shell = Command::new("sh");
            shell
                .args(["-c", CAPPED, env!("CARGO_BIN_EXE_tfsift"), "--format", format])
                .env("TFSIFT_CACHE_DIR", CACHE)
                .current_dir(project.path());
            shell
        };
        let [pretty, json] =
            ["pretty", "json"].map(|it| measure::once(&mut capped(it)).expect("a shell"));
        let exit = pretty.code.min(json.code).map_or("crash".to_owned(), |it| it.to_string());
        let megabytes = measure::megabytes(&capped("json"));
        println!("| {name} | {:.2} | {:.2} | {megabytes} | {exit} |", pretty.seconds, json.seconds);
    }
}
