//! What units read from each other.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::{Config, Link};
use super::{Unit, Units};
use crate::inputs::Tie;
use crate::model::{Cycle, ModuleId, Project};
use crate::source::paths;
use crate::syntax::{Expr, ExprKind};

/// A read of `dependency.NAME.outputs.OUTPUT`.
pub struct Dependency<'a> {
    pub expr: &'a Expr,
    pub name: &'a str,
    pub output: &'a str,
    /// The module that the dependency runs.
    pub module: ModuleId,
    pub tie: Tie,
    /// The key in `mock_outputs` that stands in for it.
    pub mock: Option<&'a Expr>,
    /// The flag that leaves it with no other outputs, if all of its mocks are in sight.
    pub has_only_mocks: Option<&'a Expr>,
    pub is_caught: bool,
}

/// A key in `mock_outputs`.
pub struct Mock<'a> {
    pub key: &'a Expr,
    pub name: &'a str,
    pub module: ModuleId,
}

type Modules<'p> = FxHashMap<&'p Path, (ModuleId, Tie)>;

impl<'a> Units<'a> {
    pub(super) fn add_dependencies(&mut self, project: &Project, units: &[Unit<'_, 'a>]) {
        let modules: Modules = units
            .iter()
            .filter_map(|unit| Some((paths::parent(unit.path), unit.module?)))
            .collect();
        self.dependencies = units.iter().flat_map(|unit| reads(&unit.config, &modules)).collect();
        let read: FxHashSet<_> =
            self.dependencies.iter().filter_map(|read| Some(read.mock?.span)).collect();
        let links =
            units.iter().flat_map(|unit| links(&unit.config)).filter(|link| link.reads_outputs());
        let all = links.flat_map(|link| mocks(link, &modules).into_iter().flatten());
        self.unread_mocks = all.filter(|mock| !read.contains(&mock.key.span)).collect();
        self.cycles.extend(cycles(project, units));
    }
}

/// A later block replaces an earlier one of its name.
fn links<'c, 'a>(unit: &'c Config<'a>) -> impl Iterator<Item = &'c Link<'a>> {
    let mut seen = FxHashSet::default();
    unit.chain()
        .flat_map(|file| &file.dependencies)
        .rev()
        .filter(move |link| seen.insert(link.block.label(0)))
}

fn mocks<'a>(
    link: &Link<'a>,
    modules: &Modules,
) -> Option<impl Iterator<Item = Mock<'a>> + use<'a>> {
    let &(module, _) = modules.get(link.dir.as_deref()?).filter(|(_, tie)| *tie == Tie::Sure)?;
    let items = link.block.value("mock_outputs")?.as_object()?.iter();
    Some(
        items.filter_map(move |item| {
            Some(Mock { key: &item.key, name: item.key.as_text()?, module })
        }),
    )
}

fn cycles(project: &Project, units: &[Unit]) -> Vec<Cycle> {
    let positions: FxHashMap<_, _> =
        units.iter().enumerate().map(|(at, unit)| (paths::parent(unit.path), at)).collect();
    let edge = |link: &Link| {
        let dir = link.dir.as_deref().filter(|_| link.is_enabled == Some(true))?;
        Some((*positions.get(dir)?, link.block.value("config_path")?.span))
    };
    let edges: Vec<Vec<_>> =
        units.iter().map(|unit| links(&unit.config).filter_map(edge).collect()).collect();
    Cycle::order(&edges, |at| paths::relative(paths::parent(units[at].path), &project.root)).1
}

/// The name of the dependency, and that of the output.
fn names_in(expr: &Expr) -> Option<(&str, &str)> {
    let (outputs, output) = match &expr.kind {
        ExprKind::Index(outputs, key) => (&**outputs, key.as_text()?),
        _ => expr.as_attr().map(|(outputs, it)| (outputs, it.name.as_str()))?,
    };
    let (root, name) = outputs.as_attr().filter(|it| it.1.name == "outputs")?.0.as_attr()?;
    (root.as_name() == Some("dependency")).then_some((&name.name, output))
}

fn reads<'a>(unit: &Config<'a>, modules: &Modules) -> Vec<Dependency<'a>> {
    let mut found = Vec::new();
    for attribute in unit.chain().flat_map(|file| file.body.all_attributes()) {
        let all = attribute.value.descendants();
        let guards =
            all.iter().filter(|it| it.is_catcher() || matches!(it.kind, ExprKind::Conditional(_)));
        let guards: Vec<_> = guards.map(|it| it.span).collect();
        found.extend(all.into_iter().filter_map(|expr| {
            let (name, output) = names_in(expr)?;
            let link = links(unit).find(|link| link.block.label(0) == Some(name))?;
            let &(module, tie) = modules.get(link.dir.as_deref()?)?;
            let mocks = link.block.value("mock_outputs").map_or(Some(&[][..]), Expr::as_object);
            let mut keys = mocks.into_iter().flatten().map(|it| &it.key);
            let are_in_sight = mocks.is_some()
                && !unit.merges_deeply()
                && keys.clone().all(|key| key.as_text().is_some());
            let has_only_mocks = link.switch().filter(|_| are_in_sight);
            (link.reads_outputs() || has_only_mocks.is_some()).then(|| Dependency {
                expr,
                name,
                output,
                module,
                tie,
                mock: keys.find(|it| it.as_text() == Some(output)),
                has_only_mocks,
                is_caught: guards.iter().any(|it| it.contains(expr.span)),
            })
        }));
    }
    found
}
