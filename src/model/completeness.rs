//! Whether the files in view are all of a module.

use std::path::Path;

use super::{ModuleId, Project};
use crate::diag::{Doubt, Gap};
use crate::language::DeclKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    Whole,
    Lacks(Gap),
}

impl Completeness {
    /// For a finding that something is not in the module, or is not used there.
    pub fn doubt(self) -> Option<Doubt> {
        if let Self::Lacks(gap) = self { Some(Doubt::NotWhole(gap)) } else { None }
    }

    /// For a finding that a name is not declared.
    pub fn doubt_of_names(self) -> Option<Doubt> {
        if self == Self::Lacks(Gap::UnreadBlock) { None } else { self.doubt() }
    }

    /// For a finding that two of its files clash. They may be used one at a time.
    pub fn doubt_of_clash(self) -> Option<Doubt> {
        if matches!(self, Self::Lacks(Gap::Fragment | Gap::Parts | Gap::Snippets)) {
            self.doubt()
        } else {
            None
        }
    }
}

impl Project<'_> {
    pub(super) fn find_completeness(&self, id: ModuleId) -> Completeness {
        let gap = match self.module(id).gap {
            None | Some(Gap::UnreadBlock) if self.is_in_terraspace(id) => Some(Gap::Unprepared),
            gap @ (None | Some(Gap::UnreadBlock)) => self.gap_by_name(id).or(gap),
            gap => gap,
        };
        gap.map_or(Completeness::Whole, Completeness::Lacks)
    }

    /// Whether it lies where a test suite keeps modules, to which its code then gives values.
    pub fn is_test_fixture(&self, id: ModuleId) -> bool {
        let inside = self.folder(id).dir.strip_prefix(&self.root);
        inside.is_ok_and(|dir| {
            dir.ancestors()
                .any(|above| above.ends_with("test/fixtures") || above.ends_with("tests/fixtures"))
        })
    }

    /// Whether it lies where a project shows or tests the use of its modules.
    pub fn is_example(&self, id: ModuleId) -> bool {
        let is_named_so = |name: &str| {
            ["example", "sample", "test", "conftest"].contains(&name.trim_end_matches('s'))
        };
        let inside = self.folder(id).dir.strip_prefix(&self.root);
        inside.is_ok_and(|dir| dir.iter().filter_map(|name| name.to_str()).any(is_named_so))
    }

    /// Whether it is there to show or test other modules, so that nothing that it makes is kept.
    /// `envs/test` is not.
    pub fn is_throwaway(&self, id: ModuleId) -> bool {
        let inside = self.folder(id).dir.strip_prefix(&self.root);
        let is_environment = |dir: &Path| {
            let mut above = dir.parent().into_iter().flatten().filter_map(|name| name.to_str());
            dir.ends_with("test") && !above.any(|name| name.ends_with("modules"))
        };
        self.is_example(id) && !self.has_backend(id) && !inside.is_ok_and(is_environment)
    }

    /// Whether the directory looks like a stock of files that some tool puts into other modules.
    fn gap_by_name(&self, id: ModuleId) -> Option<Gap> {
        let module = self.module(id);
        let has_settings = module.all(DeclKind::Settings).next().is_some();
        let inside = module.dir.strip_prefix(&self.root).ok()?;
        let gap = inside.iter().find_map(|name| match name.to_str()? {
            "mixins" | "snippets" => Some(Gap::Parts),
            // A fixture that is a module has a folder of its own.
            "fixtures" if inside.ends_with(name) && !has_settings => Some(Gap::Parts),
            "templates" => Some(Gap::Snippets),
            name => (name.starts_with('.') && !has_settings).then_some(Gap::Snippets),
        })?;
        (self.callers(id).is_empty() && !self.has_backend(id)).then_some(gap)
    }
}
