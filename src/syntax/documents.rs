use std::path::Path;

use elsa::sync::FrozenMap;

use super::{Block, Body, Expr, Problem, SyntaxError, Text, json, parse};
use crate::source::{FileId, ReadError, SourceFile, Sources};

/// A parsed file, with whatever could be read around its errors.
#[derive(Debug)]
pub struct Document {
    pub file: FileId,
    pub body: Body,
    pub errors: Vec<SyntaxError>,
    /// Whether an error may hide a block of which not even the name is known.
    pub lost_blocks: bool,
}

/// The syntax trees of one run. Each file is parsed once, however many modules use it.
#[derive(Default)]
pub struct Documents {
    pub sources: Sources,
    bodies: FrozenMap<FileId, Box<Document>>,
    templates: FrozenMap<FileId, Box<Result<Expr, SyntaxError>>>,
    blocks: boxcar::Vec<Block>,
    expressions: boxcar::Vec<Expr>,
}

impl Documents {
    /// Parses a configuration, variable or terragrunt file, as its name demands.
    pub fn parse(&self, file: &SourceFile) -> &Document {
        self.bodies.get(&file.id).unwrap_or_else(|| {
            let document = match file.name().strip_suffix(".json") {
                Some(stem) if stem.ends_with(".tfvars") => json::parse_variables(file),
                Some(_) => json::parse_configuration(file),
                None => parse::parse_body(Text::file(file)),
            };
            self.bodies.insert(file.id, Box::new(document))
        })
    }

    /// Stands in for a file that could not be read.
    pub fn unreadable(&self, path: &Path, error: &ReadError) -> &Document {
        let file = self.sources.add(path, Vec::new());
        let errors = vec![SyntaxError {
            span: file.span(0..0),
            problem: Problem::Unreadable(error.to_string()),
        }];
        self.bodies.insert(
            file.id,
            Box::new(Document { file: file.id, body: Body::default(), errors, lost_blocks: true }),
        )
    }

    pub fn template(&self, file: &SourceFile) -> &Result<Expr, SyntaxError> {
        self.templates.get(&file.id).unwrap_or_else(|| {
            self.templates.insert(file.id, Box::new(parse::parse_template(Text::file(file))))
        })
    }

    /// Keeps a block that no file holds as such for as long as the others.
    pub fn keep_block(&self, block: Block) -> &Block {
        &self.blocks[self.blocks.push(block)]
    }

    pub fn keep_expression(&self, expr: Expr) -> &Expr {
        &self.expressions[self.expressions.push(expr)]
    }
}
