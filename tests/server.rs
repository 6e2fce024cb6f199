//! `tfsift server`.

mod support;

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use support::editor::{Editor, uri};
use support::{Project, files_in};

const UNDEFINED: &str = "output \"a\" {\n  value = var.missing\n}\n";
const CHILD: &str = "variable \"n\" {\n  type = number\n}\noutput \"o\" {\n  value = var.n\n}\n";

fn start(project: &Project) -> Editor {
    Editor::start(&[project.path()])
}

fn open(editor: &mut Editor, project: &Project, path: &str) -> String {
    let uri = uri(&project.path().join(path));
    editor.open(&uri, &project.read(path));
    uri
}

fn range(line: usize, start: usize, end: usize) -> Json {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

/// Waits until the editor shows just what `tfsift check` finds on the disk.
fn wait_for_agreement(editor: &mut Editor, project: &Project) {
    let mut expected = BTreeMap::<_, Vec<_>>::new();
    for it in project.findings(&[]) {
        let help = it.help.map(|it| format!("\nhelp: {it}")).unwrap_or_default();
        let finding = json!([it.rule, it.start.line - 1, format!("{}{help}", it.message)]);
        expected.entry(uri(&project.path().join(&it.path))).or_default().push(finding);
    }
    editor.wait_until(|editor| {
        let brief = |it: &Json| json!([it["code"], it["range"]["start"]["line"], it["message"]]);
        let shown = editor.published.keys().map(|uri| {
            (uri.clone(), editor.diagnostics(uri).iter().map(brief).collect::<Vec<_>>())
        });
        shown.filter(|it| !it.1.is_empty()).collect::<BTreeMap<_, _>>() == expected
    });
}

#[test]
fn it_agrees_with_check_on_every_case_and_after_edits() {
    let mut random = fastrand::Rng::with_seed(8);
    let cases = files_in("fixtures/cases".as_ref());
    for case in cases.iter().filter_map(|it| it.0.strip_suffix("case.toml")) {
        let project = Project::copy_of(format!("fixtures/cases/{case}"));
        let paths: Vec<_> = project
            .files()
            .into_iter()
            .map(|it| it.0)
            .filter(|it| it.rsplit('.').next() != Some("toml"))
            .collect();
        let mut editor = start(&project);
        let uris: Vec<_> = paths.iter().map(|path| open(&mut editor, &project, path)).collect();
        wait_for_agreement(&mut editor, &project);
        for _ in 0..3 {
            // One line replaces another, or nothing does.
            let at = random.usize(..paths.len());
            let text = project.read(&paths[at]);
            let mut lines: Vec<_> = text.split_inclusive('\n').collect();
            let Some(other) = random.choice(lines.clone()) else { continue };
            let (line, new) = (random.usize(..lines.len()), if random.bool() { other } else { "" });
            lines[line] = new;
            let range = json!({ "start": { "line": line, "character": 0 }, "end": { "line": line + 1, "character": 0 } });
            editor.change(&uris[at], &json!({ "range": range, "text": new }));
            project.write(&paths[at], lines.concat());
            wait_for_agreement(&mut editor, &project);
        }
    }
}

#[test]
fn an_edit_reaches_closed_callers_and_variable_files() {
    let project = Project::new(&[
        (
            "app/main.tf",
            &format!("module \"m\" {{\n  source = \"../lib\"\n  n = var.n\n}}\n{CHILD}"),
        ),
        ("app/terraform.tfvars", "n = 1\n"),
        ("lib/main.tf", CHILD),
    ]);
    let (caller, values) = (
        uri(&project.path().join("app/main.tf")),
        uri(&project.path().join("app/terraform.tfvars")),
    );
    let mut editor = start(&project);
    let child = open(&mut editor, &project, "lib/main.tf");
    editor.change(&child, &json!({ "text": "" }));
    editor.wait_until(|it| it.rules(&caller) == ["module-argument-mismatch"]);
    editor.close(&child);
    editor.wait_until(|it| it.rules(&caller).is_empty());

    editor.open(&caller, "resource \"a\" \"b\" {}\n");
    editor.wait_until(|it| it.rules(&values) == ["tfvars-undeclared-variable"]);
    editor.change(&caller, &json!({ "text": CHILD }));
    editor.wait_until(|it| it.rules(&values).is_empty());
}

#[test]
fn a_saved_rule_is_read_again_and_diagnostics_lead_to_their_pages() {
    let rule = |holds| {
        format!(
            "rule \"ours\" {{\n  on = [\"variable\"]\n  condition = {holds}\n  error_message = \"no\"\n}}\n"
        )
    };
    let project = Project::new(&[
        ("tfsift.toml", "custom-rules = [\"a.hcl\"]\n"),
        ("a.hcl", &rule(true)),
        ("main.tf", "variable \"a\" {}\n"),
    ]);
    let mut editor = start(&project);
    let main = open(&mut editor, &project, "main.tf");
    editor.wait_until(|it| it.rules(&main) == ["unused-declaration"]);
    project.write("a.hcl", rule(false));
    editor.wait_until(|it| it.rules(&main) == ["custom/ours", "unused-declaration"]);
    let page = |at: usize| editor.diagnostics(&main)[at]["codeDescription"]["href"].to_string();
    assert!(page(0).ends_with("/a.hcl\"") && page(1).ends_with("/rules/unused-declaration.md\""));
}

#[test]
fn a_widely_called_module_ends_up_with_all_its_findings() {
    let project = Project::new(&[("lib/main.tf", ""), ("lib/policy.txt", "")]);
    for at in 0..30 {
        project.write(&format!("app{at}/main.tf"), "module \"m\" {\n  source = \"../lib\"\n}\n");
    }
    let mut editor = start(&project);
    let child = open(&mut editor, &project, "lib/main.tf");
    editor.change(
        &child,
        &json!({ "text": "output \"a\" {\n  value = [var.x, file(\"policy.txt\")]\n}\n" }),
    );
    assert_eq!(editor.rules(&child), ["undefined-reference"]);
    editor.wait_until(|it| it.rules(&child) == ["undefined-reference", "missing-file"]);
}

#[test]
fn a_new_file_with_crlf_wide_characters_and_an_escaped_name() {
    let project = Project::new(&[("my app/main.tf", "variable \"spare\" {}\n")]);
    let mut editor = start(&project);
    let new = format!("{}/my%20app/n%C3%A9w%2Etf", uri(project.path()));
    editor.open(
        &new,
        "locals {\r\n  a = [\r\n}\r\noutput \"a\" {\r\n  value = [\"🙂\", var.spar]\r\n}\r\n",
    );
    assert_eq!(editor.rules(&new), ["syntax-error", "undefined-reference"]);
    assert_eq!(editor.diagnostics(&new)[1]["range"], range(4, 17, 25));
    editor.change(&new, &json!({ "range": range(4, 25, 25), "text": "e" }));
    assert_eq!(editor.rules(&new), ["syntax-error"]);
}

#[test]
fn diagnostics_carry_tags_and_related_places() {
    let project = Project::new(&[("main.tf", "locals {\n  a = { k = 1, k = 2 }\n}\n")]);
    let mut editor = start(&project);
    let main = open(&mut editor, &project, "main.tf");
    let [unused, repeated] = editor.diagnostics(&main) else { panic!("two diagnostics") };
    assert_eq!((&unused["tags"], &unused["severity"]), (&json!([1]), &json!(3)));
    assert_eq!(
        repeated["relatedInformation"][0]["location"],
        json!({ "uri": main, "range": range(1, 8, 9) })
    );
}

#[test]
fn actions_fix_silence_and_fix_all() {
    let text = "local {\n  spare = 1\n}\n\noutput \"a\" {\n  value = lenght([])\n}\n";
    let project = Project::new(&[("main.tf", text)]);
    let mut editor = start(&project);
    let main = open(&mut editor, &project, "main.tf");
    let mut actions = |only: &str| {
        let params = json!({ "textDocument": { "uri": main }, "range": range(5, 12, 12), "context": { "diagnostics": [], "only": [only] } });
        let actions = editor.request("textDocument/codeAction", params).unwrap();
        let brief = |it: &Json| json!([it["title"], it["kind"], it["edit"]["changes"][&main]]);
        actions.as_array().unwrap().iter().map(brief).collect::<Json>()
    };
    let edits = |range, text| json!([{ "range": range, "newText": text }]);
    assert_eq!(
        actions("quickfix"),
        json!([
            [
                "tfsift: change `lenght` to `length` (unsafe)",
                "quickfix",
                edits(range(5, 10, 16), "length")
            ],
            [
                "tfsift: ignore `unknown-function` here",
                "quickfix",
                edits(range(5, 0, 0), "  # tfsift:ignore unknown-function\n")
            ],
        ])
    );
    let lines =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 1, "character": 0 } });
    let all = json!([[
        "tfsift: apply all safe fixes",
        "source.fixAll.tfsift",
        edits(lines, "locals {\n")
    ]]);
    assert_eq!([actions("source.fixAll"), actions("source.fixAll")], [all.clone(), all]);
    assert_eq!(project.read("main.tf"), text);
}

