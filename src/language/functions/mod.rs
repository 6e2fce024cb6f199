//! The built-in functions: one row each, in a table for each family.

#![expect(clippy::unnecessary_wraps, reason = "every body in a table has the same signature")]

mod combine;
mod conversion;
mod dates;
mod encoding;
mod filesystem;
mod format;
mod hashes;
mod json;
mod maps;
mod network;
mod numbers;
mod patterns;
mod sequences;
mod sets;
mod signature;
mod strings;
mod yaml;
mod yaml_surprises;

pub use yaml_surprises::YamlSurprises;

use std::sync::LazyLock;

pub use json::sketch_json;
use rustc_hash::FxHashMap;
pub use signature::{Args, Body, Class, FileOperation, Folded, Function, MarkPolicy, Rejection};

const FAMILIES: &[&[Function]] = &[
    combine::FUNCTIONS,
    conversion::FUNCTIONS,
    dates::FUNCTIONS,
    encoding::FUNCTIONS,
    filesystem::FUNCTIONS,
    format::FUNCTIONS,
    hashes::FUNCTIONS,
    json::FUNCTIONS,
    maps::FUNCTIONS,
    network::FUNCTIONS,
    numbers::FUNCTIONS,
    patterns::FUNCTIONS,
    sequences::FUNCTIONS,
    sets::FUNCTIONS,
    strings::FUNCTIONS,
    yaml::FUNCTIONS,
];

impl Function {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        FAMILIES.iter().copied().flatten()
    }

    pub fn find(name: &str) -> Option<&'static Self> {
        static BY_NAME: LazyLock<FxHashMap<&str, &Function>> =
            LazyLock::new(|| Function::all().map(|it| (it.name, it)).collect());
        BY_NAME.get(name).copied()
    }
}
