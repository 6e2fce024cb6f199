// A client of `tfsift server`, which starts when the first Terraform file is opened.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { commands, languages, window, workspace } from "vscode";
import type { ExtensionContext, LogOutputChannel, TextDocument } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

/** By name, as the files have a language only if another extension gives them one. */
const DOCUMENTS = ["**/*.{tf,tfvars,tofu,hcl}", "**/*.{tf,tfvars,tofu}.json"].map((pattern) => ({
  scheme: "file",
  pattern,
}));

/** Not the workspace, where a relative path, or any name on Windows, could find a cloned program. */
const WORKING_DIR = homedir();

let client: LanguageClient | undefined;
/** The last start or stop. Each waits for the one before, so there is never a second server. */
let pending = Promise.resolve();

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel("tfsift", { log: true });
  let isWanted = false;

  const restart = () => {
    isWanted = true;
    pending = pending
      .then(stop)
      .then(() => start(log))
      .catch((error: unknown) => {
        log.error(String(error));
      });
    return pending;
  };
  const startFor = (document: TextDocument) => {
    if (!isWanted && languages.match(DOCUMENTS, document) > 0) {
      void restart();
    }
  };

  context.subscriptions.push(
    log,
    commands.registerCommand("tfsift.restart", restart),
    workspace.onDidOpenTextDocument(startFor),
    workspace.onDidChangeConfiguration((change) => {
      if (isWanted && change.affectsConfiguration("tfsift")) {
        void restart();
      }
    }),
  );
  workspace.textDocuments.forEach(startFor);
}

export function deactivate(): Promise<void> {
  return pending.then(stop);
}

async function start(log: LogOutputChannel): Promise<void> {
  const settings = workspace.getConfiguration("tfsift");
  const command = (settings.get<string>("path") || "tfsift").replace(/^~(?=[/\\])/, homedir);
  try {
    // The client's own report of a missing program names neither the cause nor the setting.
    const options = { cwd: WORKING_DIR, timeout: 10_000 };
    const { stdout } = await promisify(execFile)(command, ["--version"], options);
    log.info(`${command}: ${stdout.trim()}`);
  } catch (error) {
    log.error(String(error));
    void reportUnusable(command, error);
    return;
  }
  client = new LanguageClient(
    "tfsift",
    "tfsift",
    { command, args: ["server"], options: { cwd: WORKING_DIR } },
    {
      documentSelector: DOCUMENTS,
      initializationOptions: { debounce: settings.get<number>("debounce") },
      outputChannel: log,
    },
  );
  await client.start();
}

async function stop(): Promise<void> {
  const stopping = client;
  client = undefined;
  // This fails for a server that has crashed or hangs, which must not keep a new one from starting.
  await stopping?.dispose().catch(() => undefined);
}

async function reportUnusable(command: string, error: unknown): Promise<void> {
  const isMissing = error instanceof Error && "code" in error && error.code === "ENOENT";
  const problem = isMissing
    ? `Cannot find "${command}".`
    : `Cannot run "${command}" (${String(error).trim()}).`;
  const advice = 'Install tfsift, or set "tfsift.path" to its binary.';
  const choice = await window.showErrorMessage(`${problem} ${advice}`, "Open Settings", "Retry");
  if (choice === "Open Settings") {
    await commands.executeCommand("workbench.action.openSettings", "tfsift.path");
  } else if (choice === "Retry") {
    await commands.executeCommand("tfsift.restart");
  }
}
