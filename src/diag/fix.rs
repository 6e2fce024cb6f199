use serde::Serialize;

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Safety {
    /// The plan stays the same for every input that worked, and no comment is lost.
    Safe,
    /// It changes behaviour on purpose, or guesses at what was meant.
    Unsafe,
}

/// New text for a range of bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

/// Edits that are made all together or not at all.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    /// What it does, as an order: "add `sensitive = true`".
    pub title: String,
    pub safety: Safety,
    /// Sorted by place within each file.
    pub edits: Vec<Edit>,
}

impl Edit {
    pub fn drop_repeats(edits: &mut Vec<Self>) {
        let mut seen = rustc_hash::FxHashSet::default();
        edits.retain(|edit| seen.insert(edit.clone()));
    }

    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }

    pub fn before(span: Span, text: impl Into<String>) -> Self {
        Self::replace(span.with_range(span.start()..span.start()), text)
    }

    pub fn after(span: Span, text: impl Into<String>) -> Self {
        Self::replace(span.with_range(span.end()..span.end()), text)
    }
}

impl Fix {
    pub fn new(
        safety: Safety,
        title: impl Into<String>,
        edits: impl IntoIterator<Item = Edit>,
    ) -> Self {
        let mut edits: Vec<_> = edits.into_iter().collect();
        edits.retain(|it| !it.text.is_empty() || !it.span.range().is_empty());
        edits.sort_by_key(|it| (it.span.start(), it.span.end()));
        Self { title: title.into(), safety, edits }
    }

    pub fn safe(title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self::new(Safety::Safe, title, edits)
    }

    /// A fix that is [`Safety::Unsafe`].
    pub fn risky(title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self::new(Safety::Unsafe, title, edits)
    }
}

/// Advice, with the fix that follows it if there is a clear one.
pub struct Remedy {
    pub help: String,
    pub fix: Option<Fix>,
}

impl Remedy {
    pub fn new(help: impl Into<String>, fix: impl Into<Option<Fix>>) -> Self {
        Self { help: help.into(), fix: fix.into() }
    }

    pub fn advice(help: impl Into<String>) -> Self {
        Self::new(help, None)
    }
}
