//! Terragrunt's own functions.

use std::path::{Path, PathBuf};

use super::reading::{Context, Role};
use crate::eval::Host;
use crate::source::{FileSystem, UNIT_FILE, paths};
use crate::value::{Marks, Type, Value};

impl Host for Context<'_, '_> {
    fn reader(&self) -> &Path {
        self.unit
    }

    fn call(&self, name: &str, args: &[Value]) -> Option<Result<Value, PathBuf>> {
        let root = &self.program.project.resolver.repository.top;
        let included =
            self.included.or_else(|| match (self.includes, args.first().and_then(Value::as_str)) {
                ([(_, only)], _) => Some(only),
                (all, wanted) => all
                    .iter()
                    .find(|(label, _)| Some(label.as_str()) == wanted)
                    .map(|(_, dir)| &**dir),
            });
        let path = |path: &Path| path.to_str().map(|_| Value::string(paths::slashed(path)));
        let between = |to: &Path, from: &Path| Some(Value::string(paths::relative(to, from)));
        let known = match name {
            "get_terragrunt_dir" => path(self.dir),
            "get_original_terragrunt_dir" => path(paths::parent(self.unit)),
            "get_parent_terragrunt_dir" => included.and_then(path),
            "get_repo_root" => path(root),
            "get_path_to_repo_root" => between(root, self.dir),
            "get_path_from_repo_root" => between(self.dir, root),
            "path_relative_to_include" => included.and_then(|included| between(self.dir, included)),
            "path_relative_from_include" => {
                included.and_then(|included| between(included, self.dir))
            }
            "find_in_parent_folders" => return Some(self.find_above(args)),
            "read_terragrunt_config" => return Some(self.read_other(args)),
            "get_env" | "run_cmd" | "sops_decrypt_file" => {
                Some(Value::some(Type::String).marked(Marks::HIDDEN))
            }
            _ => return None,
        };
        Some(Ok(known.unwrap_or_else(Value::anything)))
    }
}

/// Each takes a path, and then what to give if there is no such file.
impl Context<'_, '_> {
    fn find_above(&self, args: &[Value]) -> Result<Value, PathBuf> {
        let Some(wanted) = args.first().map_or(Some(UNIT_FILE), Value::as_str) else {
            return Ok(Value::anything());
        };
        let resolver = self.program.project.resolver;
        let parents =
            self.dir.ancestors().skip(1).take_while(|it| it.starts_with(&resolver.repository.top));
        match parents
            .map(|dir| dir.join(wanted))
            .find(|path| resolver.files(self.unit).exists(path))
        {
            Some(found) => Ok(Value::string(paths::slashed(&found))),
            None => args.get(1).cloned().ok_or_else(|| self.dir.join(wanted)),
        }
    }

    fn read_other(&self, args: &[Value]) -> Result<Value, PathBuf> {
        let Some(wanted) = args.first().and_then(Value::as_str) else {
            return Ok(Value::anything());
        };
        let file = paths::normalize(&self.dir.join(wanted));
        if args.len() == 1 && !self.program.project.resolver.files(self.unit).exists(&file) {
            return Err(file);
        }
        let context = Context {
            dir: paths::parent(&file),
            included: None,
            includes: &[],
            role: Role::Read,
            wants_inputs: true,
            ..*self
        };
        Ok(context.read(&file).map_or_else(|_| Value::anything(), |config| config.exposed()))
    }
}