#[test]
fn hover_shows_the_types_of_a_provider() {
    let text = "data \"aws_subnets\" \"a\" {}\nresource \"aws_lb\" \"a\" {\n  subnets = data.aws_subnets.a.ids\n}\n";
    let project = Project::new(&[("main.tf", text)]);
    let mut editor = start(&project);
    let uri = open(&mut editor, &project, "main.tf");
    let params =
        json!({ "textDocument": { "uri": uri }, "position": { "line": 2, "character": 3 } });
    let shown =
        editor.request("textDocument/hover", params).unwrap()["contents"]["value"].to_string();
    assert!(shown.contains("type: list(string)") && shown.contains("set(string)"), "{shown}");
}

#[test]
fn hover_shows_types_values_and_order_but_no_secret() {
    let text = r#"variable "names" {
  type    = set(string)
  default = ["b", "a"]
}
variable "pin" {
  default   = { zq9key = "zq9" }
  sensitive = true
}
locals {
  sorted = [for name in tolist(var.names) : upper(name)]
  sum    = 1 + 2
  secret = [var.pin, sensitive("zq9"), "x${var.pin.zq9key}"]
}
"#;
    let project =
        Project::new(&[("main.tf", text), ("terraform.tfvars", "pin = { zq9key = \"zq9\" }\n")]);
    let mut editor = start(&project);
    let (main, values) =
        (open(&mut editor, &project, "main.tf"), open(&mut editor, &project, "terraform.tfvars"));
    let mut hover = |uri: &str, line: usize, character: usize| {
        let params = json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": character } });
        editor.request("textDocument/hover", params).unwrap()["contents"]["value"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    };
    insta::assert_snapshot!(
        [(9, 3), (9, 32), (9, 51), (10, 13)]
            .map(|(line, at)| hover(&main, line, at))
            .join("\n\n---\n\n")
    );
    assert!(hover(&main, 11, 3).contains("(sensitive)"));
    for (uri, line) in [(&main, 4), (&main, 5), (&main, 11), (&values, 0)] {
        (0..62).for_each(|at| assert!(!hover(uri, line, at).contains("zq9"), "{line}:{at}"));
    }
}

