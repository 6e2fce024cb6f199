//! What no output of the command shows: how rules plug in, what a bug in tfsift costs, and the work
//! that an edit causes.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use super::{Report, Workspace};
use crate::config::{Choice, Scope, Settings};
use crate::diag::Severity;
use crate::eval::{Fault, FaultKind, Instance};
use crate::report::{Format, Printer};
use crate::rules::{Group, Hook, Reporter, Rule, RuleSet, Selector};
use crate::source::{Disk, FileSystem, Node, ReadError, Visit};

struct Trial {
    workspace: Workspace,
    settings: Settings,
    _dir: tempfile::TempDir,
}

impl Trial {
    #[expect(clippy::disallowed_methods, reason = "sets up files")]
    fn over(system: impl FileSystem + 'static, rules: RuleSet, files: &[(&str, &str)]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let settings = Settings::new(dunce::canonicalize(dir.path()).unwrap());
        for (path, text) in files {
            let path = settings.working_dir.join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self { workspace: Workspace::over(Box::new(system), rules).unwrap(), settings, _dir: dir }
    }

    /// With one more rule, called `house-rule`.
    fn with_hook(hook: Hook, files: &[(&str, &str)]) -> Self {
        let rule = Rule {
            name: "house-rule".into(),
            group: Group::Suspicious,
            severity: Severity::Warning,
            page: "# house-rule\n\nOurs alone.\n".into(),
            options: None,
            tflint: None,
            hooks: vec![hook],
        };
        Self::over(Disk, RuleSet::builtin().with(rule), files)
    }

    fn check(&mut self, path: &str) -> Report {
        self.workspace.check(&self.settings, &[PathBuf::from(path)]).unwrap()
    }
}

fn rules_of(report: &Report) -> Vec<&str> {
    report.findings.iter().map(|finding| finding.rule.as_str()).collect()
}

fn failed_paths<'r>(trial: &Trial, report: &'r Report) -> Vec<&'r Path> {
    let paths =
        report.failures.iter().map(|(path, _)| path.strip_prefix(&trial.settings.working_dir));
    paths.map(Result::unwrap).collect()
}

#[test]
fn a_panic_in_a_rule_costs_one_module_and_names_it() {
    let files = [("a/main.tf", "resource \"a\" \"a\" {}"), ("b/main.tf", "local {}")];
    let mut trial = Trial::with_hook(Hook::Instance(Box::new(|_, _| panic!("on purpose"))), &files);
    let report = trial.check(".");
    assert_eq!(rules_of(&report), ["unknown-block"]);
    assert_eq!(failed_paths(&trial, &report), [Path::new("a")]);
}

/// The disk, but for one file whose reading panics.
struct Mined(&'static str);

impl FileSystem for Mined {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        assert!(!path.ends_with(self.0), "on purpose");
        Disk.read(path)
    }

    fn node(&self, path: &Path) -> Option<Node> {
        Disk.node(path)
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        Disk.link_target(path)
    }

    fn canonicalize(&self, path: &Path) -> Result<PathBuf, ReadError> {
        Disk.canonicalize(path)
    }

    fn walk(&self, root: &Path, visit: Visit) {
        Disk.walk(root, visit);
    }
}

#[test]
fn a_panic_in_a_reader_costs_one_source_and_names_it() {
    let sources = [
        ("a/run.sh", ". ./mined.dat\nTF_VAR_a=1 terraform plan"),
        ("a/plan.sh", "terraform plan -var-file=mined.dat"),
        ("a/terragrunt.hcl", "inputs = read_terragrunt_config(\"mined.dat\").inputs"),
    ];
    for (source, text) in sources {
        let files = [
            ("a/main.tf", "output \"o\" { value = 1 }"),
            ("a/mined.dat", ""),
            (source, text),
            ("b/main.tf", "variable \"n\" { type = number }\noutput \"o\" { value = var.n }"),
            ("b/run.sh", "terraform plan -var n=many"),
        ];
        let mut trial = Trial::over(Mined("mined.dat"), RuleSet::builtin(), &files);
        let report = trial.check(".");
        assert_eq!(rules_of(&report), ["tf-var-invalid-value"], "{source}");
        assert_eq!(failed_paths(&trial, &report), [Path::new(source)]);
    }
}

/// A hook that is made from data: it reports each instance that sets `acl` to `forbidden`.
fn forbid_acl(forbidden: String) -> Hook {
    Hook::Instance(Box::new(move |cx: &Reporter, instance: &Instance| {
        let ("resource", Some(acl)) = (instance.block.kind, instance.block.argument("acl")) else {
            return;
        };
        if acl.value(cx.program).as_str() == Some(&forbidden) {
            let address = instance.context.address(cx.program);
            cx.report(acl.attribute.value.span, address.clone()).about(address);
        }
    }))
}

#[test]
fn a_rule_sees_each_instance_with_its_address_and_values() {
    let call = "module \"a\" {\n  source = \"./a\"\n  for_each = { x = \"public\", y = \"private\" }\n  acl = each.value\n}";
    let bucket = "variable \"acl\" {}\nresource \"app_bucket\" \"b\" {\n  count = 2\n  acl = count.index == 0 ? var.acl : \"private\"\n}";
    let report =
        Trial::with_hook(forbid_acl("public".into()), &[("main.tf", call), ("a/main.tf", bucket)])
            .check(".");
    let messages: Vec<_> = report.findings.iter().map(|finding| &finding.message).collect();
    assert_eq!(messages, ["in `module.a`, module.a[\"x\"].app_bucket.b[0]"]);
}

