//! `generate` blocks, which write declarations into a module just before Terraform runs.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::config::Config;
use super::location::Location;
use super::reading::Log;
use crate::diag::contain;
use crate::eval::Program;
use crate::inputs::Tie;
use crate::inputs::spelling::words;
use crate::model::{Additions, Generated, Project};
use crate::source::{Extent, FileKind, FileSystem, Name, SourceFile, is_configuration, paths};
use crate::syntax::{Block, Expr, Text, parse_blocks, sketch};

/// Where one unit runs, and the terragrunt files that it is made of.
struct Layout {
    location: Location,
    files: Vec<PathBuf>,
    is_in_place: bool,
}

struct Collector<'c, 'a> {
    project: &'c Project<'a>,
    generated: Generated,
    /// Each terragrunt file that has been added, with the module that it was added to.
    seen: FxHashSet<(PathBuf, Option<PathBuf>)>,
}

/// What the terragrunt files among `paths` add to which modules. `program` needs none of those.
pub fn generated(program: &Program, paths: &[PathBuf]) -> Generated {
    let layout = |unit: &Path| {
        let config = Config::read_layout(program, unit, &Log::default()).ok()?;
        let files = config.chain().map(|file| file.path.clone()).collect();
        let is_in_place =
            !config.lacks_include && config.chain().all(|file| file.sources.is_empty());
        Some(Layout { location: Location::of(program.project, unit, &config), files, is_in_place })
    };
    let units = paths.par_iter().filter(|path| FileKind::of(path) == FileKind::Unit);
    // A bug here shows again when the unit's inputs are read.
    let layouts: Vec<_> =
        units.map(|unit| (unit, contain(unit, || layout(unit)).ok().flatten())).collect();
    let chains =
        layouts.iter().filter_map(|(_, layout)| layout.as_ref()).map(|layout| &layout.files);
    let included: FxHashSet<_> = chains.flat_map(|files| files.iter().rev().skip(1)).collect();

    let mut collector = Collector {
        project: program.project,
        generated: Generated::default(),
        seen: FxHashSet::default(),
    };
    for (unit, layout) in layouts.iter().filter(|(unit, _)| !included.contains(unit)) {
        collector.guarded(unit, |this| this.add_unit(unit, layout.as_ref()));
    }
    for path in paths
        .iter()
        .filter(|path| FileKind::of(path) == FileKind::Includable && !included.contains(path))
    {
        collector.guarded(path, |this| this.add_blocks(path, None));
    }
    collector.generated
}

impl Collector<'_, '_> {
    fn guarded(&mut self, path: &Path, work: impl FnOnce(&mut Self)) {
        let bug = contain(path, || work(self)).err();
        self.generated.unchecked.extend(bug);
    }

    fn additions(&mut self, module: Option<&Path>) -> &mut Additions {
        match module {
            Some(dir) => self.generated.by_dir.entry(dir.to_owned()).or_default(),
            None => &mut self.generated.anywhere,
        }
    }

    fn add_unit(&mut self, unit: &Path, layout: Option<&Layout>) {
        let dir = paths::parent(unit);
        self.project.resolver.reads.record(dir, unit, Extent::Itself);
        let Some(Layout { location, files, is_in_place }) = layout else {
            self.generated.unread.insert(dir.to_owned());
            return self.add_blocks(unit, None);
        };
        self.generated.in_place.extend(is_in_place.then(|| dir.to_owned()));
        if location.dir() != Some(dir) {
            self.generated.overlays.insert(dir.to_owned());
        }
        let module = match location {
            // Of the project, only its own files run with what it generates.
            Location::Elsewhere => Some(dir),
            _ => location.dir(),
        };
        if let Location::At(module, _) = location {
            self.generated.units.entry(module.clone()).or_default().push(dir.to_owned());
        }
        if let Location::At(module, Tie::Sure) = location {
            self.generated.sure_modules.insert(dir.to_owned(), module.clone());
        }
        if module != Some(dir) {
            self.add_own_files(unit, module);
        }
        files.iter().for_each(|file| self.add_blocks(file, module));
    }

