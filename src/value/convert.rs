//! Conversion of a value to a constraint, as Terraform does it.

use super::mismatch::{common_type, require_length};
use super::{
    Bounds, Constraint, Facts, Field, Fields, Mismatch, Nullable, Number, Order, Reason, Shape,
    Step, Type, Unified, Value,
};
use crate::source::Span;

type Converted = Result<Value, Mismatch>;

impl Value {
    pub fn convert(&self, to: &Constraint) -> Converted {
        let converted = match (self.shape(), to, self.ty()) {
            (_, Constraint::Any, _)
            | (_, Constraint::String, Type::String)
            | (_, Constraint::Number, Type::Number)
            | (_, Constraint::Bool, Type::Bool) => return Ok(self.clone()),
            _ if self.is_failed() => Ok(Self::failed(to.ty(&Type::Top))),
            (Shape::Null, _, ty) => to.admit(ty).map(|()| Self::null(to.result_type(ty))),
            (Shape::Unknown(facts), ..) => self.convert_unknown(facts, to),
            (Shape::Seq(items), ..) => self.convert_items(items, to),
            (Shape::Map(fields), ..) => self.convert_fields(fields, to),
            _ => self.convert_primitive(to),
        };
        let converted = converted.map_err(|mismatch| mismatch.of(self))?.tagged_like(self);
        // A set stays the set that it was.
        Ok(if self.order().set().is_some() && self.ty().is_set() {
            converted.ordered(self.order())
        } else {
            converted
        })
    }

    /// Converts to the outcome of a unification that happens at `at`.
    pub fn convert_to_common(&self, common: &Unified, at: impl Into<Option<Span>>) -> Converted {
        match common {
            Unified::Exact(ty) if ty == self.ty() => Ok(self.clone()),
            Unified::Exact(ty) => self.convert(&Constraint::of(ty, at.into())),
            Unified::Roughly(ty) => Ok(self.blurred(ty)),
            Unified::Never => Err(Mismatch::new(Reason::MixedElements)),
        }
    }

    fn convert_primitive(&self, to: &Constraint) -> Converted {
        let wrong_text = |wanted| Mismatch::new(Reason::WrongText { wanted });
        match (self.shape(), to) {
            (Shape::Bool(flag), Constraint::String) => Ok(Self::string(flag.to_string())),
            (Shape::Number(number), Constraint::String) => Ok(Self::string(number.to_string())),
            (Shape::String(text), Constraint::Number) => match Number::parse(text) {
                Ok(number) => Ok(number.map_or_else(|| Self::some(Type::Number), Self::number)),
                Err(()) => Err(wrong_text(Type::Number)),
            },
            (Shape::String(text), Constraint::Bool) => match text.as_str() {
                "true" | "1" => Ok(Self::bool(true)),
                "false" | "0" => Ok(Self::bool(false)),
                _ => Err(wrong_text(Type::Bool)),
            },
            _ => Err(Mismatch::wrong_type(to, self.ty())),
        }
    }

    fn convert_items(&self, items: &[Self], to: &Constraint) -> Converted {
        let convert_item = |(at, (item, to)): (usize, (&Self, &Constraint))| {
            item.convert(to).map_err(|it| it.within(Step::Index(at)))
        };
        match to {
            Constraint::Tuple(to) if matches!(self.ty(), Type::Tuple(_) | Type::Sequence) => {
                require_length(to, items.len())?;
                let items = items.iter().zip(to).enumerate().map(convert_item);
                Ok(Self::tuple(items.collect::<Result<Vec<_>, _>>()?))
            }
            Constraint::List(element) | Constraint::Set(element, _) => {
                let pairs = items.iter().zip(std::iter::repeat(&**element));
                let items = pairs.enumerate().map(convert_item).collect::<Result<_, _>>()?;
                let (ty, items) = self.share_type(items, to)?;
                Ok(match to {
                    Constraint::Set(_, at) => Self::set(ty, items, *at),
                    _ => Self::list(ty, items),
                })
            }
            _ => Err(Mismatch::wrong_type(to, self.ty())),
        }
    }

    fn convert_fields(&self, fields: &Fields<Self>, to: &Constraint) -> Converted {
        match to {
            Constraint::Map(element) => {
                let members = fields.iter().map(|(name, member)| {
                    member.convert(element).map_err(|it| it.within(Step::Key(name.clone())))
                });
                let (ty, members) = self.share_type(members.collect::<Result<_, _>>()?, to)?;
                Ok(Self::map(ty, fields.with_values(members)))
            }
            Constraint::Object(wanted) => {
                to.require_attributes(|name| fields.get(name).is_some())?;
                let members = wanted.iter().map(|(name, field)| match fields.get(name) {
                    Some(member) => {
                        member.convert_field(field).map_err(|it| it.within(Step::Key(name.clone())))
                    }
                    None => Ok(field.omitted()),
                });
                Ok(Self::object(wanted.with_values(members.collect::<Result<Vec<_>, _>>()?)))
            }
            _ => Err(Mismatch::wrong_type(to, self.ty())),
        }
    }

    fn convert_field(&self, field: &Field) -> Converted {
        let Some(default) = &field.default else { return self.convert(&field.constraint) };
        Ok(if self.is_null() {
            default.clone()
        } else {
            self.convert(&field.constraint)?.or_default(default)
        })
    }

