//! Plays an editor to `tfsift server`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value as Json, json};

/// Only so that a test that would hang fails instead.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    pub server: Child,
    input: ChildStdin,
    messages: Receiver<Message>,
    /// For requests and for versions.
    counter: i32,
    /// The last that was published for each URI.
    pub published: BTreeMap<String, Json>,
    /// What the server has asked to show.
    pub shown: Vec<String>,
}

pub fn uri(path: &Path) -> String {
    url::Url::from_file_path(path).expect("an absolute path").into()
}

/// lsp-server cannot hold the null `id` of an answer to what was no request, so that becomes 0.
fn read(output: &mut impl BufRead) -> Option<Message> {
    let header: Vec<_> =
        output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; header.first()?.strip_prefix("Content-Length: ")?.parse().ok()?];
    output.read_exact(&mut body).ok()?;
    let mut message: Json = serde_json::from_slice(&body).ok()?;
    if message.get("id") == Some(&Json::Null) {
        message["id"] = 0.into();
    }
    serde_json::from_value(message).ok()
}

impl Editor {
    pub fn start(folders: &[&Path]) -> Self {
        Self::start_with(folders, &json!({}))
    }

    pub fn start_with(folders: &[&Path], capabilities: &Json) -> Self {
        Self::with_cache(folders, capabilities, env!("CARGO_TARGET_TMPDIR").as_ref())
    }

    pub fn with_cache(folders: &[&Path], capabilities: &Json, cache: &Path) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tfsift"));
        command
            .arg("server")
            .env_clear()
            .env("TFSIFT_CACHE_DIR", cache)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().expect("the binary starts");
        let (input, output) = server.stdin.take().zip(server.stdout.take()).expect("pipes");
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            while read(&mut output).is_some_and(|message| sender.send(message).is_ok()) {}
        });
        let mut editor = Self {
            server,
            input,
            messages,
            counter: 0,
            published: BTreeMap::new(),
            shown: Vec::new(),
        };
        let folders: Json =
            folders.iter().map(|it| json!({ "uri": uri(it), "name": "" })).collect();
        let params = json!({ "capabilities": capabilities, "workspaceFolders": folders, "initializationOptions": { "debounce": 0 } });
        editor.request("initialize", params).expect("capabilities");
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn send_raw(&mut self, payload: &str) {
        write!(self.input, "Content-Length: {}\r\n\r\n{payload}", payload.len())
            .expect("a running server");
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        Message::from(Notification::new(method.to_owned(), params))
            .write(&mut self.input)
            .expect("a running server");
    }

    pub fn request(&mut self, method: &str, params: Json) -> Result<Json, ResponseError> {
        self.counter += 1;
        let request = Request::new(self.counter.into(), method.to_owned(), params);
        Message::from(request).write(&mut self.input).expect("a running server");
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result;
            }
        }
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).expect("an open pipe");
    }

    /// The code of the next error that answers no request.
    pub fn refusal(&mut self) -> i32 {
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result.expect_err("an error").code;
            }
        }
    }

    fn receive(&mut self) -> Message {
        let received = self.messages.recv_timeout(PATIENCE);
        let message =
            received.unwrap_or_else(|_| panic!("nothing came after {:#?}", self.published));
        if let Message::Notification(Notification { method, params }) = &message {
            match (&**method, params["uri"].as_str()) {
                ("textDocument/publishDiagnostics", Some(uri)) => {
                    _ = self.published.insert(uri.to_owned(), params.clone());
                }
                ("window/showMessage", _) => self.shown.push(params["message"].to_string()),
                _ => {}
            }
        }
        message
    }

    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            self.receive();
        }
    }

    fn wait_for_version(&mut self, uri: &str) {
        self.wait_until(|this| {
            this.published.get(uri).is_some_and(|it| it["version"] == this.counter)
        });
    }

    /// Opens a buffer, and waits for its diagnostics.
    pub fn open(&mut self, uri: &str, text: &str) {
        self.counter += 1;
        let document =
            json!({ "uri": uri, "languageId": "terraform", "version": self.counter, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.wait_for_version(uri);
    }

    pub fn send_change(&mut self, uri: &str, change: &Json) {
        self.counter += 1;
        let document = json!({ "uri": uri, "version": self.counter });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
    }

    /// Changes a buffer, and waits for its diagnostics.
    pub fn change(&mut self, uri: &str, change: &Json) {
        self.send_change(uri, change);
        self.wait_for_version(uri);
    }

    pub fn close(&mut self, uri: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    }

    pub fn diagnostics(&self, uri: &str) -> &[Json] {
        self.published
            .get(uri)
            .and_then(|it| it["diagnostics"].as_array())
            .map_or(&[], Vec::as_slice)
    }

    pub fn rules(&self, uri: &str) -> Vec<&str> {
        self.diagnostics(uri).iter().map(|it| it["code"].as_str().unwrap_or_default()).collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
