//! String templates.

use super::{Evaluator, Reach, Usage};
use crate::limits::Limit;
use crate::source::Span;
use crate::syntax::{Expr, Part};
use crate::value::{Bounds, Constraint, Facts, Marks, Type, Value};

/// A string being put together.
#[derive(Default)]
pub(super) struct Rendering {
    /// The text up to the first piece that is not known.
    text: String,
    /// Whether `text` is an absolute path standing for one built on `path.module`.
    is_path: bool,
    has_gap: bool,
    is_too_long: bool,
    has_failed: bool,
    marks: Marks,
    cause: Option<Span>,
}

impl Rendering {
    pub fn push_text(&mut self, text: &str) {
        self.is_too_long |= Limit::StringBytes.admit(self.text.len() + text.len()).is_err();
        self.has_gap |= self.is_too_long;
        if !self.has_gap {
            self.text.push_str(text);
        }
    }

    pub fn push(&mut self, value: &Value) {
        self.inherit(value);
        match value.facts().map(|facts| &facts.path) {
            Some(Some(path)) if self.text.is_empty() && !self.has_gap => {
                self.is_path = true;
                self.push_text(path);
            }
            Some(_) => {
                self.push_text(value.prefix());
                self.has_gap = true;
            }
            None => self.push_text(value.prefix()),
        }
    }

    fn inherit(&mut self, value: &Value) {
        self.marks |= value.marks();
        self.has_failed |= value.is_failed();
        self.cause = self.cause.or(value.awaits_apply());
    }

    pub fn finish(self) -> Value {
        let facts = match (self.is_path, self.has_gap) {
            _ if self.has_failed => return Value::failed(Type::String),
            (false, false) => return Value::string(self.text).marked(self.marks),
            (true, false) => Facts { path: Some(self.text.into()), ..Facts::never_null() },
            (true, true) => Facts::never_null(),
            // What follows could combine with a last character that is not ASCII.
            (false, true) => Facts {
                prefix: self.text.trim_end_matches(|it: char| !it.is_ascii()).into(),
                ..Facts::never_null()
            },
        };
        Value::unknown(Type::String, facts).awaiting(self.cause).marked(self.marks)
    }
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn template(&mut self, expr: &'a Expr, parts: &'a [Part]) -> Value {
        match parts {
            [] => self.give_up(Type::Top),
            // A lone interpolation passes its value through, whatever the type.
            [Part::Interpolation(inner)] => self.eval(inner),
            _ => {
                let mut rendering = Rendering::default();
                self.render(expr, parts, &mut rendering);
                self.spend(rendering.text.len() / 256);
                if rendering.is_too_long {
                    self.exceed(Limit::StringBytes, expr.span);
                }
                rendering.finish()
            }
        }
    }

    fn render(&mut self, expr: &'a Expr, parts: &'a [Part], out: &mut Rendering) {
        for part in parts {
            match part {
                Part::Text(text, _) => out.push_text(text),
                Part::Interpolation(inner) => out.push(&self.primitive(
                    inner,
                    inner,
                    &Constraint::String,
                    Usage::Interpolation,
                )),
                Part::If { condition, then, otherwise } => {
                    let test =
                        self.primitive(condition, condition, &Constraint::Bool, Usage::Condition);
                    out.inherit(&test);
                    for (flag, arm) in [(true, then), (false, otherwise)] {
                        match test.as_bool() {
                            // An arm that is not taken still lends its marks.
                            Some(taken) if taken != flag => {
                                out.marks |= self.trial(|this| this.marks_of(expr, arm)).value
                                    - Marks::VOLATILE;
                            }
                            Some(_) => self.guarded(Reach::Always, condition, |this| {
                                this.render(expr, arm, out);
                            }),
                            None => self.guarded(Reach::Maybe, condition, |this| {
                                this.render_unsure(expr, arm, out);
                            }),
                        }
                    }
                }
                Part::For { head, body } => {
                    let collection = self.eval(&head.collection);
                    let Some(collection) =
                        self.iterable(&head.collection, &head.collection, collection)
                    else {
                        out.has_failed = true;
                        continue;
                    };
                    out.inherit(&collection);
                    for pass in self.passes(&head.collection, &collection, Limit::LoopElements) {
                        let render = if pass.times == Bounds::exactly(1) {
                            Self::render
                        } else {
                            Self::render_unsure
                        };
                        self.in_pass(head, &pass, |this| render(this, expr, body, out));
                    }
                }
            }
        }
    }

    /// Renders parts that may appear any number of times.
    fn render_unsure(&mut self, expr: &'a Expr, parts: &'a [Part], out: &mut Rendering) {
        out.has_gap = true;
        out.marks |= self.marks_of(expr, parts).possible();
    }

    fn marks_of(&mut self, expr: &'a Expr, parts: &'a [Part]) -> Marks {
        let mut scratch = Rendering::default();
        self.render(expr, parts, &mut scratch);
        if scratch.has_failed { scratch.marks.possible() } else { scratch.marks }
    }
}