    /// Terragrunt copies a unit's own files over its module.
    fn add_own_files(&mut self, unit: &Path, module: Option<&Path>) {
        let (files, documents) = (self.project.resolver.files(unit), self.project.documents);
        let own = files
            .list(paths::parent(unit))
            .into_iter()
            .filter(|entry| is_configuration(&entry.path));
        for file in own.filter_map(|entry| files.open(&entry.path).ok()) {
            let additions = self.additions(module);
            additions.words.extend(words(&file.text).map(Into::into));
            additions.blocks.extend(documents.parse(file).body.blocks.iter().cloned());
            additions.sources.push(unit.to_owned());
        }
    }

    fn add_blocks(&mut self, path: &Path, module: Option<&Path>) {
        let Ok(file) = self.project.sources().open(path) else { return };
        if !file.text.contains("generate")
            || !self.seen.insert((path.to_owned(), module.map(Path::to_owned)))
        {
            return;
        }
        let body = &self.project.documents.parse(file).body;
        if module.is_some() {
            let whole: Vec<_> = body
                .blocks_of("generate")
                .filter_map(|block| self.whole_file(block, file))
                .collect();
            self.additions(module).files.extend(whole);
        }
        let in_blocks = body.blocks_of("generate").filter_map(|block| block.value("contents"));
        // As an argument, it is an object that may be put together anywhere in the file.
        let items = body
            .all_attributes()
            .flat_map(|attribute| attribute.value.descendants())
            .filter_map(Expr::as_object)
            .flatten();
        let in_objects =
            items.filter(|item| item.key.as_text() == Some("contents")).map(|item| &item.value);
        for contents in in_blocks.chain(in_objects) {
            let copied = self.files_named_in(contents, file);
            self.generated.files.extend(copied.iter().map(|file| file.id));
            let written = contents.as_text().unwrap_or(&file.text[contents.span.range()]);
            let additions = self.additions(module);
            for text in copied.iter().map(|file| file.text.as_str()).chain([written]) {
                additions.blocks.extend(sketch(Text::derived(text, contents.span)));
                additions.words.extend(words(text).map(Into::into));
            }
            additions.sources.push(path.to_owned());
        }
    }
}

impl<'a> Collector<'_, 'a> {
    /// What a `generate` block in `file` writes, if nothing can switch it off or change its text.
    fn whole_file(&self, block: &Block, file: &SourceFile) -> Option<(Name, Vec<Block>)> {
        let name = block.value("path")?.as_text().filter(|name| {
            FileKind::of(name.as_ref())
                == FileKind::Configuration { is_tofu: false, is_override: false }
                && !name.contains('/')
        })?;
        let contents = block.value("contents").filter(|_| block.value("disable").is_none())?;
        let copied = || Some(&*self.files_named_in(contents, file).first()?.text);
        let text =
            contents.as_text().or_else(|| contents.args_of("file").and_then(|_| copied()))?;
        Some((name.into(), parse_blocks(Text::derived(text, contents.span))?))
    }

    /// The files that `contents`, which stands in `file`, reads by a name that is written in place.
    fn files_named_in(&self, contents: &Expr, file: &SourceFile) -> Vec<&'a SourceFile> {
        let files = self.project.resolver.files(&file.path);
        let calls = contents.descendants().into_iter();
        let paths =
            calls.filter_map(|call| call.args_of("file").or(call.args_of("templatefile"))?.first());
        let names = paths.filter_map(|path| {
            file.text[path.span.range()].trim_end_matches(['"', ')']).rsplit(['"', '}']).next()
        });
        let find = |name: &str| {
            let mut dirs = paths::parent(&file.path).ancestors();
            dirs.find_map(|dir| files.open(&dir.join(name.trim_start_matches('/'))).ok())
        };
        names.filter_map(find).collect()
    }
}
