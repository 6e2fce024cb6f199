//! Modules that `tfsift fetch` or `terraform init` has brought.

mod support;

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread::JoinHandle;

use serde_json::json;
use support::fetching::Fetching;
use support::{Project, Run};

const MODULE: &str = r#"
variable "size" {
  type    = number
  default = 1

  validation {
    condition     = var.size < 10
    error_message = "Too large."
  }
}

output "name" { value = "a" }
output "own_mistake" { value = upper([]) }
"#;

fn call(name: &str, source: &str, rest: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n  {rest}\n}}\n")
}

/// Writes what `init` leaves in `data_dir`. Each entry is a key, a source, a version and a directory.
fn download(project: &Project, data_dir: &str, entries: &[[&str; 4]]) {
    let entry = |[key, source, version, dir]: &[&str; 4]| json!({ "Key": key, "Source": source, "Version": version, "Dir": dir });
    let manifest = json!({ "Modules": entries.iter().map(entry).collect::<Vec<_>>() });
    project.write(&format!("{data_dir}/modules/modules.json"), manifest.to_string());
    for [.., dir] in entries.iter().filter(|[.., dir]| dir.starts_with(data_dir)) {
        project.write(&format!("{dir}/module.tf"), MODULE);
    }
}

#[test]
fn downloads_are_followed_at_any_depth() {
    let inner = call("box", "git@host.test:team/box.git?ref=f/x&depth=1", "sise = 1");
    let outer = call("net", "./net", "")
        + &call("far", "team/far/null", "")
        + "output \"o\" { value = module.far.inner.nmae }";
    let project = Project::new(&[("main.tf", &outer), ("net/main.tf", &inner)]);
    download(
        &project,
        ".terraform",
        &[
            ["net", "./net", "", "net"],
            [
                "net.box",
                "git::ssh://git@host.test/team/box.git?depth=1&ref=f%2Fx",
                "",
                ".terraform/modules/net.box",
            ],
            ["far", "registry.terraform.io/team/far/null", "1.0.0", ".terraform/modules/far"],
            ["far.in", "registry.terraform.io/team/in/null", "2.0.0", ".terraform/modules/far.in"],
        ],
    );
    project.write(
        ".terraform/modules/far/in.tf",
        call("in", "team/in/null", "") + "output \"inner\" { value = module.in }",
    );
    assert_eq!(
        project.places(&[]),
        ["main.tf:9 unknown-module-output", "net/main.tf:3 module-argument-mismatch"]
    );
}

#[test]
fn a_stale_download_is_not_trusted() {
    let entry = ["box", "registry.terraform.io/team/box/null", "1.0.0", ".terraform/modules/box"];
    for (source, version, findings) in [
        ("team/box/null", "~> 1.0", 1),
        ("team/box/null", "~> 2.0", 0),
        ("team/box/null", "1.0.0-beta", 0),
        ("team/box/null//inner", "~> 1.0", 0),
        ("host.test/team/box/null", "~> 1.0", 0),
    ] {
        let project = Project::new(&[(
            "main.tf",
            &call("box", source, &format!("version = \"{version}\"\n  sise = 1")),
        )]);
        download(&project, ".terraform", &[entry]);
        assert_eq!(project.places(&[]).len(), findings, "{source} {version}");
        assert_eq!(
            project.run(&["check"]).stdout.contains("1 module not fetched; run `tfsift fetch`."),
            findings == 0
        );
    }
}

#[test]
fn the_data_directory_may_be_moved() {
    let project = Project::new(&[("main.tf", &call("box", "team/box/null", "size = 11"))]);
    download(&project, "data", &[["box", "team/box/null", "1.0.0", "data/modules/box"]]);
    assert_eq!(project.places(&[]), [""; 0]);
    let found = Run::of(project.command(&["check", "--format", "json"]).env("TF_DATA_DIR", "data"))
        .findings();
    assert_eq!(
        found.iter().map(|it| (&*it.path, &*it.rule)).collect::<Vec<_>>(),
        [("main.tf", "failing-validation")]
    );
}

/// Serves `team/box/null` in two versions from `repository`, until it is asked for `/stop`.
fn registry(repository: String) -> (String, JoinHandle<usize>) {
    let listener = TcpListener::bind("127.0.0.1:0").expect("loopback is there");
    let address = listener.local_addr().expect("it is bound").to_string();
    let serve = move || {
        let mut downloads = 0;
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let path = head[0].split(' ').nth(1).unwrap_or_default();
            let versions = json!({ "modules": [{ "versions": [{ "version": "1.0.0" }, { "version": "1.1.0" }] }] });
            let (status, header, body) = match path.strip_prefix("/team/box/null/") {
                _ if path == "/stop" => break,
                Some("versions") => {
                    ("200 OK", "Content-Type: application/json".to_owned(), versions.to_string())
                }
                Some(_) => {
                    downloads += 1;
                    (
                        "204 No Content",
                        format!("X-Terraform-Get: {repository}//box?ref=v1.0.0"),
                        String::new(),
                    )
                }
                None => ("404 Not Found", "Content-Type: text/plain".to_owned(), String::new()),
            };
            write!(stream, "HTTP/1.1 {status}\r\n{header}\r\nConnection: close\r\n\r\n{body}")
                .expect("terraform waits for it");
        }
        downloads
    };
    (address, std::thread::spawn(serve))
}