#[test]
fn a_rule_that_is_made_at_run_time_is_selected_silenced_and_printed() {
    let main = "local {}\nresource \"a\" \"loud\" { acl = \"public\" }\n\
        resource \"a\" \"quiet\" { acl = \"public\" } # tfsift:ignore house-rule\n";
    let mut trial = Trial::with_hook(forbid_acl("public".into()), &[("main.tf", main)]);
    trial.settings.choice =
        Choice { select: Some(vec![Selector::of("house-rule")]), ..Choice::default() };
    let report = trial.check(".");

    let printer = Printer {
        is_whole: true,
        named: &[],
        documents: trial.workspace.documents(),
        base: &trial.settings.working_dir,
        has_colour: false,
    };
    let mut sarif = Vec::new();
    printer.print(Format::Sarif, &report, &mut sarif).unwrap();
    let run = &serde_json::from_slice::<serde_json::Value>(&sarif).unwrap()["runs"][0];
    let [result] = &**run["results"].as_array().unwrap() else { panic!("{run}") };
    assert_eq!(
        (&result["ruleId"], &result["message"]["text"]),
        (&"house-rule".into(), &"a.loud".into())
    );
    let index = usize::try_from(result["ruleIndex"].as_u64().unwrap()).unwrap();
    assert_eq!(run["tool"]["driver"]["rules"][index]["shortDescription"]["text"], "Ours alone.");
}

/// A root module for each kind of failure. A new kind does not compile without one.
macro_rules! samples {
    ($($kind:ident => $sample:expr,)+) => {
        const SAMPLES: &[(&str, &str)] = &[$((stringify!($kind), $sample)),+];

        fn name_of(kind: &FaultKind) -> &'static str {
            match kind { $(FaultKind::$kind { .. } => stringify!($kind)),+ }
        }
    };
}

samples! {
    Attribute => "locals { a = {}.b }",
    Index => "module \"m\" { source = \"./m\" }\nlocals { a = module.m[true] }",
    Null => "locals { a = 1 + null }",
    Misfit => "output \"a\" {\n value = []\n type = number\n}",
    Ephemeral => "output \"a\" { value = terraform.applying }",
    Operand => "locals { a = ![] }",
    Arithmetic => "locals { a = 0 / 0 }",
    Arms => "locals { a = true ? [] : {} }",
    DuplicateKey => "locals { a = { for x in [1, 2] : \"k\" => x } }",
    AmbiguousKey => "locals { a = { path.module = 1 } }",
    UnknownName => "",
    UnknownFunction => "locals { a = lenght([]) }",
    ArgumentCount => "locals { a = length() }",
    Call => "locals { a = tonumber(\"not a number\") }",
    Exhausted => "locals { a = try([][0], [][1]) }",
    Secret => "resource \"a\" \"a\" { for_each = sensitive({ a = 1 }) }",
    Deferred => "resource \"a\" \"a\" { count = length(uuid()) }",
    ModuleArgument => "module \"m\" {\n  source = \"./m\"\n  n = []\n}",
    Validation => "module \"m\" {\n  source = \"./m\"\n  n = 0\n}",
    Precondition => "output \"o\" {\n  value = 1\n  precondition {\n    condition = path.module == null\n    error_message = \"No.\"\n  }\n}",
    Objection => "resource \"random_id\" \"a\" { byte_length = [] }",
    MissingFile => "locals { a = file(\"absent\") }",
    MisplacedFiles => "module \"f\" { source = \"./f\" }",
    TemplateSyntax => "locals { a = templatefile(\"f/broken.txt\", {}) }",
    TemplateVariable => "locals { a = templatefile(\"f/name.txt\", {}) }",
}

#[test]
fn each_kind_of_failure_gives_a_finding() {
    fn name_kind(cx: &Reporter, fault: &Fault) {
        cx.report(fault.expr.span, name_of(&fault.kind))
            .about(name_of(&fault.kind))
            .explains(fault.expr.span.with_range(0..0))
            .ignoring_callers();
    }
    let callee = "variable \"n\" {\n  type = number\n  default = 1\n  validation {\n    condition = var.n > 0\n    error_message = \"No.\"\n  }\n}";
    let lister = "output \"o\" { value = fileset(\"data\", \"*\") }";
    for &(kind, sample) in SAMPLES {
        let mut files = vec![
            ("main.tf", sample),
            ("m/main.tf", callee),
            ("f/broken.txt", "${"),
            ("f/name.txt", "${name}"),
        ];
        files.extend([("f/main.tf", lister), ("f/data/a", "")]);
        // Only a unit has this kind, and its failures are not offered for explaining.
        let is_of_unit = sample.is_empty();
        files.extend(is_of_unit.then_some(("terragrunt.hcl", "inputs = { a = var.a }")));
        let report = Trial::with_hook(Hook::Cause(name_kind), &files).check(".");
        let (seen, found): (Vec<_>, Vec<_>) =
            report.findings.iter().partition(|finding| finding.rule == "house-rule");
        assert!(
            is_of_unit || seen.iter().any(|finding| finding.message.ends_with(kind)),
            "{kind} does not happen"
        );
        assert!(
            found.iter().any(|finding| finding.severity > Severity::Notice),
            "{kind} is not reported"
        );
    }
}

#[test]
fn the_readers_of_a_variable_file_are_analysed_only_when_it_is_edited() {
    let files = [
        ("a/main.tf", "variable \"x\" {}"),
        ("a/x.auto.tfvars", "x = 1"),
        ("b/main.tf", "locals { x = file(\"../a/x.auto.tfvars\") }"),
    ];
    let analysed = |path| {
        let mut trial = Trial::over(Disk, RuleSet::builtin(), &files);
        trial.settings.scope = Scope::Affected;
        trial.check(path);
        trial.settings.progress.modules.load(Ordering::Relaxed)
    };
    assert_eq!(analysed("a/main.tf"), 1);
    assert_eq!(analysed("a/x.auto.tfvars"), 2);
}
