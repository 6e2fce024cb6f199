//! Writes sibling blocks of one shape as one `dynamic` block over a list of objects.
//!
//! A list keeps the order. As it is a tuple, Terraform converts no value on the way.

use std::fmt::Write;

use crate::diag::{Edit, Fix};
use crate::model::{BlockScope, Named};
use crate::rules::Ctx;
use crate::rules::edit::INDENT;
use crate::source::Span;
use crate::syntax::{Attribute, Block, Expr};

/// With a longer row, the list is no table that can be read at a glance.
const MAX_ROW_WIDTH: usize = 100;

/// The lines that open and close the block, its list and its content.
const FRAME_LINES: usize = 6;

pub(super) struct Rewrite<'r, 'c, 'a> {
    cx: &'r Ctx<'c, 'a>,
    rows: Vec<Row<'r>>,
    /// The arguments whose value is not the same in all blocks.
    varying: Vec<&'r str>,
    iterator: String,
}

/// One of the blocks.
struct Row<'r> {
    block: &'r Block,
    /// The block with the comments above and after it.
    extent: Span,
    /// The comments that the copied values do not hold.
    comments: Vec<Span>,
}

impl<'r, 'c, 'a> Rewrite<'r, 'c, 'a> {
    /// `None` if the blocks are all the same.
    pub fn new(cx: &'r Ctx<'c, 'a>, scope: BlockScope, blocks: &[&'r Block]) -> Option<Self> {
        let differs = |block: &Block, name| {
            block.value(name).map(Expr::form) != blocks[0].value(name).map(Expr::form)
        };
        let names = blocks[0].body.attributes.iter().map(Attribute::name);
        let varies = |name: &&'r str| blocks.iter().any(|block| differs(block, name));
        let varying: Vec<_> = names.filter(varies).collect();
        let around = if scope.block.span.contains(blocks[0].span) {
            scope.block.span
        } else {
            cx.written(blocks[0].span).whole_file().span()
        };
        let comments: Vec<_> = cx.comments_in(around).collect();
        let mut rows: Vec<_> = blocks.iter().map(|block| Row::new(cx, block, &comments)).collect();
        // A comment above only the first block is about them all, and stays where it is.
        if rows[1..].iter().all(|it| it.extent.start() == it.block.span.start()) {
            let extent = blocks[0].span.to(rows[0].extent);
            rows[0].comments.retain(|it| extent.contains(*it));
            rows[0].extent = extent;
        }
        (!varying.is_empty()).then(|| Self {
            cx,
            rows,
            varying,
            iterator: iterator(cx, scope, blocks[0]),
        })
    }

    /// Whether it has one short line for each block, and parts no comment from its argument.
    pub fn is_plain(&self) -> bool {
        let indent = self.cx.indentation(self.rows[0].extent);
        self.rows.iter().all(|row| {
            let is_on_argument = |comment: &Span| {
                row.block.span.contains(*comment)
                    && self.cx.written(row.block.header().to(*comment)).line_breaks() > 0
            };
            indent.len() + 2 * INDENT.len() + self.one_line(row).len() <= MAX_ROW_WIDTH
                && !row.comments.iter().any(is_on_argument)
        })
    }

    /// Comments do not count, as both forms have them.
    pub fn is_shorter(&self) -> bool {
        let lines: usize =
            self.rows.iter().map(|row| self.cx.written(row.block.span).line_breaks() + 1).sum();
        self.rows.len() + self.rows[0].block.body.attributes.len() + FRAME_LINES < lines
    }

    /// The new block, with `indent` before each line but the first.
    pub fn text(&self, indent: &str) -> String {
        let (first, iterator) = (self.rows[0].block, &self.iterator);

        let mut lines = vec![(1, "for_each = [".to_owned())];
        self.rows.iter().for_each(|row| self.add_row(row, &mut lines));
        lines.push((1, "]".to_owned()));
        lines.extend((iterator != first.kind()).then(|| (1, format!("iterator = {iterator}"))));
        lines.push((1, "content {".to_owned()));
        let width =
            first.body.attributes.iter().map(|it| it.name().chars().count()).max().unwrap_or(0);
        for (name, value) in first.body.attributes.iter().map(|it| (it.name(), &it.value)) {
            let is_varying = self.varying.contains(&name);
            let value = if is_varying {
                format!("{iterator}.value.{name}")
            } else {
                self.cx.quote(value.span).to_string()
            };
            lines.push((2, format!("{name:width$} = {value}")));
        }
        lines.extend([(1, "}".to_owned()), (0, "}".to_owned())]);
        lines.iter().fold(format!("dynamic \"{}\" {{", first.kind()), |mut text, (depth, line)| {
            let _ = write!(text, "\n{indent}{}{line}", INDENT.repeat(*depth));
            text
        })
    }

    pub fn fix(&self) -> Option<Fix> {
        let cx = self.cx;
        // A secret must not be copied, as fixes are printed too.
        self.rows.iter().try_for_each(|row| cx.copy(row.extent).map(drop))?;
        let mut edits = vec![Edit::replace(
            self.rows[0].extent,
            self.text(cx.indentation(self.rows[0].extent)),
        )];
        for Row { extent, .. } in &self.rows[1..] {
            let start = cx.written(*extent).before().trim_end().span().end();
            edits.push(Edit::delete(extent.with_range(start..extent.end())));
        }
        Some(Fix::safe("rewrite as one `dynamic` block", edits))
    }

    fn fields(&self, row: &Row<'r>) -> impl Iterator<Item = (String, &'r Attribute)> {
        // An object that starts with `for` would be read as a loop.
        let key = |name: &str| if name == "for" { "\"for\"".to_owned() } else { name.to_owned() };
        let block = row.block;
        self.varying.iter().filter_map(move |name| Some((key(name), block.attribute(name)?)))
    }

    fn one_line(&self, row: &Row<'r>) -> String {
        let fields = self
            .fields(row)
            .map(|(key, field)| format!("{key} = {}", self.cx.quote(field.value.span)));
        format!("{{ {} }},", fields.collect::<Vec<_>>().join(", "))
    }

    /// A comment after the block stays after its row, and the others go above it.
    fn add_row(&self, row: &Row<'r>, lines: &mut Vec<(usize, String)>) {
        let text = |comment: &Span| self.cx.quote(*comment).to_string();
        let (above, after) = row.comments.split_at(
            row.comments.partition_point(|comment| comment.start() < row.block.span.end()),
        );
        lines.extend(above.iter().map(|comment| (2, text(comment))));
        lines.push((
            2,
            [self.one_line(row)]
                .into_iter()
                .chain(after.iter().map(text))
                .collect::<Vec<_>>()
                .join(" "),
        ));
    }
}

