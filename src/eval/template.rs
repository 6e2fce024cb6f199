//! String templates.

use super::{Evaluator, Guard, Reach, Usage};
use crate::limits::Limit;
use crate::syntax::{Expr, Part};
use crate::value::{Bounds, Constraint, Marks, Rendering, Type, Value};

impl<'a> Evaluator<'a, '_> {
    pub(super) fn template(&mut self, expr: &'a Expr, parts: &'a [Part]) -> Value {
        match parts {
            [] => self.give_up(Type::Top),
            // A lone interpolation passes its value through, whatever the type.
            [Part::Interpolation(inner)] => self.eval(inner),
            _ => {
                let mut rendering = Rendering::default();
                self.render(expr, parts, &mut rendering);
                let length = rendering.length().unwrap_or_else(|limit| {
                    self.exceed(limit, expr.span);
                    limit.value()
                });
                self.spend(length / 256);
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
                            Some(_) => {
                                self.guarded(Reach::Always, Guard::Condition(condition), |this| {
                                    this.render(expr, arm, out);
                                });
                            }
                            None => {
                                self.guarded(Reach::Maybe, Guard::Condition(condition), |this| {
                                    this.render_unsure(expr, arm, out);
                                });
                            }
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
        out.push_gap();
        out.marks |= self.marks_of(expr, parts).possible();
    }

    fn marks_of(&mut self, expr: &'a Expr, parts: &'a [Part]) -> Marks {
        let mut scratch = Rendering::default();
        self.render(expr, parts, &mut scratch);
        if scratch.has_failed { scratch.marks.possible() } else { scratch.marks }
    }
}
