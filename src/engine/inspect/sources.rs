//! Where the variables of a root get their values.

use std::path::PathBuf;

use crate::eval::Program;
use crate::inputs::{Channel, Environment};
use crate::model::Decl;
use crate::source::Name;

pub struct Source {
    pub variable: Name,
    pub kind: SourceKind,
    /// A file, and a line in it.
    pub place: Option<(PathBuf, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SourceKind {
    File,
    Job,
    Script,
    Unit,
    /// tfsift's own flags or environment.
    CommandLine,
    Default,
    /// Something that is not in sight may set it.
    Unseen,
    Nowhere,
}

pub(super) fn of(
    program: &Program,
    environment: &Environment,
    variables: &[&Decl],
    with_defaults: bool,
) -> Vec<Source> {
    let source = |decl: &&Decl| {
        let (kind, span) =
            match environment.effective(decl.name()).map(|given| (given.channel, given.span)) {
                Some((_, None)) => (SourceKind::CommandLine, None),
                Some((Channel::File { .. }, span)) => (SourceKind::File, span),
                Some((Channel::Terragrunt { .. }, span)) => (SourceKind::Unit, span),
                Some((_, span)) if environment.job.is_some() => (SourceKind::Job, span),
                Some((_, span)) => (SourceKind::Script, span),
                None if environment.is_open_ended => (SourceKind::Unseen, None),
                None => match decl.value("default").filter(|_| with_defaults) {
                    Some(default) => (SourceKind::Default, Some(default.span)),
                    None => (SourceKind::Nowhere, None),
                },
            };
        let place = span.map(|span| {
            let file = program.project.sources().file(span.file);
            (file.path.clone(), file.line_of(span.start()) + 1)
        });
        Source { variable: decl.name().into(), kind, place }
    };
    let mut sources: Vec<_> = variables.iter().map(source).collect();
    sources.sort_by(|a, b| a.variable.cmp(&b.variable));
    sources
}
