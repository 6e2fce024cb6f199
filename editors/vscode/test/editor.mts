// Installs tfsift.vsix in code-server, and uses it through Chromium as a person would.
//
// TFSIFT, CODE_SERVER and CHROMIUM name the programs that are not on PATH. SCREENSHOTS names the
// directory for a picture of each step, by default a new temporary one.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import type { Page } from "playwright-core";

const TIMEOUT = 30_000;

const MAIN = `variable "names" {
  type    = list(string)
  default = ["api", "web"]
}

locals {
  port = 8000 + 80
}

resource "terraform_data" "service" {
  for_each = var.names
  input    = "\${each.key}:\${local.port}"
}
`;

/** Removing the repeated key is a safe fix, which `toset` is not. */
const OUTPUTS = `output "ports" {
  value = {
    api = 80
    api = 80
  }
}
`;

const WORKFLOW = `on: push
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - run: terraform plan -var nmaes=1
`;

/** One file for each other pattern, to type a syntax error into. */
const OTHERS = [
  "a.tofu",
  "b.tfvars",
  "c.tf.json",
  "d.tofu.json",
  "e.tfvars.json",
  "terragrunt.hcl",
];

const tfsift = program("TFSIFT", "tfsift");
const codeServer = program("CODE_SERVER", "code-server");
const executablePath = program("CHROMIUM", "chromium");
const screenshots =
  process.env.SCREENSHOTS ?? fs.mkdtempSync(join(tmpdir(), "tfsift-screenshots-"));
const scratch = fs.mkdtempSync(join(tmpdir(), "tfsift-editor-"));
const password = randomUUID();
const env = {
  ...process.env,
  // conda's code-server needs the Node.js beside it.
  PATH: [dirname(codeServer), process.env.PATH].join(delimiter),
  XDG_CONFIG_HOME: scratch,
  XDG_DATA_HOME: scratch,
  EXTENSIONS_GALLERY: "{}",
  PASSWORD: password,
};
const dirs = [
  "--user-data-dir",
  join(scratch, "data"),
  "--extensions-dir",
  join(scratch, "extensions"),
];

function program(variable: string, name: string): string {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, name));
  const found = process.env[variable] ?? onPath.find((it) => fs.existsSync(it));
  assert(found, `${name} is not on PATH; set ${variable}`);
  return resolve(found);
}

function write(path: string, content: string | object): void {
  fs.mkdirSync(dirname(join(scratch, path)), { recursive: true });
  const text = typeof content === "string" ? content : JSON.stringify(content);
  fs.writeFileSync(join(scratch, path), text);
}

function read(path: string): string {
  return fs.readFileSync(join(scratch, path), "utf8");
}

async function until<T>(what: string, probe: () => T | undefined | false): Promise<T> {
  for (const end = Date.now() + TIMEOUT; Date.now() < end; ) {
    const found = probe();
    if (found) {
      return found;
    }
    await sleep(100);
  }
  throw new Error(`waited in vain for ${what}`);
}

function install(vsix: string): void {
  execFileSync(codeServer, [...dirs, "--install-extension", vsix], { env });
}

/** The extension logs a line for each server that it starts. */
function starts(): number {
  const logs = fs.readdirSync(join(scratch, "data/logs"), { recursive: true, encoding: "utf8" });
  const texts = logs.filter((it) => it.endsWith("tfsift.log")).map((it) => read(`data/logs/${it}`));
  return texts.join("").match(/: tfsift \d/g)?.length ?? 0;
}

/** Stands in for a Terraform extension: it gives `.tf` files a language, and a hover of its own. */
function installNeighbour(): void {
  write("neighbour/package.json", {
    name: "neighbour",
    publisher: "test",
    version: "1.0.0",
    engines: { vscode: "^1.91.0" },
    main: "main.js",
    files: ["main.js"],
    activationEvents: ["onLanguage:terraform"],
    contributes: { languages: [{ id: "terraform", aliases: ["Terraform"], extensions: [".tf"] }] },
  });
  write(
    "neighbour/main.js",
    `exports.activate = () => require("vscode").languages.registerHoverProvider("terraform", {
      provideHover: () => ({ contents: ["From the neighbour"] }),
    });`,
  );
  const vsix = join(scratch, "neighbour.vsix");
  const flags = ["--no-dependencies", "--allow-missing-repository", "--skip-license"];
  execFileSync("vsce", ["package", ...flags, "--out", vsix], { cwd: join(scratch, "neighbour") });
  install(vsix);
}

