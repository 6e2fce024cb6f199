//! The words that a string holds in the environments of a project.

use crate::eval::Program;
use crate::inputs::Inputs;
use crate::language::DeclKind;
use crate::model::{Decl, ModuleId, Site};
use crate::source::{Name, Span};
use crate::syntax::Expr;

/// The most references and calls through which words are followed.
const MAX_STEPS: usize = 200;

#[derive(Default)]
pub struct GivenWords {
    /// Each with where it is given.
    pub words: Vec<(Name, Span)>,
    /// Whether some environment or caller gives what is not known.
    pub has_unknown: bool,
}

struct Search<'s, 'a> {
    program: &'s Program<'a>,
    inputs: &'s Inputs<'a>,
    found: GivenWords,
    steps: usize,
}

impl GivenWords {
    /// Follows `expr` back through locals, variables and calls that pass it on as it is.
    pub fn of<'a>(
        program: &Program<'a>,
        inputs: &Inputs<'a>,
        module: ModuleId,
        expr: &'a Expr,
    ) -> Self {
        let mut search = Search { program, inputs, found: Self::default(), steps: 0 };
        search.expression(module, expr);
        search.found
    }
}

impl<'a> Search<'_, 'a> {
    fn expression(&mut self, module: ModuleId, expr: &'a Expr) {
        self.steps += 1;
        let named =
            self.program.project.module(module).named_by(expr).filter(|_| self.steps <= MAX_STEPS);
        match (expr.as_text(), named, named.and_then(Decl::local)) {
            (Some(word), ..) => self.found.words.push((word.into(), expr.span)),
            (_, _, Some(local)) => self.expression(module, local),
            (_, Some(decl), _) if decl.kind() == DeclKind::Variable && !decl.is_secret() => {
                self.variable(module, decl);
            }
            _ => self.found.has_unknown = true,
        }
    }

    fn variable(&mut self, module: ModuleId, decl: &Decl<'a>) {
        let (project, mut takes_default) = (self.program.project, false);
        for call in project.callers(module) {
            match project.decl(*call).argument(decl.name()) {
                Some(argument) => self.expression(call.module, &argument.value),
                None => takes_default = true,
            }
        }
        for given in self.inputs.of(module).map(|environment| environment.effective(decl.name())) {
            let Some(given) = given else {
                takes_default = true;
                continue;
            };
            let value = given.received_by(self.program, Site { module, decl: decl.id }).ok();
            match value
                .filter(|value| !self.program.is_secret(value))
                .and_then(|value| value.as_name().cloned())
                .zip(given.value_span)
            {
                Some(word) => self.found.words.push(word),
                None => self.found.has_unknown = true,
            }
        }
        if let Some(default) = decl.value("default").filter(|_| takes_default) {
            self.expression(module, default);
        }
    }
}
