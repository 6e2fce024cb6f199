//! The server's state, and which message leads to what.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, TextDocumentContentChangeEvent as Change,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde_json::{Value as Json, from_value, json};

use super::actions::{FIX_ALL, QUICK_FIX};
use super::diagnostics::Published;
use super::editor::{Abilities, Buffer, Editor, offset, path_of};
use super::wire::Malformed;
use crate::config::Settings;
use crate::engine::{self, Workspace};
use crate::source::{Disk, FileKind, FileSystem, MAX_FILE_BYTES};
use crate::watch::Watcher;

pub(super) const DID_CHANGE: &str = "textDocument/didChange";

/// How long typing must pause before a check starts.
const DEBOUNCE: Duration = Duration::from_millis(150);

pub(super) struct Server {
    pub workspace: Workspace,
    pub editor: Editor,
    pub watcher: Option<Watcher>,
    pub settings: Settings,
    debounce: Duration,
    is_initialized: bool,
    pub is_shut_down: bool,
    /// When the next check is to start, if there is work.
    pub due: Option<Instant>,
    /// Files to check with all that they affect.
    pub edited: BTreeSet<PathBuf>,
    /// Directories whose modules have so many callers that their own diagnostics are sent first.
    pub widely_called: BTreeSet<PathBuf>,
    /// Files whose diagnostics may be out of date, to check after those.
    pub doubtful: BTreeSet<PathBuf>,
    /// What has changed on the disk since the last check.
    changed: Vec<PathBuf>,
    pub published: Published,
    /// What is wrong with the configuration, by working directory.
    pub complaints: BTreeMap<PathBuf, engine::Error>,
}

pub(super) fn notify(method: &str, params: impl Serialize) {
    send(&Notification::new(method.to_owned(), params).into());
}

pub(super) fn log(message: &str) {
    notify("window/logMessage", json!({ "type": 2, "message": message }));
}

/// lsp-server's responses cannot have a null `id`.
pub(super) fn refuse(Malformed { id, code, reason }: &Malformed) {
    let body =
        json!({ "jsonrpc": "2.0", "id": id, "error": { "code": *code as i32, "message": reason } })
            .to_string();
    let mut out = io::stdout().lock();
    _ = write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| out.flush());
}

fn send(message: &Message) {
    // If the editor is gone, the end of the input follows.
    _ = message.write(&mut io::stdout().lock());
}

impl Server {
    pub fn new(workspace: Workspace, settings: Settings, watcher: Option<Watcher>) -> Self {
        Self {
            workspace,
            editor: Editor::default(),
            watcher,
            settings,
            debounce: DEBOUNCE,
            is_initialized: false,
            is_shut_down: false,
            due: None,
            edited: BTreeSet::new(),
            widely_called: BTreeSet::new(),
            doubtful: BTreeSet::new(),
            changed: Vec::new(),
            published: Published::default(),
            complaints: BTreeMap::new(),
        }
    }

    /// The settings for a request about `path`. A later edit does not cancel it, and a broken
    /// configuration does not stop it.
    pub fn settings_for(&self, path: &Path) -> Settings {
        Settings {
            working_dir: self.editor.working_dir(path),
            progress: Arc::default(),
            is_lenient: true,
            keeps_unused: true,
            ..self.settings.clone()
        }
    }