async function exercise(page: Page, address: string): Promise<void> {
  const problems = page.locator(".markers-panel .monaco-list-row");
  const filter = page.locator(".panel").getByPlaceholder(/^Filter/);
  const finding = problems.filter({ hasText: "for_each" });
  const hover = page.locator(".monaco-hover:visible");
  const language = page.locator("#status\\.editor\\.mode");

  let count = 0;
  const step = async (name: string, body: () => Promise<void>) => {
    try {
      await body();
      console.log(`ok ${name}`);
    } finally {
      await page.screenshot({ path: join(screenshots, `${String(++count)}-${name}.png`) });
    }
  };
  const pick = async (typed: string, label: string) => {
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(typed);
    await page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click();
  };
  const run = (command: string) => pick(`>${command}`, command);
  const focusOn = (name: string) =>
    page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  const open = async (name: string) => {
    await pick(name, name);
    await focusOn(name);
  };
  const backToMain = async () => {
    await run("View: Revert and Close Editor");
    await focusOn("main.tf");
  };
  const goTo = async (line: number, column: number) => {
    await pick(`:${String(line)}:${String(column)}`, `line ${String(line)}`);
  };
  const hoverOverPort = async () => {
    await goTo(12, 36);
    await run("Show or Focus Hover");
    await hover.filter({ hasText: "8080" }).waitFor();
  };
  const saveExpecting = async (name: string, expected: string) => {
    await page.keyboard.press("ControlOrMeta+s");
    await until(`the fixed ${name}`, () => read(`project/${name}`) === expected);
  };

  await page.goto(`${address}?folder=${join(scratch, "project")}`);
  await page.locator("input[type=password]").fill(password);
  await page.keyboard.press("Enter");
  const explorer = page.locator(".explorer-folders-view");

  await step("missing-binary", async () => {
    await explorer.getByText("main.tf").dblclick();
    // The workspace's settings name a working binary, which must not count.
    await page.locator(".notification-toast", { hasText: /Cannot find ".*absent"/ }).waitFor();
    assert.equal(starts(), 0);
  });
  await step("diagnostic", async () => {
    await run("Notifications: Clear All Notifications");
    write("data/Machine/settings.json", { "tfsift.path": tfsift });
    await page.locator(".squiggly-error").first().waitFor();
    await run("Problems: Focus on Problems View");
    assert.match(await finding.innerText(), /list[^]*tfsift/);
    assert.match(await language.innerText(), /Plain Text/);
    await problems.filter({ hasText: "plan.yml" }).first().waitFor();
  });
  await step("quick-fix-menu", async () => {
    await goTo(11, 18);
    await page.keyboard.press("ControlOrMeta+.");
    await page.locator(".action-widget .monaco-list-row", { hasText: "toset" }).waitFor();
  });
  await step("fixed", async () => {
    await page.keyboard.press("Enter");
    await finding.waitFor({ state: "detached" });
    await saveExpecting("main.tf", MAIN.replace("var.names", "toset(var.names)"));
  });
  await step("hover", async () => {
    await hoverOverPort();
    assert.match(await hover.innerText(), /number/);
  });
  await step("restart", async () => {
    const before = starts();
    await run("tfsift: Restart Server");
    await until("a new server", () => starts() > before);
    await open("main.tf");
    await page.keyboard.press("ControlOrMeta+z");
    await finding.first().waitFor();
    assert.equal(await finding.count(), 1);
  });
  await step("fix-on-save", async () => {
    await open("outputs.tf");
    await saveExpecting("outputs.tf", OUTPUTS.replace("    api = 80\n", ""));
    await backToMain();
  });
  await step("patterns", async () => {
    for (const name of OTHERS) {
      await open(name);
      // Only a client that sends the unsaved text can show this.
      await page.keyboard.insertText("}");
      await run("Problems: Focus on Problems View");
      await filter.fill(`**/${name}`);
      await problems.filter({ hasText: name }).first().waitFor();
      await problems
        .filter({ hasText: /tfsift\W*syntax/ })
        .first()
        .waitFor();
      await backToMain();
    }
    await filter.clear();
  });
  await step("beside-another-extension", async () => {
    installNeighbour();
    await page.reload();
    await explorer.getByText("main.tf").dblclick();
    await language.filter({ hasText: "Terraform" }).waitFor();
    await page.locator(".squiggly-error").first().waitFor();
    await hoverOverPort();
    await hover.filter({ hasText: "From the neighbour" }).waitFor();
  });
}

write("project/main.tf", MAIN);
write("project/outputs.tf", OUTPUTS);
write("project/.github/workflows/plan.yml", WORKFLOW);
write("project/.vscode/settings.json", { "tfsift.path": tfsift });
OTHERS.forEach((name) => {
  write(`project/other/${name}`, name.endsWith(".json") ? "{}\n" : "\n");
});
write("data/Machine/settings.json", { "tfsift.path": join(scratch, "absent") });
write("data/User/settings.json", {
  "chat.disableAIFeatures": true,
  "editor.codeActionsOnSave": { "source.fixAll.tfsift": "explicit" },
  "files.autoSave": "off",
  "workbench.quickOpen.closeOnFocusLost": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
});

install(resolve("tfsift.vsix"));

const disabled = ["telemetry", "update-check", "workspace-trust", "proxy"].map(
  (it) => `--disable-${it}`,
);
const server = spawn(codeServer, [...dirs, "--bind-addr", "127.0.0.1:0", ...disabled], {
  env,
  detached: true,
  stdio: ["ignore", "pipe", "inherit"],
});
const closed = once(server, "close");
const stopServer = () => {
  if (server.pid !== undefined && server.exitCode === null && server.signalCode === null) {
    // Its process group holds the extension host and tfsift too.
    process.kill(-server.pid);
  }
};
process.on("exit", stopServer);
process.on("SIGINT", () => process.exit(130));
try {
  let output = "";
  server.stdout.on("data", (chunk) => (output += String(chunk)));
  const address = await until("code-server", () => /http:\/\/127\.0\.0\.1:\d+\//.exec(output)?.[0]);
  const browser = await chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(TIMEOUT);
    await exercise(page, address);
  } finally {
    await browser.close();
  }
} finally {
  console.log(`Screenshots are in ${screenshots}`);
  stopServer();
  await closed;
  fs.rmSync(scratch, { recursive: true, maxRetries: 5 });
}
