//! Lowers strings and templates. Their text comes from the original, not from hcl-edit.

use std::borrow::Cow;
use std::ops::Range;

use hcl_edit::template::{Directive, Element, Strip, Template};

use super::lower::{Lowered, Lowering};
use super::{Expr, ExprKind, Part};
use crate::source::Name;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Quoted,
    /// A heredoc or a template file.
    Lines,
    /// A `<<-` heredoc.
    Indented,
}

/// A template as a flat run, which is how strip markers and indentation see it.
enum Piece {
    Text(Range<usize>),
    Marker(Strip),
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
pub(super) fn read_escape(text: &str) -> Option<(char, usize)> {
    let unicode = |digits: usize| {
        let hex =
            text.get(2..2 + digits).filter(|it| it.bytes().all(|it| it.is_ascii_hexdigit()))?;
        Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, 2 + digits))
    };
    match text.as_bytes().get(1)? {
        b'n' => Some(('\n', 2)),
        b'r' => Some(('\r', 2)),
        b't' => Some(('\t', 2)),
        b'"' => Some(('"', 2)),
        b'\\' => Some(('\\', 2)),
        b'u' => unicode(4),
        b'U' => unicode(8),
        _ => None,
    }
}

pub(super) fn unescape(text: &str, has_backslash_escapes: bool) -> Cow<'_, str> {
    if memchr::memchr2(b'\\', b'{', text.as_bytes()).is_none() {
        return Cow::Borrowed(text);
    }
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(next) = rest.chars().next() {
        let (character, length) = match next {
            '\\' if has_backslash_escapes => read_escape(rest).unwrap_or((next, 1)),
            _ if rest.starts_with("$${") || rest.starts_with("%%{") => (next, 2),
            _ => (next, next.len_utf8()),
        };
        plain.push(character);
        rest = &rest[length..];
    }
    Cow::Owned(plain)
}

