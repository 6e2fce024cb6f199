//! Holds one block to one rule.

use super::Definition;
use super::reading::{locals, member};
use super::subject::Subject;
use crate::diag::wording::{did_you_mean, related};
use crate::eval::{EvaluatedBlock, Evaluator, Fault, FaultKind, Instance, Reach};
use crate::language::DeclKind;
use crate::model::{Decl, Site};
use crate::providers::BlockSchema;
use crate::rules::{Ctx, Reporter, origin};
use crate::source::{Name, Span};
use crate::syntax::{Attribute, Block, Document, Expr, ExprKind, Part};
use crate::value::{Constraint, Value};

struct Case<'j, 'c, 'a> {
    cx: &'j Reporter<'c, 'a>,
    definition: &'j Definition,
    decl: &'a Decl<'a>,
    address: String,
    /// A place whose configuration has the say, which for a fetched module is its call.
    governed: Span,
    subject: Subject<'j, 'a>,
}

pub(super) fn instance<'a>(
    cx: &Reporter<'_, 'a>,
    definition: &Definition,
    Instance { context, block }: &Instance<'a>,
) {
    let Some(site) = context.site else { return };
    let decl = cx.project.decl(site);
    if decl.kind() == DeclKind::Settings || !definition.is_on(decl.address) {
        return;
    }
    let top = context.call_sites().next().unwrap_or(site).module;
    let schema = cx.project.schema(top, site);
    let subject = subject(cx, definition, decl, block.written, Some(block), schema);
    let provider = || {
        cx.provider_of(context, &definition.name, &|site: Site, evaluated| {
            let (decl, schema) = (cx.project.decl(site), cx.project.schema(top, site));
            self::subject(cx, definition, decl, evaluated.written, Some(evaluated), schema)
                .value(&|_| true)
        })
    };
    let provider = if definition.reads.provider { provider() } else { Value::anything() };
    let call = context
        .call_sites()
        .next()
        .filter(|_| cx.project.resolver.is_fetched(cx.path_of(decl.span)));
    let governed = call.map_or(decl, |call| cx.project.decl(call)).span;
    let case =
        Case { cx, definition, decl, address: context.address(cx.program), governed, subject };
    cx.with_evaluator(|evaluator| case.judge(evaluator, provider));
}

/// For the blocks that have no instances.
pub(super) fn declarations(cx: &Ctx, definition: &Definition) {
    let decls = cx
        .module
        .decls
        .iter()
        .filter(|decl| matches!(decl.kind(), DeclKind::Variable | DeclKind::Settings));
    let evaluator = &mut Evaluator::new(cx.program);
    for decl in decls.filter(|decl| definition.is_on(decl.address)) {
        if let Some(block) = decl.block() {
            let subject = subject(cx, definition, decl, block, None, None);
            let address = if decl.kind() == DeclKind::Settings {
                block.kind().to_owned()
            } else {
                decl.address.to_string()
            };
            Case { cx, definition, decl, address, governed: decl.span, subject }
                .judge(evaluator, Value::anything());
        }
    }
}

fn subject<'s, 'a>(
    cx: &'s Reporter<'_, 'a>,
    definition: &'s Definition,
    decl: &Decl,
    written: &'a Block,
    evaluated: Option<&'s EvaluatedBlock<'a>>,
    schema: Option<&'s BlockSchema>,
) -> Subject<'s, 'a> {
    Subject {
        program: cx.program,
        reads: &definition.reads,
        written,
        evaluated,
        block_type: decl.kind().block_type(),
        schema,
    }
}