#[test]
#[ignore = "needs terraform"]
fn what_is_fetched_is_checked_offline() {
    let wrapper = call("box", "../box", "size = var.size")
        + "variable \"size\" {}\noutput \"box\" { value = module.box }\n";
    let origin =
        Project::new(&[("box/main.tf", MODULE), ("wrapper/main.tf", &wrapper)]).committed();
    origin.git(&["tag", "v1.0.0"]);
    let repository = format!("git::file://{}", origin.path().display());
    let (address, server) = registry(repository.clone());
    let settings = format!(
        "host \"host.test\" {{\n  services = {{ \"modules.v1\" = \"http://{address}/\" }}\n}}\n"
    );
    let settings = Project::new(&[("cli.tfrc", &settings)]);

    let in_registry = |version| {
        call("m", "host.test/team/box/null", &format!("version = \"{version}\"\n  sise = 1"))
            + "output \"o\" { value = module.m.nmae }\n"
    };
    let fetching = Fetching::new(&[
        ("branch/main.tf", &call("m", &format!("{repository}//box"), "size = 11")),
        (
            "clean/main.tf",
            &(call("m", &format!("{repository}//box?ref=v1.0.0"), "size = 2")
                + "output \"o\" { value = module.m.name }"),
        ),
        ("exact/main.tf", &in_registry("1.0.0")),
        ("exact2/main.tf", &call("m", "host.test/team/box/null", "version = \"= 1.0.0\"")),
        ("gone/main.tf", &call("m", "git::file:///absent?ref=v1.0.0&token=hunter2", "")),
        ("range/main.tf", &in_registry("~> 1.0")),
        (
            "tag/main.tf",
            &(call("m", &format!("{repository}//wrapper?ref=v1.0.0"), "size = 11")
                + "output \"o\" { value = module.m.box.nmae }"),
        ),
        (
            "unit/terragrunt.hcl",
            "terraform {\n  source = \"tfr://host.test/team/box/null?version=1.0.0\"\n}\ninputs = { size = 11 }\n",
        ),
    ]);
    assert!(fetching.run(&["check"]).stdout.contains("not fetched; run `tfsift fetch`."));

    let before = fetching.project.files();
    let fetch = || {
        Run::of(
            fetching
                .command(&["fetch"])
                .env("TF_CLI_CONFIG_FILE", settings.path().join("cli.tfrc")),
        )
    };
    let run = fetch();
    assert!(
        run.code == 2
            && run.stderr.matches("cannot fetch").count() == 1
            && !run.stderr.contains("hunter2"),
        "{}",
        run.stderr
    );
    assert_eq!(fetching.project.files(), before);
    write!(TcpStream::connect(&address).unwrap(), "GET /stop HTTP/1.1\r\n\r\n").unwrap();
    assert_eq!(server.join().unwrap(), 2, "each version is downloaded once");
    drop(origin);

    let run = fetching.run(&["check", "--format", "json"]);
    let found = run.findings();
    assert_eq!(
        found
            .iter()
            .map(|it| format!("{} {} {}", it.path, it.severity, it.rule))
            .collect::<Vec<_>>(),
        [
            "branch/main.tf warning failing-validation",
            "exact/main.tf error module-argument-mismatch",
            "exact/main.tf error unknown-module-output",
            "range/main.tf warning module-argument-mismatch",
            "range/main.tf warning unknown-module-output",
            "tag/main.tf error failing-validation",
            "tag/main.tf error unknown-module-output",
            "unit/terragrunt.hcl error failing-validation",
        ]
    );
    assert_eq!(run.stdout.matches("in version 1.1.0, which was fetched").count(), 2);
    assert!(fetching.run(&["check"]).stdout.contains("1 module not fetched"));

    // What cannot be refreshed stays as it is.
    assert_eq!(fetch().code, 2);
    assert_eq!(fetching.run(&["check", "--format", "json"]).stdout, run.stdout);
}

#[test]
#[ignore = "needs terraform"]
fn a_module_with_required_variables_is_fetched() {
    let origin =
        Project::new(&[("main.tf", "variable \"size\" {}\nvariable \"name\" {}\n")]).committed();
    let source = format!("git::file://{}", origin.path().display());
    let fetching = Fetching::new(&[("main.tf", &call("m", &source, "size = 1"))]);
    let run = fetching.run(&["fetch"]);
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert_eq!(fetching.findings(), ["warning module-argument-mismatch"]);
}
