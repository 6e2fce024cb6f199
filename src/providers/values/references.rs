//! The wrong attribute of the right resource, and the right attribute of the wrong one.

use serde::{Deserialize, Serialize};

use super::Constrained;
use crate::providers::{BlockSchema, TypeKind};
use crate::source::{Name, Span};
use crate::value::{Form, Reading};

/// What an argument takes of a resource.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Wanted {
    Arn,
    Name,
    Id,
    /// A name or an ID.
    NoArn,
    /// Of this type, the name.
    NameOf(Name),
    /// Of this type, this attribute and nothing that identifies it.
    Attribute(Name, Name),
}

#[derive(Clone, Debug)]
pub enum Misreading {
    /// The argument takes this form.
    Form(Form),
    /// It takes this attribute.
    Attribute(Name),
    /// It refers to a resource of this type.
    Kind(Name),
}

impl BlockSchema {
    /// An attribute of this type.
    pub fn reading(&self, attribute: &str, declared: Span) -> Reading {
        let constraints = self.constraints();
        let form = match attribute {
            "arn" => Some(Form::Arn),
            "id" => constraints.and_then(Constrained::form_of_id),
            // A data source takes any form there, and gives it back.
            "key_id" if self.kind() == TypeKind::Resource => Some(Form::Id),
            "name" => Some(Form::Name),
            _ => (constraints.and_then(Constrained::unique_name) == Some(attribute))
                .then_some(Form::Name),
        };
        let is_referred_to = constraints.is_some_and(|it| it.own.is_referred_to);
        Reading {
            type_name: self.type_name().into(),
            attribute: attribute.into(),
            form,
            is_referred_to,
            declared,
        }
    }
}

impl Constrained<'_> {
    fn form_of_id(self) -> Option<Form> {
        let (releases, form) = self.own.id?;
        releases.covers(self.provision.values.picked).then_some(form)
    }

    /// What is wrong with giving this argument the attribute.
    pub fn misreading(self, reading: &Reading) -> Option<Misreading> {
        let identifies =
            reading.form.is_some() || matches!(&*reading.attribute, "id" | "self_link");
        let source = reading.type_name.replace("aws_alb", "aws_lb");
        let referred = self.own.refers_to.as_ref();
        let is_referred =
            referred.is_some_and(|(kind, noun)| source == *kind || source.ends_with(&**noun));
        if let Some((kind, _)) = referred
            && identifies
            && !is_referred
            && reading.is_referred_to
            && is_mistaken_for(&source, kind, reading.form)
        {
            return Some(Misreading::Kind(kind.clone()));
        }
        let wanted = match self.own.wants.as_ref()? {
            Wanted::Attribute(kind, attribute) => {
                let is_other = identifies && source == *kind && reading.attribute != *attribute;
                let is_synonym = attribute == "url" && reading.attribute == "id";
                return (is_other && !is_synonym).then(|| Misreading::Attribute(attribute.clone()));
            }
            Wanted::NameOf(kind) => {
                return (source == *kind && reading.form? != Form::Name)
                    .then_some(Misreading::Form(Form::Name));
            }
            Wanted::Arn => Form::Arn,
            Wanted::NoArn if reading.form != Some(Form::Arn) => return None,
            Wanted::Name | Wanted::NoArn => Form::Name,
            Wanted::Id => Form::Id,
        };
        // One thing is often named for the ID of another.
        let may_name = (wanted, reading.form?) == (Form::Name, Form::Id) && !is_referred;
        (reading.form? != wanted && !may_name).then_some(Misreading::Form(wanted))
    }
}

/// Two things may well share a name, so only within one service does that show a mistake.
fn is_mistaken_for(source: &str, kind: &str, form: Option<Form>) -> bool {
    let words = |name| str::split(name, '_');
    let shared = words(source).zip(words(kind)).take_while(|(a, b)| a == b).count();
    shared > usize::from(form == Some(Form::Name) && !kind.starts_with("azurerm"))
}
