//! The layers depend one way: each imports only from those that `lib.rs` lists before it.

mod support;

#[test]
fn no_layer_imports_from_a_later_one() {
    let files = support::files_in(concat!(env!("CARGO_MANIFEST_DIR"), "/src").as_ref());
    let layers: Vec<_> = include_str!("../src/lib.rs")
        .lines()
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    let rank = |name: &str| layers.iter().position(|layer| *layer == name);
    assert!(layers.len() > 10);
    for (path, bytes) in &files {
        let Some(own) = path.split(['/', '\\', '.']).next().and_then(rank) else { continue };
        if path.ends_with("tests.rs") {
            continue;
        }
        let text = String::from_utf8_lossy(bytes);
        for name in text
            .split("crate::")
            .skip(1)
            .filter_map(|it| it.split(|it: char| !it.is_alphanumeric()).next())
        {
            assert!(rank(name).is_some_and(|it| it <= own), "{path} imports `{name}`");
        }
        for (library, layer) in [("hcl_edit", "syntax"), ("miette", "report")] {
            assert!(
                layers[own] == layer || !text.contains(&format!("{library}::")),
                "{path} uses {library}"
            );
        }
    }
}

#[test]
fn rules_only_ask() {
    let files = support::files_in(concat!(env!("CARGO_MANIFEST_DIR"), "/src/rules").as_ref());
    let is_rule = |path: &str| {
        path.contains(['/', '\\']) && !path.starts_with("context") && !path.starts_with("dispatch")
    };
    let rules: Vec<_> = files.iter().filter(|(path, _)| is_rule(path)).collect();
    assert!(rules.len() > 50);
    let reads = [
        ".documents",
        "skim::",
        "layout::",
        "parse_",
        ".walk(",
        ".sources()",
        "SourceFile",
        "std::fs",
        "print",
    ];
    let judges = ["Severity", "Verdict"];
    for (path, bytes) in rules {
        let text = String::from_utf8_lossy(bytes);
        let code = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .flat_map(|line| line.split('"').step_by(2));
        let code: String = code.collect();
        for word in reads.iter().chain(&judges) {
            assert!(!code.contains(word), "{path} uses `{word}`");
        }
    }
}
