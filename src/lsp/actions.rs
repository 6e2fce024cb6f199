//! Code actions: each fix, a comment that silences a finding, and all safe fixes of a file.

use std::collections::HashMap;
use std::path::PathBuf;

use gen_lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionTriggerKind, Range, TextEdit, Uri,
    WorkspaceEdit,
};
use serde_json::json;
use similar::{Algorithm, DiffTag};

use super::editor::path_of;
use super::server::Server;
use crate::config::Settings;
use crate::diag::{Diagnostic, Edit, Fix, Safety};
use crate::engine::{self, Aligner};

pub(super) const QUICK_FIX: &str = "quickfix";
pub(super) const FIX_ALL: &str = "source.fixAll.tfsift";

fn meet(a: Range, b: Range) -> bool {
    let key = |it: gen_lsp_types::Position| (it.line, it.character);
    key(a.start) <= key(b.end) && key(b.start) <= key(a.end)
}

impl Server {
    pub fn actions(&mut self, params: &CodeActionParams) -> Vec<CodeAction> {
        let (true, Some(path)) =
            (self.editor.abilities.takes_actions, path_of(&params.text_document.uri.0))
        else {
            return Vec::new();
        };
        let (context, settings) = (&params.context, self.settings_for(&path));
        let is_asked_for = |kind: &str| {
            let covers = |asked: &CodeActionKind| {
                format!("{kind}.").starts_with(&format!("{}.", String::from(asked.clone())))
            };
            context.only.as_ref().map(|only| only.iter().any(covers))
        };
        // Editors ask at every move of the cursor, and there is seldom anything to offer.
        let is_current = !self.edited.contains(&path)
            && !self.doubtful.contains(&path)
            && self.editor.is_open(&path);
        let may_have =
            |range| !is_current || self.published.of(&path).iter().any(|it| meet(it.range, range));
        let is_automatic = context.trigger_kind == Some(CodeActionTriggerKind::Automatic);
        let wants_fixes = is_asked_for(QUICK_FIX).unwrap_or(true) && may_have(params.range);
        let wants_all = is_asked_for(FIX_ALL).unwrap_or(!is_automatic);

        let (files, mut actions) = ([path], Vec::new());
        if wants_fixes {
            actions = self.quick_fixes(&settings, &files, params.range);
        }
        actions.extend(wants_all.then(|| self.fix_all(&settings, &files)).flatten());
        actions
    }

    fn quick_fixes(
        &mut self,
        settings: &Settings,
        files: &[PathBuf],
        range: Range,
    ) -> Vec<CodeAction> {
        let findings = self.workspace.check(settings, files).unwrap_or_default().findings;
        let sources = self.workspace.sources();
        let is_here = |finding: &&Diagnostic| {
            let span = finding.primary.span;
            files.contains(&sources.file(span.file).path)
                && meet(super::editor::range(sources, span), range)
        };
        let mut aligner = Aligner::new(sources);
        let mut action = |finding: &Diagnostic, fix: &Fix, is_preferred: bool| {
            let warning = if fix.safety == Safety::Unsafe { " (unsafe)" } else { "" };
            CodeAction {
                diagnostics: Some(vec![self.convert(finding)]),
                is_preferred: Some(is_preferred),
                ..self.action(
                    format!("tfsift: {}{warning}", fix.title),
                    QUICK_FIX,
                    &aligner.edits(fix),
                )
            }
        };
        let (mut fixes, mut comments) = (Vec::new(), Vec::new());
        for finding in findings.iter().filter(is_here) {
            fixes.extend(
                finding.fix.as_ref().map(|fix| action(finding, fix, fix.safety == Safety::Safe)),
            );
            comments.extend(
                engine::silencer(sources, self.workspace.rules(), finding)
                    .map(|fix| action(finding, &fix, false)),
            );
        }
        [fixes, comments].concat()
    }

    fn fix_all(&mut self, settings: &Settings, files: &[PathBuf]) -> Option<CodeAction> {
        let fixed = self.workspace.fix(settings, files, Safety::Safe);
        self.restore_texts();
        let change = fixed.ok()?.1.pop()?;

        // Edits of single lines leave the cursor and the marks elsewhere in place.
        let file =
            self.workspace.sources().find(&change.path).filter(|it| it.text == change.before)?;
        let [old, new] = [&change.before, &change.after]
            .map(|it| it[file.content_start()..].split_inclusive('\n').collect::<Vec<_>>());

        let operations = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
        let changed = operations.iter().filter(|it| it.tag() != DiffTag::Equal);
        let edits = changed.map(|it| {
            Edit::replace(file.span(file.lines(it.old_range())), new[it.new_range()].concat())
        });
        Some(self.action(
            "tfsift: apply all safe fixes".to_owned(),
            FIX_ALL,
            &edits.collect::<Vec<_>>(),
        ))
    }

    fn workspace_edit(&self, changes: HashMap<Uri, Vec<TextEdit>>) -> WorkspaceEdit {
        if !self.editor.abilities.checks_versions {
            return WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() };
        }
        let versioned = changes.into_iter().map(|(uri, edits)| {
            let version = self.editor.buffers.get(&uri.0).map(|buffer| buffer.version);
            json!({ "textDocument": { "uri": uri, "version": version }, "edits": edits })
        });
        serde_json::from_value(json!({ "documentChanges": versioned.collect::<Vec<_>>() }))
            .unwrap_or_default()
    }

    fn action(&self, title: String, kind: &'static str, edits: &[Edit]) -> CodeAction {
        let mut changes = HashMap::<_, Vec<_>>::new();
        for edit in edits {
            if let Some(location) = self.editor.location(self.workspace.sources(), edit.span) {
                changes
                    .entry(location.uri)
                    .or_default()
                    .push(TextEdit { range: location.range, new_text: edit.text.clone() });
            }
        }
        CodeAction {
            title,
            kind: Some(kind.to_owned().into()),
            edit: Some(self.workspace_edit(changes)),
            ..CodeAction::default()
        }
    }
}
