//! The JSON that an `aws_iam_policy_document` makes of its blocks.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{EvaluatedBlock, Program, Reach};
use crate::language::functions::sketch_json;
use crate::model::Decl;
use crate::source::Name;
use crate::value::{Facts, Marks, OriginKind, Type, Value};

const LISTS: [(&str, &str); 4] = [
    ("Action", "actions"),
    ("NotAction", "not_actions"),
    ("Resource", "resources"),
    ("NotResource", "not_resources"),
];

impl<'a> EvaluatedBlock<'a> {
    /// The document as far as it is known, if `decl` makes one. It has the statements that are there at
    /// least with this `reach`.
    pub fn as_policy(&self, program: &Program<'a>, decl: &Decl, reach: Reach) -> Option<Value> {
        if !decl.is_policy_document() {
            return None;
        }
        let reader = Reader { program };
        let is_overridden = ["override_policy_documents", "override_json"]
            .iter()
            .any(|name| self.argument(name).is_some());
        let statements =
            self.blocks.iter().filter(|block| block.kind == "statement").map(|block| {
                match reader.statement(block) {
                    _ if block.reach < reach => Value::anything(),
                    // Another of the same `Sid` may take its place.
                    statement
                        if is_overridden
                            && reach == Reach::Always
                            && block.argument("sid").is_some() =>
                    {
                        let unknown = ["Effect", "Action", "Resource", "Principal"]
                            .map(|key| (key, Value::anything()));
                        object(
                            unknown
                                .into_iter()
                                .chain(statement.field("Sid").map(|sid| ("Sid", sid))),
                        )
                    }
                    statement => statement,
                }
            });
        let has_more = is_overridden
            || self.arguments.iter().any(|it| it.attribute.name().starts_with("source_"));
        let statements = Value::tuple(statements.chain(has_more.then(Value::anything)));
        let facts = Facts {
            sketch: sketch_json(&object([("Statement", statements.clone())])),
            ..Facts::never_null()
        };
        let hidden =
            self.all_arguments().filter_map(|it| it.computed.as_ref()).map(Value::deep_marks);
        let marks = (hidden.collect::<Marks>() | statements.deep_marks()) & Marks::HIDDEN;
        Some(
            Value::unknown(Type::String, facts)
                .marked(marks)
                .made_at(self.written.span, OriginKind::Document),
        )
    }
}

fn object<'k>(members: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    Value::object(members.into_iter().map(|(key, value)| (Name::from(key), value)).collect())
}

/// The provider writes each string once, and a single one without brackets.
fn condensed(list: Value) -> Value {
    let mut seen = FxHashSet::default();
    let is_new = |item: &&Value| item.as_name().is_none_or(|text| seen.insert(text.clone()));
    match list.items().map(|items| items.iter().filter(is_new).cloned().collect::<Vec<_>>()) {
        // One that is not known might be taken for none.
        Some(items) if matches!(&*items, [only] if only.is_known() || only.facts().is_some_and(|it| it.sketch.is_some())) => {
            items[0].clone()
        }
        Some(items) => Value::tuple(items),
        None => list,
    }
}

struct Reader<'r, 'a> {
    program: &'r Program<'a>,
}

impl<'a> Reader<'_, 'a> {
    /// The provider leaves out what is null or empty.
    fn value(&self, block: &EvaluatedBlock<'a>, name: &str) -> Option<Value> {
        let value = block.argument(name)?.value(self.program);
        (!value.is_null() && value.length().max > 0 && value.as_str() != Some("")).then_some(value)
    }

    fn statement(&self, block: &EvaluatedBlock<'a>) -> Value {
        // Statements that may exclude each other may share one.
        let sid = self.value(block, "sid").filter(|_| block.reach == Reach::Always);
        let members = LISTS
            .into_iter()
            .map(|(key, name)| (key, self.value(block, name).map(condensed)))
            .chain([
                ("Sid", sid),
                // A wrong one is the provider's to refuse.
                ("Effect", Some(Value::anything())),
                ("Principal", self.principals(block, "principals")),
                ("NotPrincipal", self.principals(block, "not_principals")),
                ("Condition", self.conditions(block)),
            ]);
        object(members.filter_map(|(key, value)| Some((key, value?))))
    }

    fn principals(&self, statement: &EvaluatedBlock<'a>, kind: &str) -> Option<Value> {
        let mut by_type = BTreeMap::<Name, Vec<Value>>::new();
        for block in statement.blocks.iter().filter(|block| block.kind == kind) {
            let ty = self.value(block, "type").and_then(|it| it.as_name().cloned());
            let Some(ty) = ty.filter(|ty| ty != "*" && block.reach == Reach::Always) else {
                return Some(Value::anything());
            };
            let identifiers = self
                .value(block, "identifiers")
                .map(|it| it.members().unwrap_or_else(|| vec![Value::anything()]));
            by_type.entry(ty).or_default().extend(identifiers.into_iter().flatten());
        }
        (!by_type.is_empty()).then(|| {
            object(by_type.iter().map(|(ty, all)| (&**ty, condensed(Value::tuple(all.clone())))))
        })
    }

    fn conditions(&self, statement: &EvaluatedBlock<'a>) -> Option<Value> {
        let mut by_test = BTreeMap::<Name, Vec<(Name, Value)>>::new();
        for block in statement.blocks.iter().filter(|block| block.kind == "condition") {
            let text = |name| self.value(block, name).and_then(|it| it.as_name().cloned());
            let Some((test, key)) = text("test").zip(text("variable")) else { continue };
            let entry = (key, self.value(block, "values").map_or_else(Value::anything, condensed));
            by_test.entry(test).or_default().push(entry);
        }
        let tests = by_test
            .into_iter()
            .map(|(test, keys)| (test, Value::object(keys.into_iter().collect())));
        Some(Value::object(tests.collect())).filter(|all| all.length().max > 0)
    }
}
