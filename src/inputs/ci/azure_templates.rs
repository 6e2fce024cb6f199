//! Expands the templates of an Azure pipeline, and its `${{ }}`.
//!
//! A key such as `${{ if x }}` that cannot be decided stays, above what it may insert.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::inputs::reader::Reader;
use crate::inputs::spelling::{has_hole, hole, sole_expression, substitute};
use crate::inputs::yaml::{Scalar, Yaml};
use crate::limits::Limit;
use crate::source::{SourceFile, paths};

/// What `parameters.NAME` and the names of loops stand for.
type Scope = BTreeMap<String, Yaml>;
type Entry = (Arc<Scalar>, Yaml);

struct Expander<'e, 'r> {
    reader: &'e mut Reader<'r>,
    size: usize,
    depth: usize,
}

/// Whoever starts a pipeline may choose its plain parameters, so those stay unknown.
pub(super) fn expand(reader: &mut Reader, file: &SourceFile, tree: &Yaml) -> Result<Yaml, Limit> {
    let mut scope = defaults(tree);
    scope.retain(|_, value| value.scalar().is_none());
    let mut expander = Expander { reader, size: 0, depth: 0 };
    let pipeline = expander.node(tree, &file.path, &scope)?;
    let base =
        pipeline.get("extends").map(|call| expander.template(call, &file.path)).transpose()?;
    let added = base.flatten().map(|base| base.entries().to_vec()).unwrap_or_default();
    let merge = |(key, value): Entry| match pipeline.get(&key.text) {
        Some(own) => {
            (key, Yaml::Sequence(own.items().iter().chain(value.items()).cloned().collect()))
        }
        None => (key, value),
    };
    Ok(Yaml::Mapping(
        pipeline.entries().iter().cloned().chain(added.into_iter().map(merge)).collect(),
    ))
}

fn defaults(template: &Yaml) -> Scope {
    let listed = template
        .list("parameters")
        .iter()
        .filter_map(|parameter| Some((parameter.text(&["name"])?, parameter.get("default")?)));
    let mapped =
        template.table("parameters").iter().map(|(name, value)| (name.text.as_str(), value));
    listed
        .chain(mapped)
        .map(|(name, value)| (format!("parameters.{name}").to_lowercase(), value.clone()))
        .collect()
}

fn look_up<'s>(scope: &'s Scope, path: &str) -> Option<&'s Yaml> {
    let mut parts = path.split('.');
    let first = parts.next()?.to_lowercase();
    let name = if first == "parameters" {
        format!("{first}.{}", parts.next()?.to_lowercase())
    } else {
        first
    };
    parts.try_fold(scope.get(&name)?, |node, key| node.get(key))
}

/// Decides `eq(a, b)`, `ne(a, b)` and a plain parameter.
fn holds(scope: &Scope, condition: &str) -> Option<bool> {
    let text = |operand: &str| {
        let operand = operand.trim();
        let literal = operand.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).or([
            "true", "false",
        ]
        .into_iter()
        .find(|word| operand.eq_ignore_ascii_case(word)));
        literal
            .or_else(|| Some(&look_up(scope, operand)?.scalar()?.text))
            .filter(|text| !has_hole(text))
            .map(str::to_lowercase)
    };
    let Some((function, operands)) =
        condition.trim().strip_suffix(')').and_then(|call| call.split_once('('))
    else {
        return text(condition)?.parse().ok();
    };
    let (left, right) = operands.split_once(',').filter(|_| matches!(function, "eq" | "ne"))?;
    Some((text(left)? == text(right)?) == (function == "eq"))
}

impl Expander<'_, '_> {
    fn count(&mut self) -> Result<(), Limit> {
        self.size += 1;
        Limit::PipelineNodes.admit(self.size)
    }

    fn node(&mut self, node: &Yaml, file: &Path, scope: &Scope) -> Result<Yaml, Limit> {
        self.count()?;
        Ok(match node {
            Yaml::Scalar(scalar) => match sole_expression(&scalar.text)
                .and_then(|path| look_up(scope, path))
            {
                Some(value) if value.scalar().is_none() => self.node(value, file, &Scope::new())?,
                _ => Yaml::Scalar(fill(scalar, scope)),
            },
            Yaml::Sequence(items) => Yaml::Sequence(self.items(items, file, scope)?.into()),
            Yaml::Mapping(entries) => Yaml::Mapping(self.entries(entries, file, scope)?.into()),
            Yaml::Reference(_) | Yaml::Tagged => node.clone(),
        })
    }