#[test]
fn it_follows_the_disk_and_outlives_a_bad_config() {
    let project = Project::new(&[("main.tf", UNDEFINED)]);
    let (mut editor, config) = (start(&project), uri(&project.path().join("tfsift.toml")));
    let main = open(&mut editor, &project, "main.tf");
    project.write("variables.tf", "variable \"missing\" {}\n");
    editor.wait_until(|it| it.rules(&main).is_empty());
    std::fs::remove_file(project.path().join("variables.tf")).unwrap();
    editor.wait_until(|it| it.rules(&main) == ["undefined-reference"]);

    project.write("tfsift.toml", "ignor = []");
    editor.wait_until(|it| it.diagnostics(&config).len() == 1);
    assert!(editor.shown[0].contains("did you mean `ignore`?") && editor.rules(&main).len() == 1);
    project.write("tfsift.toml", "ignore = [\"undefined-reference\"]");
    editor.wait_until(|it| it.diagnostics(&config).is_empty() && it.rules(&main).is_empty());
}

#[test]
fn it_follows_a_called_module_that_git_ignores() {
    let call = "module \"m\" {\n  source = \"./made\"\n}\n";
    let project =
        Project::new(&[(".gitignore", "made/\n"), ("main.tf", call), ("made/main.tf", "")]);
    let mut editor = start(&project);
    let main = open(&mut editor, &project, "main.tf");
    // An answer comes only once the check before it is over.
    editor.request("tfsift/nothing", json!({})).unwrap_err();
    project.write("made/main.tf", "variable \"needed\" {}\n");
    editor.wait_until(|it| it.rules(&main) == ["module-argument-mismatch"]);
}