impl<'r> Row<'r> {
    /// `comments` are sorted, and take in all that are near `block`.
    fn new(cx: &Ctx, block: &'r Block, comments: &[Span]) -> Self {
        let is_gap = |start: usize, end: usize, line_breaks: usize| {
            let gap = cx.written(block.span.with_range(start..end));
            gap.is_blank() && gap.line_breaks() <= line_breaks
        };
        let mut extent = block.span;
        let mut first = comments.partition_point(|it| it.start() < extent.start());
        while let Some(&above) = comments[..first].last()
            && cx.written(above).starts_line()
            && is_gap(above.end(), extent.start(), 1)
        {
            (extent, first) = (above.to(extent), first - 1);
        }
        let mut last = comments.partition_point(|it| it.start() < extent.end());
        while let Some(&after) = comments.get(last).filter(|it| is_gap(extent.end(), it.start(), 0))
        {
            (extent, last) = (extent.to(after), last + 1);
        }
        let is_in_value =
            |span: &Span| block.body.attributes.iter().any(|it| it.value.span.contains(*span));
        let comments =
            comments[first..last].iter().copied().filter(|it| !is_in_value(it)).collect();
        Self { block, extent, comments }
    }
}

/// The block's type, unless that name already means something here.
fn iterator(cx: &Ctx, scope: BlockScope, block: &Block) -> String {
    let outer: Vec<_> = scope.dynamics().filter_map(Block::iterator_name).collect();
    let read: Vec<_> = block.body.attributes.iter().flat_map(|it| it.value.free_names()).collect();
    let is_taken = |name: &str| {
        Named::is_reserved(name)
            || outer.contains(&name)
            || read.iter().any(|it| it.as_name() == Some(name))
            || (name.contains('_') && cx.module.has_resource_type(name))
    };
    let mut name = block.kind().to_owned();
    while is_taken(&name) {
        name += "_item";
    }
    name
}
