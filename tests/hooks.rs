//! What an editor runs on save: `--stdin-path` and `--watch`.

mod support;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use support::{Project, Run};

const UNUSED: &str =
    "locals {\r\n  spare = 1\r\n}\r\n\r\noutput \"a\" {\r\n  value = var.sise\r\n}\r\n";

fn project() -> Project {
    Project::new(&[("app/main.tf", "on the disk"), ("app/variables.tf", "variable \"size\" {}\n")])
}

fn run(project: &Project, buffer: &str, args: &[&str]) -> Run {
    let scratch = Project::new(&[("buffer", buffer)]);
    let input = std::fs::File::open(scratch.path().join("buffer")).expect("a readable file");
    Run::of(project.command(&[&["check"], args].concat()).stdin(input))
}

#[test]
fn a_buffer_is_checked_as_part_of_its_module() {
    let found = |path| {
        let findings =
            run(&project(), UNUSED, &["--format", "json", "--stdin-path", path]).findings();
        findings
            .into_iter()
            .map(|it| format!("{}: {}", it.path, it.help.unwrap()))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        found("app/main.tf"),
        ["app/main.tf: use it, or remove it", "app/main.tf: did you mean `var.size`?"]
    );
    let new = run(
        &project(),
        "size = 1\nsise = 2\n",
        &["--format", "compact", "--stdin-path", "new/terraform.tfvars"],
    );
    assert_eq!(new.code, 0);
    let new = run(&project(), UNUSED, &["--format", "compact", "--stdin-path", "new/dir/main.tf"]);
    assert!(new.stdout.contains("new/dir/main.tf:6:11: error: "), "{}", new.stdout);
}

#[test]
fn fixing_prints_the_text_and_writes_nothing() {
    let project = project();
    let before = project.files();
    let fixed = run(&project, UNUSED, &["--fix", "--unsafe-fixes", "--stdin-path", "app/main.tf"]);
    // A local is usually saved before its first use.
    assert_eq!((fixed.code, fixed.stdout), (1, UNUSED.replace("sise", "size")));
    assert!(fixed.stderr.contains("`local.spare` is never used"));
    assert_eq!(project.files(), before);
}

#[test]
fn whatever_fails_the_text_comes_back() {
    let project = project();
    for flag in
        ["--select=nothing", "--no-such-flag", "--config=none.toml", "--report=json=app/main.tf/x"]
    {
        let failed = run(
            &project,
            UNUSED,
            &["--fix", "--unsafe-fixes", "--stdin-path", "app/main.tf", flag],
        );
        assert_eq!((failed.code, &*failed.stdout), (2, UNUSED), "{flag}");
    }
    let broken = run(&project, "locals {", &["--fix", "--stdin-path", "app/main.tf"]);
    assert!(
        broken.code == 1 && broken.stdout == "locals {" && broken.stderr.contains("syntax-error")
    );
}

#[test]
fn watching_does_not_feed_on_its_own_report() {
    let project = Project::new(&[("main.tf", "")]);
    let args = ["check", "--watch", "--format", "compact", "--report", "json=out"];
    let mut child = project.command(&args).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    let first = lines.next();
    // A loop would print in this pause.
    std::thread::sleep(std::time::Duration::from_millis(500));
    project.write("outputs.tf", "");
    let second = lines.next();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(first.as_deref(), Some("Checked 1 file: no findings."));
    assert_eq!(second.as_deref(), Some("Checked 2 files: no findings."));
}

#[test]
fn watching_checks_again_after_each_change() {
    let project = Project::new(&[("main.tf", "")]);
    let mut child = project
        .command(&["check", "--watch", "--format", "compact"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let output = BufReader::new(child.stdout.take().unwrap());
    std::thread::spawn(move || {
        output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
    });
    let prints = |wanted: &str| {
        std::iter::from_fn(|| lines.recv_timeout(std::time::Duration::from_secs(60)).ok())
            .any(|it| it == wanted)
    };
    let steps = [
        ("new/main.tf", "locals {", "Checked 2 files: 1 error."),
        ("new/main.tf", "", "Checked 2 files: no findings."),
        ("tfsift.toml", "exclude = [\"new\"]", "Checked 1 file: no findings."),
    ];
    let has_followed = prints("Checked 1 file: no findings.")
        && steps.iter().all(|(path, text, line)| {
            project.write(path, text);
            prints(line)
        });
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(has_followed);
}

#[test]
fn watching_outlasts_a_busy_log_and_directories_that_vanish() {
    let project = Project::new(&[("main.tf", "")]);
    let mut child = project
        .command(&["check", "--watch", "--format", "compact"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    lines.next();
    let reader = std::thread::spawn(move || lines.any(|line| line.contains("1 error")));
    // The churn goes on until the error shows, and is bounded only so that a failure ends.
    for round in (0..3000).take_while(|_| !reader.is_finished()) {
        (0..20).for_each(|at| project.write(&format!("scratch/{at}/terraform.log"), "line"));
        std::thread::sleep(std::time::Duration::from_millis(20));
        std::fs::remove_dir_all(project.path().join("scratch")).unwrap();
        if round == 10 {
            project.write("main.tf", "locals {");
        }
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(reader.join().unwrap());
}
