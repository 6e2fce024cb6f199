//! Labels that show which value is at fault, and where it came from.

use rustc_hash::FxHashSet;

use super::{Ctx, Reporter};
use crate::diag::Label;
use crate::eval::Operand;
use crate::language::DeclKind;
use crate::model::DeclId;
use crate::providers::Ruling;
use crate::rules::Finding;
use crate::source::paths;
use crate::syntax::Expr;
use crate::value::{OriginKind, Value};

const MAX_TRAIL: usize = 4;

impl Reporter<'_, '_> {
    /// A value within a sentence. One that is written in a secret place is only named by kind.
    pub fn show(&self, value: &Value) -> String {
        if self.is_secret(value) { value.noun() } else { value.brief() }
    }

    pub fn is_secret(&self, value: &Value) -> bool {
        self.program.is_secret(value)
    }

    /// The keys of a map or object, if they are known and may be shown.
    pub fn keys<'v>(&self, value: &'v Value) -> Vec<&'v str> {
        let possible = || Some(value.facts()?.possible.as_ref()?.names().collect());
        value.keys().or_else(possible).filter(|_| !self.is_secret(value)).unwrap_or_default()
    }

    /// Says in which versions of a provider a finding holds, and what asks for those.
    pub fn add_versions(&self, finding: &mut Finding, ruling: &Ruling) {
        let Some(versions) = &ruling.versions else { return };
        // A place in another module would show the finding to those who check only that.
        let dir = |span| paths::parent(self.path_of(span));
        let near = ruling.span.filter(|span| dir(*span) == dir(finding.primary.span));
        finding.qualify(versions).label(near, "this decides the version");
    }

    /// What the operand is, and where that was decided.
    pub fn evidence(&self, operand: &Operand) -> Vec<Label> {
        let (span, value) = (operand.expr.span, &operand.value);
        let what = if operand.expr.is_scalar_literal()
            || value.origin().is_some_and(|it| it.span == span && operand.expr.is_literal())
        {
            value.noun()
        } else {
            self.show(value)
        };
        let mut labels = vec![Label { span, message: format!("this is {what}") }];
        labels.extend(origin(value).filter(|it| !span.contains(it.span)));
        labels
    }
}

pub fn origin(value: &Value) -> Option<Label> {
    let origin = value.origin()?;
    let message = match origin.kind {
        OriginKind::Expression | OriginKind::Document => "the value comes from here".to_owned(),
        OriginKind::Stack => "this is the stack whose state is read".to_owned(),
        OriginKind::Omitted => "this attribute is left out, so it is null".to_owned(),
        OriginKind::Instances(by) => format!("this has `{}`", by.argument()),
        OriginKind::Input | OriginKind::Resource | OriginKind::Outputs => {
            "declared here".to_owned()
        }
    };
    Some(Label { span: origin.span, message })
}

impl<'a> Ctx<'_, 'a> {
    /// The declarations through which a trait of `expr` comes, nearest first. `has` tests for it.
    pub fn trail(
        &self,
        mut decl: DeclId,
        expr: &Expr,
        has: impl Fn(&Value) -> bool,
    ) -> Vec<&'a crate::model::Decl<'a>> {
        let (mut trail, mut span, mut seen) = (Vec::new(), expr.span, FxHashSet::default());
        while trail.len() < MAX_TRAIL {
            let mut read =
                self.module.uses_within(decl, span).map(|it| self.module.decl(it.target));
            let Some(next) = read.find(|it| has(&self.value_of(it)) && seen.insert(it.id)) else {
                break;
            };
            trail.push(next);
            let Some(local) = next.local() else { break };
            (decl, span) = (next.id, local.span);
        }
        trail
    }

    /// Labels for where the mark `mark` on `expr` comes from, with `word` as its name.
    pub fn mark_trail(
        &self,
        decl: DeclId,
        expr: &Expr,
        mark: crate::value::Marks,
        word: &str,
    ) -> Vec<Label> {
        let label = |decl: &crate::model::Decl| {
            let message = match decl.kind() {
                DeclKind::Variable => format!("`{}` is {word}", decl.address),
                DeclKind::Local => format!("`{}` holds something {word}", decl.address),
                DeclKind::Module => format!("`{}` has an output that is {word}", decl.address),
                _ => format!("`{}` has an attribute that is {word}", decl.address),
            };
            Label { span: decl.span, message }
        };
        let has = |value: &Value| {
            value.deep_marks().intersects(mark)
                || value.element().is_some_and(|it| it.deep_marks().intersects(mark))
        };
        self.trail(decl, expr, has).into_iter().map(label).collect()
    }
}
