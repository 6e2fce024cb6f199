//! Test files, and the module that each of their runs is about.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diag::Doubt;
use crate::language::Dialect;
use crate::model::{ModuleId, ModuleSource, Project};
use crate::source::{Extent, FileKind, paths};
use crate::syntax::{Attribute, Block, Document, Expr};

/// Besides the module's own, the directory in which `terraform test` looks by itself.
const USUAL_DIR: &str = "tests";

/// A test file, or a mock file.
pub struct TestFile<'a> {
    pub document: &'a Document,
    /// The module in whose directory the tests are started.
    pub owner: ModuleId,
    /// Why Terraform may not load it there.
    pub doubt: Option<Doubt>,
    pub runs: Vec<(&'a Block, Subject)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Module(ModuleId),
    /// Its `source` is a directory that does not exist.
    Missing,
    Unknown,
}

#[derive(Clone, Copy)]
pub struct TestRun<'t, 'a> {
    pub file: &'t TestFile<'a>,
    pub block: &'a Block,
}

#[derive(Default)]
pub struct Tests<'a> {
    pub files: Vec<TestFile<'a>>,
    /// The positions of the files that a module owns, or has a run in.
    by_module: FxHashMap<ModuleId, Vec<usize>>,
}

impl<'a> Tests<'a> {
    pub(super) fn read(project: &Project<'a>, paths: &[PathBuf]) -> Self {
        let mut tests = Self::default();
        for path in paths.iter().filter(|path| FileKind::of(path).is_test_or_mock()) {
            let Some(file) = TestFile::read(project, path) else { continue };
            let subjects = file.runs.iter().filter_map(|(_, subject)| subject.module());
            let modules: FxHashSet<_> = subjects.chain([file.owner]).collect();
            for &id in &modules {
                tests.by_module.entry(id).or_default().push(tests.files.len());
                let (reads, reader) = (project.resolver.reads, &project.folder(id).dir);
                reads.record(reader, path, Extent::Itself);
                // A run may read the outputs of any other.
                for other in modules.iter().filter(|other| **other != id) {
                    reads.record(reader, &project.folder(*other).dir, Extent::Entries);
                }
            }
            tests.files.push(file);
        }
        tests
    }

    pub fn involving(&self, id: ModuleId) -> impl Iterator<Item = &TestFile<'a>> {
        self.by_module.get(&id).into_iter().flatten().map(|at| &self.files[*at])
    }

    pub fn owned_by(&self, id: ModuleId) -> impl Iterator<Item = &TestFile<'a>> {
        self.involving(id).filter(move |file| file.owner == id)
    }

    pub fn runs_of(&self, id: ModuleId) -> impl Iterator<Item = TestRun<'_, 'a>> {
        self.involving(id).flat_map(move |file| {
            let own = file.runs.iter().filter(move |(_, subject)| *subject == Subject::Module(id));
            own.map(move |(block, _)| TestRun { file, block })
        })
    }
}

impl Subject {
    pub fn module(self) -> Option<ModuleId> {
        if let Self::Module(id) = self { Some(id) } else { None }
    }

    fn of(project: &Project, owner: ModuleId, run: &Block) -> Self {
        let Some(call) = run.nested("module").next() else { return Self::Module(owner) };
        let source = call.value("source").and_then(Expr::as_text).map(ModuleSource::parse);
        let Some(source) = source.filter(|source| source.is_local()) else { return Self::Unknown };
        match project.resolver.source(&project.folder(owner).dir, source, &|_| false) {
            Some(resolved) => project.module_in(&resolved.dir).map_or(Self::Unknown, Self::Module),
            None => Self::Missing,
        }
    }
}

impl<'a> TestFile<'a> {
    fn read(project: &Project<'a>, path: &Path) -> Option<Self> {
        let (dir, sources) = (paths::parent(path), project.sources());
        let owner = project.module_around(dir)?;
        let (folder, source) = (project.folder(owner), sources.open(path).ok()?);
        if source.kind == (FileKind::Test { is_tofu: true })
            && folder.dialect == Some(Dialect::Terraform)
        {
            return None;
        }
        let (is_beside, is_usual) = (*folder.dir == *dir, dir.ends_with(USUAL_DIR));
        let is_loaded = source.kind == FileKind::Mock
            || is_beside
            || (is_usual && *folder.dir == *paths::parent(dir));
        // A module in the usual directory may be a harness, or hold the tests of the one above it.
        let is_ambiguous = is_beside && is_usual && project.module_in(paths::parent(dir)).is_some();
        let document = project.documents.parse(source);
        let runs = document.body.blocks_of("run").map(|run| {
            (
                run,
                if is_ambiguous || run.broken.is_some() {
                    Subject::Unknown
                } else {
                    Subject::of(project, owner, run)
                },
            )
        });
        Some(Self {
            document,
            owner,
            doubt: (!is_loaded).then_some(Doubt::MayNotBeLoaded),
            runs: runs.collect(),
        })
    }

    /// What it sets for all of its runs.
    pub fn variables(&self) -> impl Iterator<Item = &'a Attribute> + Clone + use<'a> {
        let blocks = self.document.body.blocks.iter().filter(|block| block.kind() == "variables");
        blocks.flat_map(|block| &block.body.attributes)
    }
}

impl<'a> TestRun<'_, 'a> {
    pub fn own_variables(self) -> impl Iterator<Item = &'a Attribute> + use<'a> {
        self.block.nested("variables").flat_map(|block| &block.body.attributes)
    }

    /// What it sets, and then what its file does.
    pub fn variables(self) -> impl Iterator<Item = &'a Attribute> + use<'a> {
        self.own_variables().chain(self.file.variables())
    }

    pub fn variable(self, name: &str) -> Option<&'a Attribute> {
        self.variables().find(|given| given.name() == name)
    }

    /// Whether the file itself has a value for `var.NAME`.
    pub fn provides(self, name: &str) -> bool {
        let mut declared = self.file.document.body.blocks_of("variable");
        self.variable(name).is_some()
            || declared.any(|block| block.label(0) == Some(name))
            || !self.file.document.errors.is_empty()
    }

    pub fn expected_failures(self) -> &'a [Expr] {
        self.block.value("expect_failures").and_then(Expr::as_tuple).unwrap_or_default()
    }

    /// The conditions and messages of its `assert` blocks.
    pub fn assertions(self) -> impl Iterator<Item = &'a Attribute> + use<'a> {
        self.block.nested("assert").flat_map(|block| &block.body.attributes)
    }

    /// Its own blocks of one type, and those of its file.
    pub fn blocks(self, kind: &'a str) -> impl Iterator<Item = &'a Block> + use<'a> {
        self.block.nested(kind).chain(self.file.document.body.blocks_of(kind))
    }
}