impl Lowering<'_> {
    /// The style of the string at `range`, and the range between its delimiters.
    fn delimited(&self, range: Range<usize>) -> (Style, Range<usize>) {
        let written = self.slice(range.clone());
        let (Some(first), Some(last), true) =
            (written.find('\n'), written.rfind('\n'), written.starts_with('<'))
        else {
            return (Style::Quoted, range.start + 1..range.end.saturating_sub(1));
        };
        let style = if written.starts_with("<<-") { Style::Indented } else { Style::Lines };
        (style, range.start + first + 1..range.start + last + 1)
    }

    pub fn plain_string(&self, range: Range<usize>) -> ExprKind {
        let (style, inside) = self.delimited(range);
        ExprKind::String(match style {
            Style::Indented => self.texts(&[Piece::Text(inside)], style).pop().unwrap_or_default(),
            _ => unescape(self.slice(inside), style == Style::Quoted).into(),
        })
    }

    pub fn string_template(&self, template: &Template, range: Range<usize>) -> Lowered<ExprKind> {
        let (style, inside) = self.delimited(range);
        self.template(template, style, &inside)
    }

    pub fn template_file(&self, template: &Template) -> Lowered<Expr> {
        let whole = 0..self.text.content.len();
        Ok(Expr {
            kind: self.template(template, Style::Lines, &whole)?,
            span: self.text.span(whole),
        })
    }

    fn template(
        &self,
        template: &Template,
        style: Style,
        inside: &Range<usize>,
    ) -> Lowered<ExprKind> {
        let mut pieces = Vec::new();
        self.flatten(template, inside, &mut pieces);
        let parts = self.parts(template, inside, &mut self.texts(&pieces, style).into_iter())?;
        Ok(match &*parts {
            [] => ExprKind::String(Name::default()),
            [Part::Text(text, _)] => ExprKind::String(text.clone()),
            _ => ExprKind::Template(parts),
        })
    }

    /// The part of a literal that is not a heredoc's first or last line.
    fn clip(&self, literal: &Element, inside: &Range<usize>) -> Option<Range<usize>> {
        let range = self.range(literal);
        Some(range.start.max(inside.start)..range.end.min(inside.end)).filter(|it| !it.is_empty())
    }

    fn flatten(&self, template: &Template, inside: &Range<usize>, pieces: &mut Vec<Piece>) {
        for element in template {
            let mut section = |strip, template| {
                pieces.push(Piece::Marker(strip));
                self.flatten(template, inside, pieces);
            };
            let piece = match element {
                Element::Literal(_) => self.clip(element, inside).map(Piece::Text),
                Element::Interpolation(it) => Some(Piece::Marker(it.strip)),
                Element::Directive(directive) => Some(Piece::Marker(match &**directive {
                    Directive::If(it) => {
                        section(it.if_expr.strip, &it.if_expr.template);
                        if let Some(otherwise) = &it.else_expr {
                            section(otherwise.strip, &otherwise.template);
                        }
                        it.endif_expr.strip
                    }
                    Directive::For(it) => {
                        section(it.for_expr.strip, &it.for_expr.template);
                        it.endfor_expr.strip
                    }
                })),
            };
            pieces.extend(piece);
        }
    }

    /// The final text of each text piece.
    fn texts(&self, pieces: &[Piece], style: Style) -> Vec<Name> {
        let decoded: Vec<_> = (pieces.iter())
            .map(|piece| match piece {
                Piece::Text(range) => {
                    Some(unescape(self.slice(range.clone()), style == Style::Quoted))
                }
                Piece::Marker(_) => None,
            })
            .collect();
        // A strip marker reaches no further than the adjoining line.
        let mut lines: Vec<Option<Vec<&str>>> = (decoded.iter().map(Option::as_deref))
            .map(|text| {
                Some(if style == Style::Quoted {
                    vec![text?]
                } else {
                    text?.split_inclusive('\n').collect()
                })
            })
            .collect();
        for (at, piece) in pieces.iter().enumerate() {
            let Piece::Marker(strip) = piece else { continue };
            let before = at.checked_sub(1).and_then(|at| lines[at].as_mut()?.last_mut());
            if let Some(line) = before.filter(|_| strip.strip_start()) {
                *line = line.trim_end();
            }
            let after = lines.get_mut(at + 1).and_then(|it| it.as_mut()?.first_mut());
            if let Some(line) = after.filter(|_| strip.strip_end()) {
                *line = line.trim_start();
            }
        }
        if style == Style::Indented {
            dedent(&mut lines);
        }
        lines.into_iter().flatten().map(|lines| lines.into_iter().collect()).collect()
    }

    fn parts(
        &self,
        template: &Template,
        inside: &Range<usize>,
        texts: &mut impl Iterator<Item = Name>,
    ) -> Lowered<Box<[Part]>> {
        let mut parts = Vec::new();
        for element in template {
            parts.push(match element {
                Element::Literal(_) => match self.clip(element, inside) {
                    Some(range) => {
                        Part::Text(texts.next().unwrap_or_default(), self.text.span(range))
                    }
                    None => continue,
                },
                Element::Interpolation(it) => Part::Interpolation(self.expression(&it.expr)?),
                Element::Directive(directive) => match &**directive {
                    Directive::If(it) => Part::If {
                        condition: self.expression(&it.if_expr.cond_expr)?,
                        then: self.parts(&it.if_expr.template, inside, texts)?,
                        otherwise: match &it.else_expr {
                            Some(otherwise) => self.parts(&otherwise.template, inside, texts)?,
                            None => Box::default(),
                        },
                    },
                    Directive::For(it) => {
                        let it = &it.for_expr;
                        let head = self.loop_head(
                            it.key_var.as_ref(),
                            &it.value_var,
                            &it.collection_expr,
                        )?;
                        Part::For {
                            head: Box::new(head),
                            body: self.parts(&it.template, inside, texts)?,
                        }
                    }
                },
            });
        }
        Ok(parts.into())
    }
}

/// Removes the indentation that all lines share. `None` stands for an interpolation or directive.
fn dedent(pieces: &mut [Option<Vec<&str>>]) {
    let (mut indented, mut least, mut starts_line) = (Vec::new(), usize::MAX, true);
    for piece in pieces {
        let Some(lines) = piece else {
            least = if starts_line { 0 } else { least };
            starts_line = false;
            continue;
        };
        for line in lines {
            let ends_line = line.ends_with('\n');
            if starts_line && !(ends_line && line.trim_start().is_empty()) {
                least = least.min(line.chars().take_while(|it| it.is_whitespace()).count());
                indented.push(line);
            }
            starts_line = ends_line;
        }
    }
    for line in indented {
        *line = &line[line.chars().take(least).map(char::len_utf8).sum()..];
    }
}
