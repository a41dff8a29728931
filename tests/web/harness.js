// Builds pages with the program that ctest names in SNAPVIZ, and opens them in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const folder = mkdtempSync(join(tmpdir(), "snapviz-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

/** The path of one of the simulated runs. */
export function example(name) {
  const path = join(folder, `simulated-${name}.pickle`);
  return existsSync(path) ? path : simulate(path, `result = SCENARIOS["${name}"]()`);
}

/** The path of one of the bundled recordings. */
export function recorded(name) {
  return fileURLToPath(new URL(`../../examples/snapshots/${name}.pickle.gz`, import.meta.url));
}

/** The folder with the source of the bundled recordings. */
export const programs = fileURLToPath(new URL("../../examples/programs", import.meta.url));

export function fixture(name) {
  return fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
}

export function snapviz(...words) {
  const options = { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 };
  return execFileSync(process.env.SNAPVIZ, [...words.map(String), "-q"], options);
}

/** Pickles the value of `result`, after running Python with the test helpers imported. */
export function simulate(name, code) {
  const imports = "import pickle; from forms import *; from simulate.scenarios import *";
  const save = `pickle.dump(result, open(${JSON.stringify(name)}, "wb"))`;
  execFileSync("python3", ["-c", `${imports}\n${code}\n${save}`], { cwd: folder });
  return name;
}

let pageCount = 0;

export function render(...words) {
  const path = join(folder, `page-${pageCount++}.html`);
  snapviz(...words, "-o", path);
  return path;
}

export function findProgram(...names) {
  const folders = process.env.PATH.split(delimiter);
  return names.flatMap((name) => folders.map((entry) => join(entry, name))).find(existsSync);
}

export function launch() {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? findProgram("chromium", "chromium-browser"),
    args,
  });
}

/** Runs `use` on the page, and then asserts that it logged no error and made no request. */
export async function withPage(browser, path, use, { hash = "", waits = true, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1366, height: 768 }, ...options });
  const page = await context.newPage();
  const address = pathToFileURL(path).href;
  const problems = [];
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => {
    if (!request.url().startsWith(address) && !/^(data|blob):/.test(request.url())) {
      problems.push(`request: ${request.url()}`);
    }
  });
  try {
    await page.goto(address + hash);
    if (waits) await page.waitForSelector("[data-ready]");
    await use(page);
  } finally {
    await context.close();
    assert.deepEqual(problems, []);
  }
}

export function view(page, name) {
  return page.locator(`.sv-panel:not([hidden]) [data-view="${name}"]`);
}

export function press(scope, name) {
  return scope.getByRole("button", { name, exact: true }).click();
}

export async function goToEvent(page, event) {
  await page.getByLabel("Event", { exact: true }).fill(`${event}`);
  await page.keyboard.press("Enter");
}

/** The top sites' exact bytes, by name. */
export async function siteBytes(page) {
  const rows = view(page, "sites").locator("tbody tr:has([data-value])");
  const read = (all) =>
    all.map(({ cells }) => [cells[3].textContent, Number(cells[0].dataset.value)]);
  return Object.fromEntries(await rows.evaluateAll(read));
}

/** The four measures at the cursor. */
export async function measures(page) {
  const title = await page.locator(".sv-panel:not([hidden]) .sv-readout").getAttribute("title");
  const pairs = title
    .split("\n")
    .slice(1)
    .map((line) => line.split(": "));
  return Object.fromEntries(pairs.map(([name, bytes]) => [name, Number(bytes)]));
}

/** What the command line says of the same moment. */
export function expectedAt(input, at) {
  const result = JSON.parse(snapviz("compare", input, input, "--at", at, "--format", "json"));
  const sites = Object.fromEntries(result.sites.map(({ site, after }) => [site, after]));
  return { sites, measures: result.after.at, event: result.after.event };
}

/** Drags across the timeline, between two shares of its plot's width. */
export async function dragTimeline(page, from, to) {
  const figure = view(page, "timeline").locator(".sv-figure");
  await figure.scrollIntoViewIfNeeded();
  const box = await figure.boundingBox();
  const xOf = (share) => box.x + 76 + share * (box.width - 76 - 312);
  await page.mouse.move(xOf(from), box.y + 200);
  await page.mouse.down();
  await page.mouse.move(xOf(to), box.y + 200, { steps: 3 });
  await page.mouse.up();
}
