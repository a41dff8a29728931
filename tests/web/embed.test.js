// How the build joins the modules into one script.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { folder } from "./harness.js";

function embed(modules) {
  for (const [name, code] of Object.entries(modules)) writeFileSync(join(folder, name), code);
  const program = fileURLToPath(new URL("../../src/web/embed.cmake", import.meta.url));
  const options = ["-DNAME=script", `-DSCRIPT=${join(folder, "main.js")}`, "-DOUTPUT=script.c"];
  return spawnSync("cmake", [...options, "-P", program], { cwd: folder, encoding: "utf8" });
}

test("a module runs once, after those that it imports", () => {
  const { status } = embed({
    "main.js": 'import { b } from "./b.js";\nimport { z } from "./z.js";\nreport(b + z);\n',
    "b.js": 'import { z } from "./z.js";\nexport const b = z * 2;\n',
    "z.js": "export const z = 7;\n",
  });
  assert.equal(status, 0);
  const bytes = readFileSync(join(folder, "script.c"), "utf8").match(/(?<=\\x)../g);
  const results = [];
  new Function("report", Buffer.from(bytes.join(""), "hex").toString())((n) => results.push(n));
  assert.deepEqual(results, [21]);
});

test("two modules may not define one name", () => {
  const forms = ["function draw() {}", "export async function draw() {}", "class draw {}"];
  for (const form of forms) {
    const main = 'import "./b.js";\nfunction draw() {}\n';
    const { status, stderr } = embed({ "main.js": main, "b.js": `${form}\n` });
    assert.equal(status, 1);
    assert.match(stderr, /draw is defined in both\s+\S+main\.js\s+and\s+\S+b\.js/);
  }
});
