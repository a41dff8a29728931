// A short visit in Firefox: opening, links, copying and saving.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { launchFirefox } from "./firefox.js";
import { example, expectedAt, folder, render } from "./harness.js";

const CONTROL = "\uE009";
const firefox = await launchFirefox();
after(() => firefox.close());

async function eventually(isSo) {
  for (let tries = 0; !(await isSo()); tries++) {
    assert.ok(tries < 300, `never came true: ${isSo}`);
    await setTimeout(100);
  }
}

test("a report opens, links, copies and saves", async () => {
  const input = example("fragmentation");
  await firefox.open(`${pathToFileURL(render(input))}#at=300`);
  await eventually(() => firefox.evaluate(() => document.querySelector("[data-ready]") !== null));
  const sites = await firefox.evaluate(() =>
    [...document.querySelectorAll(".sv-sites tbody tr")].map(({ cells }) => [
      cells[3].textContent,
      Number(cells[0].dataset.value),
    ]),
  );
  assert.deepEqual(Object.fromEntries(sites), expectedAt(input, 300).sites);

  await firefox.click(".sv-sites a");
  await eventually(() => firefox.evaluate(() => location.hash.includes("site=")));
  assert.ok(await firefox.evaluate(() => document.querySelectorAll(".sv-selection path").length));

  await firefox.click('[data-view="timeline"] .sv-tools > button:not([hidden])');
  await firefox.click(".sv-stack header button:last-child");
  await firefox.click('input[type="search"]');
  await firefox.chord(CONTROL, "v");
  const pasted = await firefox.evaluate(() => document.activeElement.value);
  assert.match(pasted, /evaluate.py:33:score_batch/);

  for (const [view, format, name, start] of [
    ["addresses", "PNG", "addresses-over-time.png", "\x89PNG"],
    ["timeline", "SVG", "timeline.svg", "<svg"],
  ]) {
    const path = join(folder, name);
    await firefox.click(`[data-view="${view}"] [title="Save as ${format}"]`);
    await eventually(() => existsSync(path) && readFileSync(path, "latin1").startsWith(start));
  }
  assert.deepEqual(firefox.logged, []);
});
