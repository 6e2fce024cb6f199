// Bundles the extension, and gathers the licences that have to ship with it.

import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  external: ["vscode"],
  platform: "node",
  target: "node20",
  minify: true,
  metafile: true,
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap(
    (it) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(it) ?? [],
  ),
);
const notices = [...packages].sort().map((dir) => {
  const licence = readdirSync(dir).find((it) => /^licen[cs]e/i.test(it));
  if (licence === undefined) {
    throw new Error(`${dir} is bundled, but has no licence file`);
  }
  return `== ${dir.replace(/^.*node_modules\//, "")}\n\n${readFileSync(`${dir}/${licence}`, "utf8")}`;
});
writeFileSync("dist/NOTICES.txt", notices.join("\n"));
copyFileSync("../../LICENSE", "LICENSE");
