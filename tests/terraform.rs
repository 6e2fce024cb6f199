//! What real Terraform makes of fixed code. See docs/testing.md for what these tests need.

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde::Deserialize;
use serde_json::Value as Json;
use support::markdown::{Example, examples, without_notes};
use support::{Project, Run, files_in};

/// How Terraform is run in a project.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Invocation {
    rule: String,
    dir: String,
    env: BTreeMap<String, String>,
    args: Vec<String>,
}

impl Invocation {
    fn run(&self, project: &Project, args: &[&str]) -> Run {
        let mut command = Command::new("terraform");
        command.args(args).current_dir(project.path().join(&self.dir)).envs(&self.env);
        Run::of(command.env("CHECKPOINT_DISABLE", "1").env("TF_CLI_CONFIG_FILE", "/dev/null"))
    }

    /// The planned values and changes. With a provider that would connect to something, it only
    /// validates.
    fn plan(&self, project: &Project) -> Result<Json, String> {
        let succeed = |args: &[&str]| {
            let run = self.run(project, args);
            if run.code == 0 { Ok(run.stdout) } else { Err(run.stderr) }
        };
        let plugins =
            std::env::var("PLUGIN_DIR").expect("PLUGIN_DIR names the providers' directory");
        succeed(&["init", "-no-color", &format!("-plugin-dir={plugins}")])?;
        let lock = project.path().join(&self.dir).join(".terraform.lock.hcl");
        let lock = std::fs::read_to_string(lock).unwrap_or_default();
        if lock.lines().any(|it| it.starts_with("provider") && !it.contains("/cloudinit")) {
            return succeed(&["validate", "-no-color"]).map(|_| Json::Null);
        }
        let own: Vec<_> = self.args.iter().map(String::as_str).collect();
        succeed(&[&["plan", "-no-color", "-input=false", "-out=plan"], &*own].concat())?;
        let plan: Json = serde_json::from_str(&succeed(&["show", "-json", "plan"])?).expect("JSON");
        Ok(["planned_values", "resource_changes", "output_changes"]
            .map(|it| plan[it].clone())
            .into())
    }

    fn unformatted(&self, project: &Project) -> BTreeSet<String> {
        let listed = self.run(project, &["fmt", "-check", "-recursive", "-no-color"]);
        listed.stdout.lines().map(str::to_owned).collect()
    }

    /// Fixes the project, and says whether that changed it. What was formatted must stay so.
    fn fix(&self, project: &Project, flags: &[&str]) -> bool {
        if project.run(&[&["check", "--diff"], flags].concat()).stdout.is_empty() {
            return false;
        }
        let unformatted = self.unformatted(project);
        assert!(project.run(&[&["check", "--fix"], flags].concat()).code < 2);
        assert!(self.unformatted(project).is_subset(&unformatted), "{}", project.read("main.tf"));
        true
    }
}

fn rules_with_safe_fixes(project: &Project, flags: &[&str]) -> Vec<String> {
    let findings = project.findings(flags).into_iter();
    findings
        .filter(|it| it.fix.as_ref().is_some_and(|it| it.safety == "safe"))
        .map(|it| it.rule)
        .collect()
}

/// Each case that needs no provider.
fn cases() -> impl Iterator<Item = (std::path::PathBuf, Invocation)> {
    let files = files_in("fixtures/cases".as_ref()).into_iter();
    files.filter_map(|(path, bytes)| {
        let dir = std::path::Path::new("fixtures/cases").join(path.strip_suffix("case.toml")?);
        (!dir.join("versions.tf").exists())
            .then(|| (dir, toml::from_slice(&bytes).expect("a case")))
    })
}

