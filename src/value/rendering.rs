use super::{Facts, Marks, Sketcher, Type, Value};
use crate::limits::Limit;
use crate::source::Span;

/// A string being put together.
#[derive(Default)]

pub struct Rendering {
    /// The text up to the first piece that is not known.
    text: String,
    /// Whether `text` is an absolute path standing for one built on `path.module`.
    is_path: bool,
    /// All of it, once there is such a piece.
    sketcher: Option<Sketcher>,
    is_too_long: bool,
    pub has_failed: bool,
    pub marks: Marks,
    cause: Option<Span>,
}

impl Rendering {
    pub fn push_text(&mut self, text: &str) {
        self.is_too_long |= Limit::StringBytes.admit(self.text.len() + text.len()).is_err();
        match &mut self.sketcher {
            Some(sketcher) => sketcher.push_text(text),
            None if self.is_too_long => self.push_gap(),
            None => self.text.push_str(text),
        }
    }

    pub fn push_gap(&mut self) {
        self.sketcher().push_gap(None);
    }

    fn sketcher(&mut self) -> &mut Sketcher {
        self.sketcher.get_or_insert_with(|| {
            let mut sketcher = Sketcher::default();
            sketcher.push_text(&self.text);
            sketcher
        })
    }

    pub fn push(&mut self, value: &Value) {
        self.inherit(value);
        match value.facts().map(|facts| &facts.path) {
            Some(Some(path)) if self.text.is_empty() && self.sketcher.is_none() => {
                self.is_path = true;
                self.push_text(path);
            }
            Some(_) if self.sketcher.is_some() => self.sketcher().push(value),
            Some(_) => {
                self.sketcher().push(value);
                self.is_too_long |=
                    Limit::StringBytes.admit(self.text.len() + value.prefix().len()).is_err();
                self.text.push_str(if self.is_too_long { "" } else { value.prefix() });
            }
            None => self.push_text(value.prefix()),
        }
    }

    pub fn inherit(&mut self, value: &Value) {
        self.marks |= value.marks();
        self.has_failed |= value.is_failed();
        self.cause = self.cause.or(value.awaits_apply());
    }

    /// How many bytes of it are known, unless it has grown too long to keep.
    pub fn length(&self) -> Result<usize, Limit> {
        if self.is_too_long { Err(Limit::StringBytes) } else { Ok(self.text.len()) }
    }

    pub fn finish(self) -> Value {
        let facts = match (self.is_path, self.sketcher) {
            _ if self.has_failed => return Value::failed(Type::String),
            (false, None) => return Value::string(self.text).marked(self.marks),
            (true, None) => Facts { path: Some(self.text.into()), ..Facts::never_null() },
            (true, Some(_)) => Facts::never_null(),
            // What follows could combine with a last character that is not ASCII.
            (false, Some(sketcher)) => Facts {
                sketch: sketcher.finish(),
                prefix: self.text.trim_end_matches(|it: char| !it.is_ascii()).into(),
                ..Facts::never_null()
            },
        };
        Value::unknown(Type::String, facts).awaiting(self.cause).marked(self.marks)
    }
}
