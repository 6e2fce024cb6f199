//! `--fix` and `--diff`: what they change, and how files are written.

mod support;

use std::process::Command;

use support::markdown::{Example, examples};
use support::{Project, Run};

const UNUSED: &str =
    "locals {\n  a     = 1\n  spare = 2\n}\noutput \"a\" {\n  value = local.a\n}\n";
const USED: &str = "locals {\n  a = 1\n}\noutput \"a\" {\n  value = local.a\n}\n";

fn for_each_example(check: impl Fn(&Example, &[&str])) {
    for (name, flags) in [("safe", &[][..]), ("unsafe", &["--unsafe-fixes"])] {
        let examples = examples(format!("tests/fixes/{name}.md"));
        assert!(examples.len() > 5);
        examples.iter().for_each(|it| check(it, flags));
    }
}

fn run(project: &Project, flag: &str, flags: &[&str]) -> Run {
    project.run(&[&["check", flag], flags].concat())
}

fn git_apply(project: &Project, patch: &str) {
    let scratch = Project::new(&[("patch", patch)]);
    let mut git = Command::new("git");
    let run = Run::of(
        git.args(["apply", "--allow-empty"])
            .arg(scratch.path().join("patch"))
            .current_dir(project.path()),
    );
    assert_eq!(run.code, 0, "{}\n{patch}", run.stderr);
}

#[test]
fn examples_change_the_lines_that_they_list() {
    for_each_example(|example, flags| {
        let patch = run(&example.project(), "--diff", flags).stdout;
        let is_change = |line: &&str| {
            line.starts_with(['-', '+']) && !line.starts_with("--- ") && !line.starts_with("+++ ")
        };
        let changes: String = patch.split_inclusive('\n').filter(is_change).collect();
        assert_eq!(Some(changes), example.diff, "{}", example.title);
    });
}

#[test]
fn the_patch_does_what_fixing_does_and_a_second_run_nothing() {
    let respellings: [fn(&str) -> String; 4] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.trim_end().to_owned(),
    ];
    for_each_example(|example, flags| {
        let plain = example.project();
        run(&plain, "--fix", flags);
        for respell in respellings {
            let respell = |path: &str, text: &str| {
                if path.ends_with("main.tf") { respell(text) } else { text.to_owned() }
            };
            let (fixed, patched) = (example.respelt(respell), example.respelt(respell));
            run(&fixed, "--fix", flags);
            git_apply(&patched, &run(&patched, "--diff", flags).stdout);
            assert_eq!(patched.files(), fixed.files(), "{}", example.title);
            assert_eq!(run(&fixed, "--diff", flags).stdout, "", "{}", example.title);
            let expected = respell("main.tf", &plain.read("main.tf"));
            assert_eq!(fixed.read("main.tf").trim_end(), expected.trim_end(), "{}", example.title);
        }
    });
}

#[test]
fn reports_count_what_is_fixed_and_held_back() {
    let project = Project::new(&[("main.tf", &format!("{UNUSED}variable \"v\" {{}}\n"))]);
    let last_line = |flags: &[&str]| {
        let run = project.run(&[&["check"], flags].concat());
        (run.code, run.stdout.lines().last().unwrap().to_owned())
    };
    let held_back = "1 can be fixed with --fix --unsafe-fixes.";
    assert_eq!(
        last_line(&[]),
        (1, format!("Checked 1 file: 2 notices. 1 can be fixed with --fix. {held_back}"))
    );
    assert_eq!(
        last_line(&["--fix"]),
        (1, format!("Checked 1 file: 1 notice. 1 fixed. {held_back}"))
    );
    assert_eq!(
        last_line(&["--fix", "--unsafe-fixes"]),
        (0, "Checked 1 file: no findings. 1 fixed.".to_owned())
    );
}

#[test]
fn json_has_the_edits_that_fixing_makes() {
    let project = Project::new(&[("main.tf", UNUSED)]);
    let output: serde_json::Value =
        serde_json::from_str(&project.run(&["check", "--format", "json"]).stdout).unwrap();
    let place = |line, column| serde_json::json!({ "line": line, "column": column });
    let edit = |start, end, text| serde_json::json!({ "path": "main.tf", "start": start, "end": end, "text": text });
    let edits = [edit(place(2, 4), place(2, 9), " "), edit(place(3, 1), place(4, 1), "")];
    let fix =
        serde_json::json!({ "title": "remove `local.spare`", "safety": "safe", "edits": edits });
    assert_eq!(output["findings"][0]["fix"], fix);
}

#[test]
fn more_odd_blanks_than_rounds_go_in_one_run() {
    let text =
        |blank: &str| format!("output \"a\" {{\n{}value = \"\u{a0}\"\n}}\n", blank.repeat(150));
    let project = Project::new(&[("main.tf", &text("\u{a0}\u{b}"))]);
    assert_eq!(project.run(&["check", "--fix", "--unsafe-fixes"]).code, 0);
    assert_eq!(project.read("main.tf"), text("  "));
}

#[test]
fn an_undone_fix_holds_back_no_other_of_its_kind() {
    let text = "variabl \"a\" { typ = list(strin, 1) }\nvariabl \"b\" {}\n\
                output \"a\" {\n  value = [\n    uper([]),\n    uper(\"a\"),\n  ]\n}\n";
    let project = Project::new(&[("main.tf", text)]);
    project.run(&["check", "--fix", "--unsafe-fixes", "--ignore", "unused-declaration"]);
    let fixed = project.read("main.tf");
    assert!(
        ["variable \"b\"", "uper([])", "upper(\"a\")"].iter().all(|it| fixed.contains(it)),
        "{fixed}"
    );
}

