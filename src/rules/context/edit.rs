//! Building blocks for fixes. They edit bytes, and copy as little of the user's text as they can.

use super::Reporter;
use crate::diag::wording::{did_you_mean, related, slip_for};
use crate::diag::{Edit, Fix, Remedy};
use crate::model::Scope;
use crate::source::{SourceFile, Span};
use crate::syntax::{Attribute, BinaryOp, Block, Expr, ExprKind, layout};
use crate::value::is_identifier;

pub const INDENT: &str = "  ";

/// Whether `expr` stays one operand beside any operator, and before a `.` or `[`.
pub fn is_tight(expr: &Expr) -> bool {
    !matches!(
        expr.kind,
        ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Conditional(_)
            | ExprKind::Splat { .. }
            | ExprKind::Number(_)
    )
}

/// Replaces `expr` with a comparison, in parentheses if what is around it binds as tightly.
pub fn replace_with_test(scope: &Scope, expr: &Expr, test: &str) -> Edit {
    let binds = scope.parent_of(expr).is_some_and(|parent| match parent.kind {
        ExprKind::Binary(op, _) => !matches!(op, BinaryOp::And | BinaryOp::Or),
        ExprKind::Unary(..) => true,
        _ => parent.base().is_some_and(|it| it.is(expr)),
    });
    Edit::replace(expr.span, if binds { format!("({test})") } else { test.to_owned() })
}

/// Turns the comparison of `collection` with an empty one into a test of its length.
pub fn test_length(comparison: &Expr, collection: &Expr) -> Option<Fix> {
    let ExprKind::Binary(op, _) = comparison.kind else { return None };
    let operator = if op == BinaryOp::Equal { "==" } else { ">" };
    let (whole, kept) = (comparison.span, collection.span);
    let before = Edit::replace(whole.with_range(whole.start()..kept.start()), "length(");
    let after = Edit::replace(whole.with_range(kept.end()..whole.end()), format!(") {operator} 0"));
    Some(Fix::risky("test the length", [before, after]))
}

