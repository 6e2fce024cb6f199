use crate::value::{Fields, Marks, Nullable, Shape, Type, Value, Why};

/// Totals over a value's members, kept so that no question has to walk them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    pub marks: Marks,
    pub known: bool,
    pub failed: bool,
    pub size: usize,
    pub depth: usize,
}

impl Summary {
    pub fn of(ty: &Type, shape: &Shape) -> Self {
        let mut total =
            Self { marks: Marks::empty(), known: true, failed: false, size: 1, depth: 0 };
        match shape {
            Shape::Seq(items) => items.iter().for_each(|item| total.add(item, true)),
            Shape::Map(fields) => fields.values().for_each(|field| total.add(field, true)),
            Shape::Unknown(facts) => {
                let present = facts.null == Nullable::Never;
                let mut others = total;
                facts.fields.values().for_each(|field| total.add(field, present));
                facts
                    .possible
                    .iter()
                    .flat_map(Fields::values)
                    .for_each(|field| others.add(field, false));
                (total.size, total.depth) =
                    (total.size.max(others.size), total.depth.max(others.depth));
                total.marks |= others.marks;
                // A tuple's type spells out each element.
                let copies = if let Type::Tuple(items) = ty { items.len() } else { 1 };
                for element in facts.element.iter().cycle().take(copies) {
                    total.add(element, present && facts.length.min > 0);
                }
                total.known = false;
                total.failed |= facts.why == Why::Failed;
            }
            _ => {}
        }
        // Known members vouch for their own types.
        total.known &= match ty {
            Type::Tuple(_) | Type::Object(_) if total.size > 1 => true,
            _ => total.known && ty.is_exact(),
        };
        total
    }

    fn add(&mut self, member: &Value, surely_present: bool) {
        let marks = member.deep_marks();
        self.marks |= if surely_present { marks } else { marks.possible() };
        self.known &= member.is_known();
        self.failed |= member.is_failed();
        self.size = self.size.saturating_add(member.size());
        self.depth = self.depth.max(member.depth() + 1);
    }
}