    /// This value, with `default` in place of null.
    pub fn or_default(self, default: &Self) -> Self {
        match self.nullable() {
            Nullable::Never => self,
            _ if self.is_null() => default.clone().marked(self.marks()),
            _ => self
                .clone()
                .not_null()
                .join(default)
                .awaiting(self.awaits_apply())
                .marked(self.marks()),
        }
    }

    /// Brings the converted members of this collection to one element type.
    fn share_type(
        &self,
        members: Vec<Self>,
        to: &Constraint,
    ) -> Result<(Type, Vec<Self>), Mismatch> {
        let Some(first) = members.first() else {
            to.admit(self.ty())?;
            let ty = to.result_type(self.ty());
            return Ok((ty.element().cloned().unwrap_or(Type::Top), members));
        };
        let is_uniform = members.iter().all(|member| member.ty() == first.ty());
        if is_uniform
            && (members.len() == 1 || self.ty().element().is_some() || first.ty().is_exact())
        {
            return Ok((first.ty().clone(), members));
        }
        let types: Vec<_> = members.iter().map(Self::ty).collect();
        let is_list = !matches!(to, Constraint::Map(_));
        let common = common_type(&types, is_list)?;
        let at = self.origin().map(|origin| origin.span);
        let members = members.iter().map(|member| member.convert_to_common(&common, at));
        let members = members.collect::<Result<Vec<_>, _>>()?;
        match common {
            Unified::Exact(ty) if ty.has_dynamic() => {
                // Members keep their own types where the common one is open, and must then agree.
                let mut typed = members.iter().map(Self::ty).filter(|ty| ty.kind().is_some());
                let ty = typed.next().cloned().unwrap_or(ty);
                if typed.any(|other| *other != ty) {
                    if members.iter().all(|member| member.is_known() && member.ty().is_exact()) {
                        return Err(Mismatch::new(Reason::MixedElements));
                    }
                    return Ok((
                        Type::Top,
                        members.iter().map(|it| it.blurred(&Type::Top)).collect(),
                    ));
                }
                let retype = |it: &Self| {
                    if it.is_null() { Self::null(ty.clone()).tagged_like(it) } else { it.clone() }
                };
                let members = members.iter().map(retype).collect();
                Ok((ty, members))
            }
            Unified::Exact(ty) | Unified::Roughly(ty) => Ok((ty, members)),
            Unified::Never => Err(Mismatch::new(Reason::MixedElements)),
        }
    }

    fn convert_unknown(&self, facts: &Facts, to: &Constraint) -> Converted {
        to.admit(self.ty())?;
        let ty = to.result_type(self.ty());
        let mut kept =
            Facts { why: facts.why, null: facts.null, length: self.length(), ..Facts::default() };
        if to.is_primitive() || self.ty().is_primitive() {
            kept.length = Bounds::ANY;
        }
        let surely_present = self.is_never_null();
        let doubted = |mismatch: Mismatch, sure: bool| Mismatch {
            certain: mismatch.certain && sure,
            ..mismatch
        };
        let mut order = Order::Untracked;
        match to {
            Constraint::Number | Constraint::Bool if rules_out(&facts.prefix, to) => {
                return Err(Mismatch::new(Reason::WrongText { wanted: ty }));
            }
            Constraint::String => {
                (kept.prefix, kept.path) = (facts.prefix.clone(), facts.path.clone());
                kept.sketch.clone_from(&facts.sketch);
            }
            Constraint::Object(wanted) => {
                let fields = wanted.iter().map(|(name, field)| match self.field(name) {
                    Some(member) => member
                        .convert_field(field)
                        .map_err(|it| doubted(it, surely_present).within(Step::Key(name.clone()))),
                    None if matches!(self.ty(), Type::Object(_)) => Ok(field.omitted()),
                    None => Ok(field.open_value(Order::Untracked)),
                });
                kept.fields = wanted.with_values(fields.collect::<Result<Vec<_>, _>>()?);
            }
            Constraint::List(element) | Constraint::Set(element, _) | Constraint::Map(element) => {
                let sure = surely_present && kept.length.min > 0;
                let converted = self.element().map(|it| it.convert(element)).transpose();
                let converted =
                    converted.map_err(|it| doubted(it, sure).within(Step::AnyElement))?;
                // Members of a tuple or object may yet be widened to a common type.
                let is_settled = self.ty().element().is_some();
                kept.element = converted.map(|it| {
                    if is_settled || it.ty().is_exact() {
                        it
                    } else {
                        it.blurred(&it.ty().roughly())
                    }
                });
                if let Constraint::Set(_, at) = to {
                    kept.length = kept.length.deduplicated();
                    order = Order::of_set(*at);
                }
            }
            _ => {}
        }
        let converted = Self::unknown(ty, kept).ordered(order);
        let cause = converted.ty().is_set().then(|| self.partly_awaits_apply()).flatten();
        let dropped = self.deep_marks().possible() - converted.deep_marks();
        Ok(converted.awaiting(cause).marked(dropped))
    }
}

/// Whether no string that starts with `prefix` spells a value of the primitive `to`.
fn rules_out(prefix: &str, to: &Constraint) -> bool {
    match to {
        Constraint::Bool => !["true", "false", "1", "0"].iter().any(|it| it.starts_with(prefix)),
        _ => prefix.contains(|it: char| !it.is_ascii_digit() && !"+-.eEpPIinf".contains(it)),
    }
}