#[test]
#[ignore = "needs Terraform"]
fn safe_fixes_keep_the_plan() {
    let mut shown = BTreeSet::new();
    for example in examples("tests/fixes/safe.md") {
        let (terraform, project) = (Invocation::default(), example.project());
        shown.extend(rules_with_safe_fixes(&project, &[]));
        let before = terraform.plan(&project);
        terraform.fix(&project, &[]);
        let after = terraform.plan(&project).unwrap_or_else(|it| panic!("{}: {it}", example.title));
        match before {
            Ok(before) => assert_eq!(before, after, "{}", example.title),
            Err(error) => assert!(error.contains("Unsupported block type"), "{error}"),
        }
    }
    for (page, _) in files_in("rules".as_ref()) {
        let project = examples(format!("rules/{page}"))[0].plain_project();
        let missing: Vec<_> = rules_with_safe_fixes(&project, &["--select", "all"])
            .into_iter()
            .filter(|it| !shown.contains(it))
            .collect();
        assert!(missing.is_empty(), "tests/fixes/safe.md has no example of {missing:?}");
    }
}

#[test]
#[ignore = "needs Terraform"]
fn what_unsafe_fixes_mend_can_be_planned() {
    let environment = [("TF_VAR_empty".to_owned(), "{k = \"v\"}".to_owned())];
    let terraform = Invocation { env: environment.into(), ..Invocation::default() };
    for example in examples("tests/fixes/unsafe.md") {
        let project = example.project();
        let has_changes = example.diff.as_ref().is_some_and(|it| !it.is_empty());
        assert_eq!(terraform.fix(&project, &["--unsafe-fixes"]), has_changes, "{}", example.title);
        let plan = terraform.plan(&project);
        assert_eq!(
            plan.is_err(),
            example.title.ends_with("an error is left"),
            "{}: {plan:?}",
            example.title
        );
    }
}

#[test]
#[ignore = "needs Terraform"]
fn cases_that_unsafe_fixes_clear_can_be_planned() {
    let mut mended = 0;
    // A fixed script is not run here, so Terraform would not see the difference.
    for (dir, terraform) in cases().filter(|it| !it.1.rule.starts_with("tf-var-")) {
        let project = Project::copy_of(&dir);
        let rules = format!("default,{}", terraform.rule);
        let flags = ["--select", &rules, "--ignore", "simplify", "--unsafe-fixes"];
        if terraform.fix(&project, &flags) && project.findings(&flags).is_empty() {
            assert_eq!(terraform.plan(&project).err(), None, "{}", dir.display());
            mended += 1;
        }
    }
    assert!(mended > 30, "{mended}");
}

/// Whether the plan would destroy or replace anything.
fn destroys(project: &Project) -> bool {
    let plan = Invocation::default().plan(project).unwrap_or_else(|error| panic!("{error}"));
    let changes = plan[1].as_array().into_iter().flatten();
    changes.filter_map(|it| it["change"]["actions"].as_array()).flatten().any(|it| it == "delete")
}

fn applied_and_changed(example: &Example) -> Project {
    let project = example.earlier_project();
    for args in [&["init"][..], &["apply", "-auto-approve"]] {
        let run = Invocation::default().run(&project, args);
        assert_eq!(run.code, 0, "{}: {}", example.title, run.stderr);
    }
    example.change(&project, |_, text| without_notes(text));
    project
}

#[test]
#[ignore = "needs Terraform"]
fn a_plan_destroys_something_until_the_moves_are_written() {
    let flags = ["--changed-since", "HEAD", "--select", "missing-moved-block", "--unsafe-fixes"];
    for example in examples("tests/suites/moves.md") {
        let project = applied_and_changed(&example);
        let is_announced = example.text.contains("warning: missing-moved-block");
        assert_eq!(destroys(&project), is_announced, "{}", example.title);
        assert_eq!(Invocation::default().fix(&project, &flags), is_announced, "{}", example.title);
        assert!(!is_announced || !destroys(&project), "{}", example.title);
    }
}

#[test]
#[ignore = "needs Terraform"]
fn a_plan_destroys_what_has_shifted_or_lost_its_guard() {
    for rule in ["shifted-instances", "guarded-resource-removed"] {
        assert!(destroys(&applied_and_changed(&examples(format!("rules/{rule}.md"))[0])), "{rule}");
    }
    assert!(!destroys(&applied_and_changed(&examples("rules/guarded-resource-removed.md")[1])));
}
