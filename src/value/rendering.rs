use super::{Facts, Marks, Type, Value};
use crate::limits::Limit;
use crate::source::Span;

/// A string being put together.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each holds or not whatever the others do")]
pub struct Rendering {
    /// The text up to the first piece that is not known.
    text: String,
    /// Whether `text` is an absolute path standing for one built on `path.module`.
    is_path: bool,
    pub has_gap: bool,
    is_too_long: bool,
    pub has_failed: bool,
    pub marks: Marks,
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
