// The example notebook in a real JupyterLab. jupyter.sh runs it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { expectedAt, folder, launch, measures, press, recorded, view } from "./harness.js";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const token = randomUUID();

function startLab() {
  cpSync(inProject("examples"), join(folder, "examples"), { recursive: true });
  const settings = [
    "--ip=127.0.0.1",
    "--port=0",
    "--no-browser",
    "--allow-root",
    // These three would look things up on the internet.
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
  ];
  const env = {
    HOME: folder,
    JUPYTER_TOKEN: token,
    PATH: [dirname(process.env.SNAPVIZ), process.env.PATH].join(delimiter),
    PYTHONPATH: inProject("src/python"),
    PYTHONDONTWRITEBYTECODE: "1",
  };
  const options = { cwd: join(folder, "examples"), env, stdio: ["ignore", "ignore", "pipe"] };
  return spawn(process.env.JUPYTER_LAB, settings, options);
}

function addressOf(server) {
  return new Promise((resolve, reject) => {
    let log = "";
    server.stderr.on("data", (text) => {
      log += text;
      const [, address] = log.match(/(http:\/\/127\.0\.0\.1:[1-9]\d*)\//) ?? [];
      if (address) resolve(address);
    });
    server.on("exit", () => reject(new Error(log)));
  });
}

const server = startLab();
const browser = await launch();
after(async () => {
  await browser.close();
  if (server.kill()) await once(server, "exit");
});

async function runCommand(page, menu, item) {
  await page.getByRole("menuitem", { name: menu, exact: true }).click();
  await page.locator(".lm-Menu").getByText(item, { exact: true }).click();
}

async function runNotebook(address) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 1000 } });
  page.setDefaultTimeout(120_000);
  const isElsewhere = (url) => url.origin !== address;
  await page.route(isElsewhere, (route) => route.abort());
  await page.goto(`${address}/lab/tree/notebook/memory.ipynb?token=${token}`);
  await page.getByText("| Idle").waitFor();
  await runCommand(page, "Run", "Run All Cells");
  await page.locator(".snapviz[data-ready]").waitFor();
  await page.getByText("MiB a step", { exact: false }).last().waitFor();
  page.setDefaultTimeout(20_000);
  return page;
}

test("a report works as a cell's output, and leaves the notebook alone", async () => {
  const page = await runNotebook(await addressOf(server));
  const report = page.locator(".snapviz");
  const cells = () => page.locator(".jp-Notebook .jp-Cell").count();
  const [cellCount, address] = [await cells(), page.url()];
  assert.deepEqual(await measures(report), expectedAt(recorded("leak"), "peak").measures);
  assert.ok(await report.evaluate((node) => node.scrollWidth <= node.clientWidth));

  await press(report.locator(".sv-bar"), "End");
  assert.deepEqual(await measures(report), expectedAt(recorded("leak"), "end").measures);
  const timeline = view(report, "timeline").locator(".sv-figure");
  for (const key of ["Home", "ArrowRight", "ArrowRight", "+", "0", "0", "Enter"]) {
    await timeline.press(key);
  }
  assert.deepEqual(await measures(report), expectedAt(recorded("leak"), 1).measures);
  assert.ok(await report.locator(".sv-inspector").isVisible());
  await timeline.press("Escape");

  // Each of these letters is a command of the notebook's, such as "add a cell".
  await report.getByRole("searchbox").pressSequentially("main");
  assert.match(await report.locator(".sv-matches").innerText(), /blocks in all/);
  await view(report, "sites").getByRole("link").first().click();
  assert.equal(await view(report, "sites").locator('[aria-current="true"]').count(), 1);
  await press(report.locator(".sv-advice").first(), "Copy");
  await report.getByText("Copied").waitFor();

  const scheme = () => report.evaluate((node) => getComputedStyle(node).colorScheme);
  assert.equal(await scheme(), "light");
  await runCommand(page, "Settings", "Theme");
  await page.locator(".lm-Menu").getByText("JupyterLab Dark", { exact: true }).click();
  await page.locator('body[data-jp-theme-light="false"]').waitFor({ state: "attached" });
  assert.equal(await scheme(), "dark");
  assert.deepEqual([await cells(), page.url()], [cellCount, address]);
  assert.equal(page.context().pages().length, 1);
});