#[test]
fn each_folder_has_its_own_configuration() {
    let (strict, lax) =
        (Project::new(&[("main.tf", UNDEFINED)]), Project::new(&[("main.tf", UNDEFINED)]));
    lax.write("tfsift.toml", "select = []");
    let mut editor = Editor::start(&[strict.path(), lax.path()]);
    let (first, second) =
        (open(&mut editor, &strict, "main.tf"), open(&mut editor, &lax, "main.tf"));
    assert_eq!((editor.rules(&first).len(), editor.rules(&second).len()), (1, 0));
}

#[test]
fn a_burst_of_edits_ends_with_the_last() {
    let project = Project::new(&[("main.tf", "")]);
    let mut editor = start(&project);
    let main = open(&mut editor, &project, "main.tf");
    (0..200).for_each(|_| editor.send_change(&main, &json!({ "text": "locals {" })));
    editor.change(&main, &json!({ "text": UNDEFINED }));
    assert_eq!(editor.rules(&main), ["undefined-reference"]);
}

#[test]
fn bad_messages_cost_only_themselves() {
    let project = Project::new(&[("main.tf", UNDEFINED)]);
    let mut editor = start(&project);
    editor.send_raw("{ no json");
    assert_eq!(editor.refusal(), -32700);
    editor.send_raw("{\"id\": null}");
    assert_eq!(editor.refusal(), -32600);
    editor.send_bytes(b"Content-Length: 99999999999999\r\n\r\n");
    assert_eq!(editor.refusal(), -32700);
    assert_eq!(editor.request("initialize", json!({})).unwrap_err().code, -32600);
    editor.notify("textDocument/didChange", json!(7));
    editor.notify(
        "textDocument/didOpen",
        json!({ "textDocument": { "uri": "untitled:a", "version": 1, "text": "" } }),
    );
    assert_eq!(editor.request("textDocument/hover", json!([])).unwrap_err().code, -32602);
    assert_eq!(editor.request("textDocument/rename", json!({})).unwrap_err().code, -32601);
    let main = open(&mut editor, &project, "main.tf");
    editor.change(&main, &json!({ "range": range(99, 99, 0), "text": "# end" }));
    assert_eq!(editor.rules(&main), ["undefined-reference"]);
    assert_eq!(editor.request("shutdown", Json::Null).unwrap(), Json::Null);
    editor.notify("exit", Json::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn a_lone_carriage_return_ends_a_line() {
    let project = Project::new(&[("main.tf", &format!("# a\r# b\n{UNDEFINED}"))]);
    let mut editor = start(&project);
    let uri = open(&mut editor, &project, "main.tf");
    assert_eq!(editor.diagnostics(&uri)[0]["range"], range(3, 10, 21));
}

#[test]
fn it_heeds_what_the_editor_can_do() {
    let text =
        "variable \"name\" { default = 1 }\noutput \"a\" {\n  value = [var.nmae, var.name]\n}\n";
    let project = Project::new(&[
        ("main.tf", text),
        ("a [1]|/main.tf", "module \"m\" {\n  source = \"../\"\n  b = 1\n}\n"),
    ]);
    let actions =
        json!({ "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } } });
    let capabilities = json!({
        "workspace": { "workspaceEdit": { "documentChanges": true } },
        "textDocument": { "hover": { "contentFormat": ["plaintext"] }, "codeAction": actions },
    });
    let mut editor = Editor::start_with(&[project.path()], &capabilities);
    let document = json!({ "uri": open(&mut editor, &project, "main.tf") });
    let hover = json!({ "textDocument": document, "position": { "line": 2, "character": 27 } });
    assert_eq!(
        editor.request("textDocument/hover", hover).unwrap()["contents"]["kind"],
        "plaintext"
    );
    let fixes = json!({ "textDocument": document, "range": range(2, 16, 16), "context": { "diagnostics": [] } });
    let edit = &editor.request("textDocument/codeAction", fixes).unwrap()[0]["edit"];
    assert!(edit["documentChanges"][0]["textDocument"]["version"].is_number(), "{edit}");
    assert!(editor.request("initialize", json!({ "capabilities": {} })).is_err());
    editor.wait_until(|editor| {
        editor.published.keys().any(|uri| uri.ends_with("a%20%5B1%5D%7C/main.tf"))
    });
}
