//! Turns a listing into modules, and follows their calls to directories that were not listed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::locate::{Locator, dangling};
use super::walk::{Listing, is_configuration};
use crate::model::{DeclKind, Generated, Module, ModuleFile, Project};
use crate::source::{ReadError, paths};
use crate::syntax::Documents;

pub(super) fn project<'a>(
    root: &Path,
    documents: &'a Documents,
    generated: &'a Generated,
    listing: &Listing,
) -> Project<'a> {
    let locator = Locator::new(root);
    let mut modules: Vec<Module> = Vec::new();
    let mut calls = FxHashMap::default();
    let mut pending = listing.modules.clone();
    let mut seen: FxHashSet<_> = pending.keys().cloned().collect();
    while !pending.is_empty() {
        let load = |(dir, files): (&PathBuf, &Vec<PathBuf>)| -> Vec<_> {
            let is_unprepared = has_unprepared_file(documents, dir);
            views(files)
                .iter()
                .map(|view| {
                    let files = view.par_iter().map(|it| read(documents, it)).collect();
                    let mut module = Module::new(dir.clone(), files, generated, documents);
                    module.is_partial |= is_unprepared;
                    module
                })
                .collect()
        };
        let loaded: Vec<_> = pending.par_iter().flat_map(load).collect();
        pending = BTreeMap::new();
        for mut module in loaded {
            module.dangling_calls = module
                .all(DeclKind::Module)
                .filter_map(|call| Some((call.id, dangling(&module, call)?)))
                .collect();
            for call in module.all(DeclKind::Module) {
                let Some((dir, is_exact)) = locator.locate(&module, call) else { continue };
                let files =
                    if seen.insert(dir.clone()) { configuration_in(&dir) } else { Vec::new() };
                pending.extend((!files.is_empty()).then(|| (dir.clone(), files)));
                calls.insert((modules.len(), call.id), (dir, is_exact));
            }
            modules.push(module);
        }
    }
    mark_fragments(
        documents,
        generated,
        &mut modules,
        &calls.values().map(|it| it.0.as_path()).collect(),
    );
    let ignore_files = listing.ignore_files.clone();
    Project::new(root.to_owned(), documents, generated, modules, ignore_files, |module, call| {
        calls.get(&(module.0, call)).cloned()
    })
}

fn configuration_in(dir: &Path) -> Vec<PathBuf> {
    let entries = dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        entries.filter(|it| is_configuration(paths::file_name(it)) && !it.is_dir()).collect();
    files.sort();
    files
}

/// The files as OpenTofu sees them, where `x.tofu` replaces `x.tf`. If each `.tofu` file has such
/// a twin, the module is meant for both tools, and Terraform's view follows.
fn views(files: &[PathBuf]) -> Vec<Vec<&PathBuf>> {
    let twin = |path: &PathBuf| {
        let (stem, rest) = paths::file_name(path)
            .rsplit_once(".tofu")
            .filter(|it| matches!(it.1, "" | ".json"))?;
        Some(path.with_file_name(format!("{stem}.tf{rest}")))
    };
    let twins: Vec<_> = files.iter().filter_map(twin).collect();
    let mut views = vec![files.iter().filter(|it| !twins.contains(it)).collect()];
    if !twins.is_empty() && twins.iter().all(|it| files.contains(it)) {
        views.push(files.iter().filter(|it| twin(it).is_none()).collect());
    }
    views
}

fn read<'a>(documents: &'a Documents, path: &Path) -> ModuleFile<'a> {
    let resolved = if path.is_symlink() {
        path.canonicalize().map_err(ReadError::from)
    } else {
        Ok(path.to_owned())
    };
    let document = match resolved.and_then(|it| documents.sources.read(&it)) {
        Ok(file) => documents.parse(file),
        Err(error) => documents.unreadable(path, &error),
    };
    ModuleFile { path: path.to_owned(), document }
}

/// Marks the directories that hold only a part of a module: files for others to link to, or for
/// terragrunt to generate from or to copy over its `source`.
fn mark_fragments(
    documents: &Documents,
    generated: &Generated,
    modules: &mut [Module],
    called: &FxHashSet<&Path>,
) {
    let is_link = |file: &ModuleFile| documents.sources.file(file.document.file).path != file.path;
    let linked: FxHashSet<_> = modules
        .iter()
        .flat_map(|it| &it.files)
        .filter(|it| is_link(it))
        .map(|it| it.document.file)
        .chain(generated.files.iter().copied())
        .collect();
    for module in modules.iter_mut().filter(|it| !called.contains(it.dir.as_path())) {
        let is_link_target =
            module.files.iter().all(|it| !is_link(it) && linked.contains(&it.document.file));
        let is_overlay =
            crate::inputs::has_other_source(documents, &module.dir.join("terragrunt.hcl"));
        module.is_fragment = is_link_target;
        module.is_partial |= is_link_target || is_overlay;
    }
}

/// Whether a file such as `main.tf.j2` or `secret.tf.gpg` adds declarations once it is prepared.
fn has_unprepared_file(documents: &Documents, dir: &Path) -> bool {
    let declares = |path: &Path| {
        let starts = ["variable ", "locals ", "resource ", "data ", "module ", "output "];
        let text = documents.sources.read(path).map_or("", |it| &it.text);
        text.lines().any(|line| starts.iter().any(|it| line.starts_with(it)))
    };
    dir.read_dir().into_iter().flatten().flatten().any(|entry| {
        let path = entry.path();
        let is_unprepared = match paths::file_name(&path).rsplit_once(".tf.").map(|it| it.1) {
            Some("enc" | "gpg" | "age" | "secret") => true,
            Some(
                "j2" | "jinja" | "jinja2" | "erb" | "tmpl" | "gotmpl" | "tpl" | "template" | "in",
            ) => declares(&path),
            _ => false,
        };
        is_unprepared && !path.with_extension("").exists()
    })
}