    fn items(&mut self, items: &[Yaml], file: &Path, scope: &Scope) -> Result<Vec<Yaml>, Limit> {
        let (mut expanded, mut is_taken) = (Vec::new(), Some(false));
        for item in items {
            if let [(key, body)] = item.entries()
                && let Some((scopes, is_sure)) = passes(&key.text, scope, &mut is_taken)
            {
                for scope in scopes {
                    self.count()?;
                    let inner = self.items(body.items(), file, &scope)?;
                    expanded.extend(if is_sure {
                        inner
                    } else {
                        vec![Yaml::Mapping([(key.clone(), Yaml::Sequence(inner.into()))].into())]
                    });
                }
                continue;
            }
            let item = self.node(item, file, scope)?;
            let lists = ["steps", "jobs", "stages", "variables"];
            match self.template(&item, file)? {
                Some(template) => {
                    expanded.extend(lists.iter().flat_map(|key| template.list(key)).cloned());
                }
                None => expanded.extend(item.items().iter().cloned()),
            }
        }
        Ok(expanded)
    }

    fn entries(
        &mut self,
        entries: &[Entry],
        file: &Path,
        scope: &Scope,
    ) -> Result<Vec<Entry>, Limit> {
        let (mut expanded, mut is_taken) = (Vec::new(), Some(false));
        for (key, value) in entries {
            let Some((scopes, is_sure)) = passes(&key.text, scope, &mut is_taken) else {
                expanded.push((fill(key, scope), self.node(value, file, scope)?));
                continue;
            };
            for scope in scopes {
                match self.node(value, file, &scope)? {
                    Yaml::Mapping(inner) if is_sure => expanded.extend(inner.iter().cloned()),
                    inner => expanded.push((key.clone(), inner)),
                }
            }
        }
        Ok(expanded)
    }

    /// The template that `call` names, if it is a file of this repository.
    fn template(&mut self, call: &Yaml, file: &Path) -> Result<Option<Yaml>, Limit> {
        let Some(name) =
            call.text(&["template"]).map(|name| name.trim_end_matches("@self").replace('\\', "/"))
        else {
            return Ok(None);
        };
        let path = name
            .strip_prefix('/')
            .map_or_else(|| paths::parent(file).join(&name), |rest| self.reader.root.join(rest));
        let Some((file, tree)) = self.reader.open_yaml(&path) else { return Ok(None) };
        self.reader.found.loaded.insert(file.path.clone());
        let mut scope = defaults(&tree);
        for (name, value) in call.table("parameters") {
            // What may be inserted may replace any default.
            if sole_expression(&name.text).is_some() {
                value.entries().iter().for_each(|(name, _)| {
                    _ = scope.remove(&format!("parameters.{}", name.text).to_lowercase());
                });
            } else {
                scope.insert(format!("parameters.{}", name.text).to_lowercase(), value.clone());
            }
        }
        self.depth += 1;
        Limit::PipelineDepth.admit(self.depth)?;
        let expanded = self.node(&tree, &file.path, &scope)?;
        self.depth -= 1;
        Ok(Some(expanded))
    }
}

fn fill(scalar: &Arc<Scalar>, scope: &Scope) -> Arc<Scalar> {
    let value = |path: &str| match (
        look_up(scope, path).and_then(Yaml::scalar),
        path.strip_prefix("variables."),
    ) {
        (Some(value), _) if value.text.len() <= Limit::ScriptValueBytes.value() => {
            value.text.clone()
        }
        (None, Some(name)) => format!("$({name})"),
        _ => hole(path),
    };
    Arc::new(Scalar { text: substitute(&scalar.text, "${{", "}}", value), ..Scalar::clone(scalar) })
}

/// The scope for each time that a directive inserts its body, and whether it surely does. `is_taken` says
/// whether an earlier branch of the same chain has been.
fn passes(key: &str, scope: &Scope, is_taken: &mut Option<bool>) -> Option<(Vec<Scope>, bool)> {
    let inside = sole_expression(key)?;
    let (word, rest) = inside.split_once(' ').unwrap_or((inside, ""));
    let own = match word {
        "insert" => return Some((vec![scope.clone()], true)),
        "each" => {
            let (name, collection) = rest.split_once(" in ")?;
            let Some(Yaml::Sequence(items)) = look_up(scope, collection.trim()) else {
                return Some((vec![scope.clone()], false));
            };
            let with = |item: &Yaml| {
                scope
                    .clone()
                    .into_iter()
                    .chain([(name.trim().to_lowercase(), item.clone())])
                    .collect()
            };
            return Some((items.iter().map(with).collect(), true));
        }
        "if" => {
            *is_taken = Some(false);
            holds(scope, rest)
        }
        "elseif" => holds(scope, rest),
        "else" => Some(true),
        _ => return None,
    };
    let runs = match (*is_taken, own) {
        (Some(true), _) | (_, Some(false)) => return Some((Vec::new(), true)),
        (Some(false), Some(true)) => Some(true),
        _ => None,
    };
    *is_taken = own;
    Some((vec![scope.clone()], runs.is_some()))
}