impl<'a> Case<'_, '_, 'a> {
    fn document(&self) -> &'a Document {
        let project = self.cx.project;
        project.documents.parse(project.sources().file(self.definition.file))
    }

    fn locals(&self) -> Value {
        let mut known: Vec<(Name, Value)> = Vec::new();
        for local in locals(self.document()) {
            let mut evaluator = Evaluator::new(self.cx.program);
            evaluator.bind("local", Value::object(known.iter().cloned().collect()));
            known.push((local.key.name.clone(), evaluator.evaluate(&local.value)));
        }
        Value::object(known.into_iter().collect())
    }

    fn meta(&self) -> Value {
        let (address, path) = (self.decl.address, self.cx.path(self.cx.path_of(self.decl.span)));
        let kind = if address.type_name.is_empty() {
            self.subject.written.kind()
        } else {
            address.type_name
        };
        let name = if address.kind == DeclKind::Provider && address.name.is_empty() {
            kind
        } else {
            address.name
        };
        let members =
            [("address", &*self.address), ("name", name), ("type", kind), ("file", &path)];
        Value::object(
            members.into_iter().map(|(key, text)| (key.into(), Value::string(text))).collect(),
        )
    }

    fn judge(&self, evaluator: &mut Evaluator<'a, '_>, provider: Value) {
        let (Self { cx, definition, .. }, rule) =
            (self, &self.document().body.blocks[self.definition.index]);
        let own = self
            .subject
            .value(&|name| definition.reads.own.as_ref().is_none_or(|own| own.contains(name)));
        if definition.is_only_on(self.decl.address.type_name)
            && let Some((read, name)) = self.read_in_vain(rule, &own)
        {
            return self.report_lack(read.span, name);
        }
        let locals = definition.locals.get_or_init(|| self.locals()).clone();
        for (name, value) in
            [("self", own), ("meta", self.meta()), ("local", locals), ("provider", provider)]
        {
            evaluator.bind(name, value);
        }
        let mut test =
            |name| rule.value(name).map_or(Ok(Some(true)), |expr| self.test(evaluator, expr));
        let applies = test("when");
        let holds = match applies {
            Ok(Some(false)) | Err(()) => return,
            Ok(_) => test("condition"),
        };
        match (applies, holds) {
            (_, Ok(Some(true)) | Err(())) => {}
            (Ok(Some(true)), Ok(Some(false))) => {
                self.report(rule.value("error_message").map(|text| message(cx, evaluator, text)));
            }
            _ => {
                if let Some(mut finding) =
                    cx.report_for(definition.file, self.governed, self.decl.span, "")
                {
                    finding.undecided();
                }
            }
        }
    }

    /// What the rule reads of `self` that it does not have, though `try` may hide that.
    fn read_in_vain(&self, rule: &'a Block, own: &Value) -> Option<(&'a Expr, &'a str)> {
        let name =
            self.definition.reads.own.as_ref()?.iter().find(|name| own.field(name).is_none())?;
        let mut parts =
            rule.body.attributes.iter().flat_map(|attribute| attribute.value.descendants());
        parts.find_map(|part| {
            Some((
                part,
                member(part)
                    .filter(|(base, read)| base.as_name() == Some("self") && read == name)?
                    .1,
            ))
        })
    }

    /// `Err` once its failure has been reported.
    fn test(&self, evaluator: &mut Evaluator<'a, '_>, expr: &'a Expr) -> Result<Option<bool>, ()> {
        let value = evaluator.evaluate(expr);
        let is_sure = |fault: &Fault| fault.reach == Reach::Always && fault.caught_by.is_none();
        match (evaluator.take_faults().into_iter().find(is_sure), value.convert(&Constraint::Bool))
        {
            (Some(Fault { kind: FaultKind::Attribute(name), expr, .. }), _)
                if expr.base().and_then(Expr::as_name) == Some("self") =>
            {
                self.report_lack(expr.span, name);
            }
            (Some(fault), _) => {
                self.report_slip(
                    fault.expr.span,
                    &format!("fails here: {}", fault.summary()),
                    None,
                );
            }
            // The block's own failure has a finding of its own.
            _ if value.is_failed() => return Ok(None),
            (None, Ok(truth)) if !truth.is_null() => return Ok(truth.as_bool()),
            _ => self.report_slip(
                expr.span,
                &format!("needs true or false here, but gets {}", value.noun()),
                None,
            ),
        }
        Err(())
    }

    fn report_lack(&self, read: Span, name: &str) {
        let known = self
            .subject
            .schema
            .into_iter()
            .flat_map(|schema| schema.names(|_| true))
            .map(Name::as_str);
        let help = related(name, known)
            .map_or_else(|| format!("narrow `on`, or add `when = can(self.{name})`"), did_you_mean);
        let kind = Some(self.decl.address.type_name)
            .filter(|kind| !kind.is_empty())
            .unwrap_or(self.subject.written.kind());
        self.report_slip(
            read,
            &format!("reads `{name}`, which `{kind}` does not have"),
            Some(help),
        );
    }

    fn report_slip(&self, span: Span, words: &str, help: Option<String>) {
        let message = format!("the rule `{}` {words}", self.definition.name);
        if let Some(mut finding) =
            self.cx.report_for(self.definition.file, self.governed, span, message)
        {
            finding
                .ignoring_callers()
                .label(self.decl.span, format!("for `{}`", self.address))
                .maybe_help(help);
        }
    }

    fn report(&self, message: Option<String>) {
        let Self { cx, definition, subject, .. } = self;
        let written =
            || definition.reads.tested.iter().filter_map(|name| subject.written.attribute(name));
        let sole = written().next().filter(|_| definition.reads.tested.len() == 1);
        let span = sole.map_or(self.decl.span, Attribute::span);
        let Some(mut finding) =
            cx.report_for(definition.file, self.governed, span, message.unwrap_or_default())
        else {
            return;
        };
        finding.staying_in_place().maybe_help(definition.description.clone());
        let blocks = subject.written.body.blocks.iter().filter(|block| {
            definition.reads.tested.iter().any(|name| name == block.generated_type())
        });
        let inner = blocks.flat_map(|block| block.body.all_attributes()).filter(|inner| {
            inner.name() == "for_each" || definition.reads.names.contains(inner.name())
        });
        let computed = written()
            .chain(inner)
            .map(|attribute| &attribute.value)
            .find(|value| !value.is_literal());
        finding.made_from(computed.map_or(self.decl.span, |value| value.span));
        for argument in
            written().filter_map(|attribute| subject.evaluated?.argument(attribute.name()))
        {
            finding.labels(
                argument
                    .computed
                    .iter()
                    .filter_map(origin)
                    .filter(|origin| !span.contains(origin.span)),
            );
        }
    }
}

/// Each part that is sensitive or not known is named as that.
fn message<'a>(cx: &Reporter<'_, 'a>, evaluator: &mut Evaluator<'a, '_>, expr: &'a Expr) -> String {
    let mut show = |expr| match evaluator.evaluate(expr) {
        value if cx.is_secret(&value) || value.is_hidden() => "(sensitive)".to_owned(),
        value => value.as_str().map_or_else(|| value.pretty(0), str::to_owned),
    };
    let ExprKind::Template(parts) = &expr.kind else { return show(expr) };
    let piece = |part: &'a Part| match part {
        Part::Text(text, _) => Some(text.to_string()),
        Part::Interpolation(inner) => Some(show(inner)),
        _ => None,
    };
    parts
        .iter()
        .map(piece)
        .collect::<Option<String>>()
        .unwrap_or_else(|| show(expr))
        .trim()
        .to_owned()
}
