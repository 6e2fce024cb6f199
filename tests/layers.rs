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
    let rules: Vec<_> = files.iter().filter(|it| it.0.contains(['/', '\\'])).collect();
    assert!(rules.len() > 50);
    for (path, bytes) in rules {
        let text = String::from_utf8_lossy(bytes);
        for call in [".documents.", "skim::", "layout::", ".walk(", "std::fs", ".exists()"] {
            assert!(!text.contains(call), "{path} uses `{call}`");
        }
    }
}