    /// Runs `work`, and outlives a panic in it.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| {
            if !self.changed.is_empty() {
                let changed = std::mem::take(&mut self.changed);
                self.workspace.refresh(&changed);
                self.watcher.iter_mut().for_each(|it| it.forget(&changed));
            }
            work(self)
        }));
        if result.is_err() {
            log("tfsift failed; please report that as a bug");
            self.restore_texts();
        }
        result.ok()
    }

    /// Goes back to what the editor and the disk hold, as fixing works on the workspace's texts.
    pub fn restore_texts(&mut self) {
        let unsaved: Vec<_> = self.workspace.sources().fs().unsaved().cloned().collect();
        for path in unsaved {
            let buffer = self.editor.buffers.values().find(|it| it.path == path);
            self.workspace.set_text(&path, buffer.map(|it| it.text.clone().into_bytes()));
        }
    }

    pub fn answer(&mut self, Request { id, method, params }: Request) {
        let answer = self.guarded(|this| this.result(&method, params));
        let response =
            match answer.unwrap_or(Err((ErrorCode::InternalError, "tfsift failed".to_owned()))) {
                Ok(result) => Response::new_ok(id, result),
                Err((code, message)) => Response::new_err(id, code as i32, message),
            };
        send(&response.into());
    }

    fn result(&mut self, method: &str, params: Json) -> Result<Json, (ErrorCode, String)> {
        let invalid = |error: serde_json::Error| (ErrorCode::InvalidParams, error.to_string());
        Ok(match method {
            _ if self.is_shut_down => {
                return Err((ErrorCode::InvalidRequest, "the server is shut down".into()));
            }
            "initialize" if self.is_initialized => {
                return Err((ErrorCode::InvalidRequest, "the server is initialized".into()));
            }
            "initialize" => self.initialize(&params),
            _ if !self.is_initialized => {
                return Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".into()));
            }
            "shutdown" => {
                (self.is_shut_down, self.due) = (true, None);
                Json::Null
            }
            "textDocument/hover" => json!(self.hover(&from_value(params).map_err(invalid)?)),
            "textDocument/codeAction" => json!(self.actions(&from_value(params).map_err(invalid)?)),
            _ => {
                return Err((
                    ErrorCode::MethodNotFound,
                    format!("tfsift does not serve `{method}`"),
                ));
            }
        })
    }

    /// Reads only what it needs, so that no oddity elsewhere in `params` is in the way.
    fn initialize(&mut self, params: &Json) -> Json {
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
        folders
            .chain([&params["rootUri"]])
            .filter_map(Json::as_str)
            .for_each(|uri| self.editor.add_folder(uri));
        let debounce = params["initializationOptions"]["debounce"].as_u64();
        self.debounce = debounce.map_or(DEBOUNCE, |it| Duration::from_millis(it.min(60_000)));
        self.is_initialized = true;
        self.editor.abilities = Abilities::of(&params["capabilities"]);
        json!({
            "serverInfo": { "name": "tfsift", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": { "openClose": true, "change": 2 },
                "hoverProvider": true,
                "codeActionProvider": self.editor.abilities.takes_actions.then(|| json!({ "codeActionKinds": [QUICK_FIX, FIX_ALL] })),
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    pub fn take_notice(&mut self, Notification { method, params }: Notification) {
        if method == DID_CHANGE {
            self.settings.progress.is_cancelled.store(false, Ordering::Relaxed);
        }
        let handle = |this: &mut Self| match &*method {
            _ if !this.is_initialized || this.is_shut_down => Ok(()),
            "textDocument/didOpen" => {
                from_value(params["textDocument"].clone()).map(|it| this.open(it))
            }
            DID_CHANGE => from_value(params).map(|it| this.change(it)),
            "textDocument/didClose" => from_value(params).map(|it| this.close(&it)),
            "workspace/didChangeWorkspaceFolders" => {
                from_value(params).map(|it| this.change_folders(&it))
            }
            "workspace/didChangeWatchedFiles" => {
                from_value(params).map(|it: DidChangeWatchedFilesParams| {
                    this.disk_changed(
                        it.changes.iter().filter_map(|it| path_of(&it.uri.0)).collect(),
                    );
                })
            }
            _ => Ok(()),
        };
        if let Some(Err(_)) = self.guarded(handle) {
            log(&format!("the parameters of `{method}` were not valid"));
        }
    }

    fn schedule(&mut self, delay: Duration) {
        self.due = (!self.is_shut_down).then(|| Instant::now() + delay);
    }

    fn set_text(&mut self, path: PathBuf, text: Option<String>, delay: Duration) {
        self.workspace.set_text(&path, text.map(String::into_bytes));
        if FileKind::of(&path) == FileKind::Settings {
            self.doubt_everything();
        } else {
            self.edited.insert(path);
        }
        self.schedule(delay);
    }

    fn open(&mut self, Opened { uri, version, text }: Opened) {
        let Some(path) =
            path_of(&uri).filter(|it| text.len() <= MAX_FILE_BYTES && !Disk.is_dir(it))
        else {
            return;
        };
        self.editor.buffers.insert(uri, Buffer { path: path.clone(), version, text: text.clone() });
        self.set_text(path, Some(text), Duration::ZERO);
    }

    fn change(&mut self, params: DidChangeTextDocumentParams) {
        let document = params.text_document;
        let Some(buffer) = self.editor.buffers.get_mut(&document.text_document_identifier.uri.0)
        else {
            return;
        };
        buffer.version = document.version;
        let text = &mut buffer.text;
        for change in params.content_changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(it) => *text = it.text,
                Change::TextDocumentContentChangePartial(it) => {
                    let (start, end) = (offset(text, it.range.start), offset(text, it.range.end));
                    text.replace_range(start..end.max(start), &it.text);
                }
            }
        }
        let (path, text) = (buffer.path.clone(), buffer.text.clone());
        self.set_text(path, Some(text), self.debounce);
    }

    fn close(&mut self, params: &DidCloseTextDocumentParams) {
        let Some(Buffer { path, .. }) = self.editor.buffers.remove(&params.text_document.uri.0)
        else {
            return;
        };
        if !self.editor.is_open(&path) {
            self.set_text(path, None, Duration::ZERO);
        }
    }

    fn change_folders(&mut self, params: &DidChangeWorkspaceFoldersParams) {
        for dir in params.event.removed.iter().filter_map(|folder| path_of(&folder.uri.0)) {
            self.editor.remove_folder(&dir);
            self.withdraw(&dir);
        }
        params.event.added.iter().for_each(|it| self.editor.add_folder(&it.uri.0));
        self.doubt_everything();
        self.schedule(Duration::ZERO);
    }

    pub fn disk_changed(&mut self, mut paths: Vec<PathBuf>) {
        paths.retain(|it| !self.editor.is_open(it));
        if !paths.is_empty() {
            self.changed.append(&mut paths);
            self.doubt_everything();
            // A steady stream of changes must not put the check off for ever.
            if self.due.is_none() {
                self.schedule(self.debounce);
            }
        }
    }

    fn doubt_everything(&mut self) {
        let open = self.editor.buffers.values().map(|it| &it.path);
        self.edited.extend(open.filter(|it| FileKind::of(it) != FileKind::Settings).cloned());
        self.doubtful.extend(self.published.files().cloned());
    }
}

#[derive(serde::Deserialize)]
struct Opened {
    uri: String,
    version: i32,
    text: String,
}
