//! A language server over standard input and output, on the same engine as `tfsift check`.
//!
//! One thread reads messages, and cancels the running check when an edit comes in. All else happens
//! on the main thread.

mod actions;
mod diagnostics;
mod editor;
mod hover;
mod server;
mod wire;

use std::io::{self};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Instant;

use lsp_server::Message;
use server::Server;

use crate::config::{Progress, Settings};
use crate::engine::Workspace;
use crate::watch::Watcher;

enum Event {
    Message(Message),
    Malformed(wire::Malformed),
    Disk(Vec<PathBuf>),
    End,
}

/// Serves until the editor leaves, and says whether it asked for a shutdown first.
/// `pages` is the directory with a file for each rule.
pub fn serve(workspace: Workspace, settings: Settings, pages: Option<PathBuf>) -> bool {
    let (sender, events) = mpsc::channel();
    let (disk, progress) = (sender.clone(), Arc::clone(&settings.progress));
    let watcher = Watcher::new(move |paths| _ = disk.send(Event::Disk(paths)));
    std::thread::spawn(move || read_messages(&sender, &progress));
    let mut server = Server::new(workspace, settings, watcher.ok());
    server.editor.pages = pages;
    loop {
        let event = match server.due {
            Some(due) => events.recv_timeout(due.saturating_duration_since(Instant::now())),
            None => events.recv().map_err(RecvTimeoutError::from),
        };
        match event {
            Ok(Event::Message(Message::Notification(it))) if it.method == "exit" => break,
            Ok(Event::Message(Message::Notification(it))) => server.take_notice(it),
            Ok(Event::Message(Message::Request(it))) => server.answer(it),
            Ok(Event::Message(Message::Response(_))) => {}
            Ok(Event::Malformed(malformed)) => server::refuse(&malformed),
            Ok(Event::Disk(paths)) => server.disk_changed(paths),
            Err(RecvTimeoutError::Timeout) => server.work(),
            Ok(Event::End) | Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    server.is_shut_down
}

fn read_messages(events: &Sender<Event>, progress: &Progress) {
    let mut input = io::stdin().lock();
    loop {
        let event = match wire::read(&mut input) {
            Ok(Some(read)) => read.map_or_else(Event::Malformed, Event::Message),
            Ok(None) | Err(_) => return drop(events.send(Event::End)),
        };
        if matches!(&event, Event::Message(Message::Notification(it)) if it.method == server::DID_CHANGE)
        {
            progress.is_cancelled.store(true, Ordering::Relaxed);
        }
        if events.send(event).is_err() {
            return;
        }
    }
}