#[test]
fn a_warning_that_one_fix_uncovers_counts_against_no_other() {
    let text = "varable \"big\" {\n  type    = bool\n  default = true\n}\n\
                locals {\n  table = { a = 1 }\n}\n\
                output \"a\" {\n  value = var.big ? local.table[\"b\"] : 0 // why\n}\n";
    let project = Project::new(&[("main.tf", text)]);
    project.run(&["check", "--fix", "--unsafe-fixes", "--select", "default,comment-syntax"]);
    assert_eq!(project.read("main.tf"), text.replace("varable", "variable").replace("//", "#"));
}

#[test]
fn an_undone_fix_is_explained() {
    let project = Project::new(&[("main.tf", "output \"a\" {\n  value = uper([])\n}\n")]);
    let help = project.findings(&["--fix", "--unsafe-fixes"]).remove(0).help.unwrap();
    assert!(help.contains("its fix was undone, as it leads to an error: `upper` cannot"), "{help}");
}

#[test]
fn only_named_files_in_hcl_and_utf8_are_edited() {
    let project = Project::new(&[
        ("a/main.tf", UNUSED),
        ("a/other.tf", "locals {\n  b = 1\n}\n"),
        ("json/main.tf.json", "{\"locals\": {\"spare\": 1}}"),
    ]);
    project.write("latin/main.tf", [b"# \xe9\n", UNUSED.as_bytes()].concat());
    let before = project.files();
    project.run(&["check", "--fix", "a/main.tf", "json", "latin"]);
    assert_eq!(project.read("a/main.tf"), USED);
    assert_eq!(project.files()[1..], before[1..]);
}

#[test]
fn odd_file_names_survive_a_patch() {
    for name in ["my dir/é.tf", "q\"uote/a\tb.tf"] {
        let project = Project::new(&[(name, UNUSED)]);
        git_apply(&project, &project.run(&["check", "--diff"]).stdout);
        assert_eq!(project.read(name), USED);
    }
}

#[test]
fn a_patch_for_files_above_starts_above() {
    let project = Project::new(&[("a/main.tf", UNUSED), ("b/main.tf", "")]);
    let mut command = project.command(&["check", "--diff", ".."]);
    let run = Run::of(command.current_dir(project.path().join("b")));
    assert_eq!(run.stderr, "note: apply the patch in `..`\n");
    git_apply(&project, &run.stdout);
    assert_eq!(project.read("a/main.tf"), USED);
}

#[test]
fn a_patch_shows_no_secret() {
    let near = "locals {\n  spare = 2\n\n  a = sensitive(\"zq9\")\n}\noutput \"a\" {\n  value = nonsensitive(local.a)\n}\n";
    let project = Project::new(&[
        ("near/main.tf", &near.replace("2\n\n", "2\n  # x\n")),
        ("beside/main.tf", near),
    ]);
    let run = project.run(&["check", "--diff"]);
    assert!(run.stdout.contains("near/main.tf") && !run.stdout.contains("zq9"), "{}", run.stdout);
    assert!(run.stderr.contains("beside/main.tf: left out"), "{}", run.stderr);
    git_apply(&project, &run.stdout);
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::{Command, Project, Run, UNUSED, USED};

    #[test]
    fn links_and_permissions_are_kept() {
        let project = Project::new(&[("common/real.tf", UNUSED), ("app/empty.tf", "")]);
        let (real, link) =
            (project.path().join("common/real.tf"), project.path().join("app/main.tf"));
        fs::set_permissions(&real, Permissions::from_mode(0o751)).unwrap();
        symlink("../common/real.tf", &link).unwrap();
        assert_eq!(project.run(&["check", "--fix", "app"]).code, 0);
        assert_eq!(project.read("common/real.tf"), USED);
        assert!(link.is_symlink());
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o751);
    }

    #[test]
    fn a_shared_file_is_fixed_only_if_all_its_modules_agree() {
        let shared = "output \"a\" {\n  value = [local.name, lenght([])]\n}\n";
        let project = Project::new(&[
            ("common/shared.tf", shared),
            ("a/main.tf", "locals {\n  name = 1\n}\n"),
            ("b/main.tf", "locals {\n  names = 1\n}\n"),
        ]);
        for dir in ["a", "b"] {
            symlink("../common/shared.tf", project.path().join(dir).join("shared.tf")).unwrap();
        }
        project.run(&["check", "--fix", "--unsafe-fixes"]);
        assert_eq!(project.read("common/shared.tf"), shared.replace("lenght", "length"));
    }

    #[test]
    fn a_read_only_file_is_an_error_and_the_rest_is_fixed() {
        let project = Project::new(&[("a/main.tf", UNUSED), ("b/main.tf", UNUSED)]);
        fs::set_permissions(project.path().join("a/main.tf"), Permissions::from_mode(0o444))
            .unwrap();
        let run = project.run(&["check", "--fix", "--format", "compact"]);
        assert_eq!(
            run.stderr,
            "error: a/main.tf: not fixed, and left as it was: it is read-only\n"
        );
        assert!(run.code == 2 && run.stdout.starts_with("a/main.tf:3:3"), "{}", run.stdout);
        assert_eq!([project.read("a/main.tf"), project.read("b/main.tf")], [UNUSED, USED]);
    }

    #[test]
    fn a_write_that_runs_out_of_room_leaves_the_original() {
        let project =
            Project::new(&[("main.tf", &format!("{UNUSED}{}", "# filler\n".repeat(1000)))]);
        let before = project.files();
        let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" check --fix";
        let mut shell = Command::new("sh");
        let run = Run::of(
            shell.args(["-c", script, env!("CARGO_BIN_EXE_tfsift")]).current_dir(project.path()),
        );
        assert!(run.code == 2 && run.stderr.contains("main.tf: not fixed"), "{}", run.stderr);
        assert_eq!(project.files(), before);
    }
}
