use std::path::{Path, PathBuf};

use elsa::sync::FrozenMap;

use super::skim::Outline;
use super::{Block, Body, Expr, Problem, SyntaxError, Text, json, parse};
use crate::diag::contain;
use crate::language::BlockType;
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

impl Document {
    fn lost(file: &SourceFile, problem: Problem) -> Self {
        let errors = vec![SyntaxError { span: file.span(0..0), problem }];
        Self { file: file.id, body: Body::default(), errors, lost_blocks: true }
    }
}

const HEADERS: [(&str, &str); 6] = [
    ("\0GITCRYPT\0", "encrypted with git-crypt"),
    ("$ANSIBLE_VAULT;", "encrypted with Ansible Vault"),
    ("U2FsdGVkX1", "encrypted with OpenSSL"),
    ("-----BEGIN PGP MESSAGE", "encrypted with PGP"),
    ("age-encryption.org/", "encrypted with age"),
    ("version https://git-lfs.", "stored in Git LFS"),
];

/// Whether a checkout holds only an encrypted form of the text, or a pointer to it.
pub fn is_sealed(text: &str) -> bool {
    HEADERS.iter().any(|(header, _)| text.starts_with(header))
}

/// What keeps the real text out of a checkout, if anything does.
fn seal(text: &str) -> Option<&'static str> {
    let is_sops = || text.starts_with('{') && text.contains("\"sops\":") && text.contains("\"ENC[");
    let header = HEADERS.iter().find(|it| text.starts_with(it.0));
    header.map(|it| it.1).or_else(|| is_sops().then_some("encrypted with SOPS"))
}

/// The syntax trees. Each file is parsed once, however many modules use it.
#[derive(Default)]
pub struct Documents {
    pub sources: Sources,
    bodies: FrozenMap<FileId, Box<Document>>,
    outlines: FrozenMap<FileId, Box<Outline>>,
    templates: FrozenMap<FileId, Box<Result<Expr, SyntaxError>>>,
    stand_ins: FrozenMap<(PathBuf, ReadError), Box<FileId>>,
    blocks: boxcar::Vec<Block>,
    expressions: boxcar::Vec<Expr>,
}

impl Documents {
    pub fn of(sources: Sources) -> Self {
        Self { sources, ..Self::default() }
    }

    /// Parses a configuration, variable or terragrunt file, as its name demands.
    pub fn parse(&self, file: &SourceFile) -> &Document {
        self.bodies.get(&file.id).unwrap_or_else(|| {
            let parse = || match (seal(&file.text), file.is_json()) {
                (Some(seal), _) => Document::lost(file, Problem::Sealed(seal)),
                (_, true) => json::parse(file, BlockType::of_file(file.kind)),
                (_, false) => parse::parse_body(Text::file(file)),
            };
            let document =
                contain(&file.path, parse).unwrap_or_else(|_| Document::lost(file, Problem::Panic));
            self.bodies.insert(file.id, Box::new(document))
        })
    }

    pub fn outline(&self, file: &SourceFile) -> &Outline {
        self.outlines
            .get(&file.id)
            .unwrap_or_else(|| self.outlines.insert(file.id, Box::new(Outline::of(file))))
    }

    /// Stands in for a file that could not be read.
    pub fn unreadable(&self, path: &Path, error: ReadError) -> &SourceFile {
        let problem = Problem::Unreadable(error.clone());
        self.sources.file(*self.stand_ins.insert_with((path.to_owned(), error), || {
            let file = self.sources.add(path, Vec::new());
            self.bodies.insert(file.id, Box::new(Document::lost(file, problem)));
            Box::new(file.id)
        }))
    }

    /// As [`Sources::replace`], and drops the file's trees.
    pub fn replace(&mut self, path: &Path, bytes: Option<Vec<u8>>) {
        if let Some(id) = self.sources.replace(path, bytes) {
            self.bodies.as_mut().remove(&id);
            self.outlines.as_mut().remove(&id);
            self.templates.as_mut().remove(&id);
        }
    }

    /// Drops what only the last check had a use for.
    pub fn start_over(&mut self) {
        self.blocks.clear();
        self.expressions.clear();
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