impl<'a> Reporter<'_, 'a> {
    /// The text at `span` for a fix to copy, unless it holds a secret.
    pub fn copy(&self, span: Span) -> Option<&'a str> {
        let text = self.file(span).text.get(span.range())?;
        (!self.program.redactions.hide(span)).then_some(text)
    }

    /// The blanks that start the line of `span`.
    pub fn indentation(&self, span: Span) -> &'a str {
        let file = self.file(span);
        file.indentation(file.line_of(span.start()))
    }

    /// The span of `expr` with the parentheses around it, other than those of a call.
    pub fn with_parentheses(&self, expr: &Expr) -> Span {
        let text = &self.file(expr.span).text;
        let widen = |span: &Span| {
            let before = text[..span.start()].trim_end().strip_suffix('(')?;
            let after = text[span.end()..].trim_start().strip_prefix(')')?;
            let is_call = before.ends_with(|it: char| it.is_alphanumeric() || it == '_');
            (!is_call).then(|| span.with_range(before.len()..text.len() - after.len()))
        };
        std::iter::successors(Some(expr.span), widen).last().unwrap_or(expr.span)
    }

    /// The whole of the argument, item or block that starts with `first`.
    pub fn item(&self, first: Span) -> Span {
        first.with_range(first.start()..layout::item_end(&self.file(first).text, first.start()))
    }

    /// `span` with the rest of its last line, which may hold a comment on it.
    pub fn to_line_end(&self, span: Span) -> Span {
        let rest = self.file(span).text[span.end()..].lines().next().unwrap_or_default();
        span.with_range(span.start()..span.end() + if rest.contains("/*") { 0 } else { rest.len() })
    }

    /// Puts text on both sides of `span`. Nothing can follow a heredoc on its line.
    pub fn wrap(&self, span: Span, before: &str, after: &str) -> Option<[Edit; 2]> {
        let text = self.file(span).text.get(span.range())?;
        let ends_in_heredoc = text.contains("<<") && text.ends_with(char::is_alphanumeric);
        (!ends_in_heredoc).then(|| [Edit::before(span, before), Edit::after(span, after)])
    }

    /// Makes `expr` the argument of a call of `function`.
    pub fn pass_to(&self, function: &str, expr: &Expr) -> Option<Fix> {
        let edits = self.wrap(expr.span, &format!("{function}("), ")")?;
        Some(Fix::risky(format!("wrap it in `{function}`"), edits))
    }

    /// Where the `${` or `%{` starts that `span` lies in.
    pub fn opener(&self, span: Span) -> Option<usize> {
        let file = self.file(span);
        let line = file.line_range(file.line_of(span.start()))?;
        let head = file.text.get(line.start..file.floor(line.end.min(span.start() + 2)))?;
        Some(line.start + head.rfind("${").max(head.rfind("%{"))?)
    }

    /// Doubles the sign of that opener, so that it stays text.
    pub fn escape(&self, span: Span) -> Option<Fix> {
        let (file, start) = (self.file(span), self.opener(span)?);
        let sign = &file.text[start..=start];
        let title = format!("write `{sign}{sign}{{`");
        let edit = Edit::before(file.span(start..start), sign);
        (!file.text[..start].ends_with(sign)).then(|| Fix::risky(title, [edit]))
    }

    /// Turns the odd blank at `span` into a space, and all others of its file, as the first hides
    /// those that follow.
    pub fn plain_blanks(&self, span: Span) -> Fix {
        let file = self.file(span);
        let others =
            layout::odd_blanks(&file.text).map(|it| file.span(it)).filter(|it| *it != span);
        Fix::risky("use ordinary spaces", others.chain([span]).map(|it| Edit::replace(it, " ")))
    }

    /// Replaces the last `old` within `span`.
    pub fn rename(&self, span: Span, old: &str, new: &str) -> Option<Fix> {
        let start = span.start() + self.copy(span)?.rfind(old)?;
        let edit = Edit::replace(span.with_range(start..start + old.len()), new);
        Some(Fix::risky(format!("change `{old}` to `{new}`"), [edit]))
    }

    /// Suggests one of `known` for the `name` within `span`. Only a near miss gets a fix.
    pub fn respelling<'k>(
        &self,
        span: Span,
        name: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Option<Remedy> {
        let known: Vec<_> = known.into_iter().collect();
        let meant = related(name, known.iter().copied())?;
        let is_near = slip_for(name, known) == Some(meant) && is_identifier(meant);
        Some(Remedy::new(did_you_mean(meant), self.rename(span, name, meant).filter(|_| is_near)))
    }

    /// Adds `argument` to `block`, on the line after `previous` or else on the first.
    pub fn add_argument(
        &self,
        block: &Block,
        previous: Option<&Attribute>,
        argument: &str,
    ) -> Option<Vec<Edit>> {
        let (file, span) = (self.file(block.span), block.span);
        let brace = block.header().end() + file.text[block.header().end()..].find('{')?;
        let inside = file.text.get(brace + 1..span.end() - 1)?;
        let outer = self.indentation(span);
        if !inside.contains('\n') {
            let start = brace + 1 + inside.len() - inside.trim_start().len();
            let end = (brace + 1 + inside.trim_end().len()).max(start);
            let own = if start == end { String::new() } else { format!("\n{outer}{INDENT}") };
            let (open, close) =
                (span.with_range(brace + 1..start), span.with_range(end..span.end() - 1));
            let new = format!("\n{outer}{INDENT}{argument}");
            let (first, last) =
                if previous.is_some() { (own, new) } else { (new + &own, String::new()) };
            return Some(vec![
                Edit::replace(open, first),
                Edit::replace(close, format!("{last}\n{outer}")),
            ]);
        }
        let previous = previous.filter(|it| span.contains(it.key.span));
        let line = file.line_of(previous.map_or(brace, |it| self.item(it.key.span).end()));
        let at = file.line_range(line + 1).filter(|it| it.start < span.end())?.start;
        let sibling =
            previous.or(block.body.attributes.iter().find(|it| span.contains(it.key.span)));
        let indent =
            sibling.map_or(format!("{outer}{INDENT}"), |it| self.indentation(it.key.span).into());
        Some(vec![Edit::replace(span.with_range(at..at), format!("{indent}{argument}\n"))])
    }

    /// Removes a comment, and its line if it has that to itself.
    pub fn comment_removal(&self, comment: Span) -> Edit {
        let (file, written) = (self.file(comment), self.written(comment));
        if written.starts_line() && written.ends_line() {
            return Edit::delete(
                file.span(file.lines(written.first_line()..written.last_line() + 1)),
            );
        }
        let start = file.text[..comment.start()].trim_end_matches([' ', '\t']).len();
        Edit::delete(file.span(start..comment.end()))
    }

    /// Removes an argument, item or block, with its comma, its lines and the comments that are its own.
    pub fn removal(&self, item: Span) -> Edit {
        let (file, blanks) = (self.file(item), [' ', '\t']);
        let rest = file.text[item.end()..].trim_start_matches(blanks);
        let after_comma = rest.strip_prefix(',').map(|it| it.trim_start_matches(blanks));
        let before = file.text[file.content_start()..item.start()].trim_end_matches(blanks);
        let next = after_comma.unwrap_or(rest);
        let ends_line =
            next.is_empty() || next.starts_with(['\r', '\n', '#']) || next.starts_with("//");
        if ends_line && (before.is_empty() || before.ends_with('\n')) {
            return Edit::delete(own_lines(
                file,
                file.line_of(item.start()),
                file.line_of(item.end()),
            ));
        }
        let start = file.content_start() + before.len();
        Edit::delete(item.with_range(match after_comma {
            Some(next) if !ends_line => item.start()..file.text.len() - next.len(),
            Some(_) => start..file.text.len() - rest.len() + 1,
            None => start - usize::from(before.ends_with(','))..item.end(),
        }))
    }
}

/// The lines from `first` to `last`, a comment above that describes nothing else, and a blank line
/// that would be one too many.
fn own_lines(file: &SourceFile, mut first: usize, mut last: usize) -> Span {
    let text = |line: usize| file.line_text(line).trim();
    let is_comment = |line: usize| text(line).starts_with('#') || text(line).starts_with("//");
    let is_banner =
        |line: usize| ["###", "---", "===", "***"].iter().any(|it| text(line).contains(it));
    let opens = |line: usize| text(line).ends_with(['{', '[']) && !is_comment(line);
    let is_end = |line: usize| file.line_range(line).is_none_or(|it| it.start == file.text.len());
    let closes = |line: usize| is_end(line) || text(line).starts_with(['}', ']']);

    let top = (0..first).rev().take_while(|&line| is_comment(line)).last();
    let stands_alone = text(last + 1).is_empty() || closes(last + 1) || is_comment(last + 1);
    // A comment at the very start of a file is about the file.
    if let Some(top) = top.filter(|&top| top > 0 && stands_alone && !(top..first).any(is_banner)) {
        first = top;
    }
    let follows_blank = first > 0 && text(first - 1).is_empty();
    if closes(last + 1) {
        first -= usize::from(follows_blank);
    } else if text(last + 1).is_empty() && (first == 0 || follows_blank || opens(first - 1)) {
        last += 1;
    }
    file.span(file.lines(first..last + 1))
}
