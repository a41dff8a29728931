// Pages without scripts, in other pages, in narrow windows, and with hostile names.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { example, expectedAt, fixture, folder, launch, measures, render } from "./harness.js";
import { simulate, siteBytes, snapviz, view, withPage } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const report = render(example("leak"));

function host(name, body) {
  const path = join(folder, name);
  writeFileSync(path, `<!doctype html><meta charset="utf-8">${body}`);
  return path;
}

test("with scripts off, every view is still there", () =>
  withPage(
    browser,
    report,
    async (page) => {
      for (const name of ["timeline", "flamegraph", "segments", "addresses"]) {
        assert.ok((await view(page, name).locator("svg").boundingBox()).height > 100, name);
      }
      assert.match(await view(page, "sites").innerText(), /track_outputs/);
      assert.equal(await page.locator("button").count(), 0);
    },
    { javaScriptEnabled: false, waits: false },
  ));

test("every kind of page starts for every kind of input", async () => {
  const inputs = ["snapshot-plain", "profile-chrome", "profile-levels"].map((name) =>
    fixture(`forms/${name}.json`),
  );
  inputs.push(simulate("bare.pickle", "result = tiny_snapshot()['segments']"));
  const pages = inputs.flatMap((input) => [
    ["report", input],
    ["segments", input],
    ["compare", input, inputs[0]],
  ]);
  pages.push(
    ["report", fixture("summary-schema-1.json")],
    ["timeline", inputs[0], "--from", 2, "--to", 2],
  );
  for (const words of pages) {
    await withPage(browser, render(...words), async (page) => {
      assert.doesNotMatch(
        await page.locator(".sv-content").innerHTML(),
        /\bNaN\b[^+/]|undefined/,
        `${words}`,
      );
    });
  }
});

test("two fragments disturb neither each other nor their host", () => {
  const fragments = ["leak", "training"].map((name) =>
    snapviz(example(name), "--fragment", "-o", "-"),
  );
  const style = "<style>h2, td { color: rgb(255, 0, 0); font-size: 40px }</style>";
  const path = host(
    "host.html",
    `${style}<h2 id="own">Host</h2><table id="data"><tr><th>a</table>${fragments.join("")}`,
  );
  return withPage(browser, path, async (page) => {
    await page.waitForFunction(() => document.querySelectorAll("[data-ready]").length === 2);
    const [first, second] = await page.locator(".snapviz").all();
    await first.locator(".sv-bar").getByRole("button", { name: "End", exact: true }).click();
    assert.deepEqual(await measures(first), expectedAt(example("leak"), "end").measures);
    assert.deepEqual(await measures(second), expectedAt(example("training"), "peak").measures);
    const size = (locator) => locator.evaluate((node) => getComputedStyle(node).fontSize);
    assert.equal(await size(page.locator("#own")), "40px");
    assert.equal(await size(second.locator("td").first()), "14px");
    assert.equal(await page.locator("#data button").count(), 0);
    assert.equal(new URL(page.url()).hash, "");
  });
});

test("a notebook's weightier rules change nothing in a fragment", async () => {
  const style = `<style>
    .notebook .output h1:first-child, .notebook .output h1 { font-size: 30px; margin: 20px 0 }
    .notebook .output * + p, .notebook .output header { margin-top: 1em; display: block }
    .notebook .output tbody tr:nth-child(odd) td { padding: 12px; text-align: right }
  </style>`;
  const fragment = snapviz(example("leak"), "--fragment", "-o", "-");
  const body = `<div class="notebook"><div class="output">${fragment}</div></div>`;
  const layouts = [];
  const boxes = (all) => all.map((node) => JSON.stringify(node.getBoundingClientRect()));
  for (const path of [host("plain.html", body), host("notebook.html", style + body)]) {
    await withPage(browser, path, async (page) => {
      layouts.push(await page.locator("h1, header, p, td").evaluateAll(boxes));
    });
  }
  assert.deepEqual(layouts[1], layouts[0]);
});

test("a page works in a sandboxed frame", () => {
  const source = readFileSync(report, "utf8").replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  const path = host(
    "frame.html",
    `<iframe sandbox="allow-scripts" width="1200" height="700" srcdoc="${source}"></iframe>`,
  );
  return withPage(
    browser,
    path,
    async (page) => {
      const frame = page.frameLocator("iframe");
      await frame.locator(".sv-bar").getByRole("button", { name: "End", exact: true }).click();
      assert.deepEqual(await measures(frame), expectedAt(example("leak"), "end").measures);
    },
    { waits: false },
  );
});

test("a narrow window needs no sideways scrolling, and the theme switches", () =>
  withPage(
    browser,
    report,
    async (page) => {
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
      const scheme = () =>
        page.locator(".snapviz").evaluate((node) => getComputedStyle(node).colorScheme);
      assert.equal(await scheme(), "dark");
      await page.getByText("Theme").click();
      assert.equal(await scheme(), "light");
    },
    { viewport: { width: 390, height: 800 }, colorScheme: "dark" },
  ));

test("markup in names stays text", () => {
  const hostile = "</script><img src=x id=injected>";
  const input = simulate(
    "hostile.pickle",
    `result = tiny_snapshot()
for item in result["device_traces"][0]:
    item["user_metadata"] = "${hostile}"
    for frame in item["frames"]:
        frame["name"] = "${hostile}"
for half in result["external_annotations"]:
    half["name"] = "${hostile}"`,
  );
  return withPage(
    browser,
    render(input, "--group-by", "site"),
    async (page) => {
      assert.ok(Object.keys(await siteBytes(page))[0].endsWith(hostile));
      assert.ok((await view(page, "flamegraph").textContent()).includes(hostile));
      assert.ok((await page.locator(".sv-inspector dl").innerText()).includes(hostile));
      assert.equal(await page.locator("#injected").count(), 0);
    },
    { hash: "#pin=0" },
  );
});

test("the switcher opens on the worst rank and reaches the others", () =>
  withPage(browser, render(example("leak"), example("fragmentation")), async (page) => {
    assert.deepEqual(await measures(page), expectedAt(example("fragmentation"), "oom").measures);
    await page.getByLabel("Showing").selectOption("simulated-leak.pickle");
    assert.deepEqual(await measures(page), expectedAt(example("leak"), "peak").measures);
    await page.waitForURL(/panel=1/);
  }));

test("the differential flamegraph shows savings, and zooms, inverts and searches", () =>
  withPage(
    browser,
    render("compare", example("training"), example("fused-attention")),
    async (page) => {
      const changes = view(page, "changes");
      assert.match(await changes.locator("svg").textContent(), /aten::softmax-3.00 GiB/);
      await changes.getByRole("button", { name: "Invert" }).click();
      await changes.locator(".sv-figure").click({ position: { x: 20, y: 55 } });
      assert.doesNotMatch(await changes.locator("svg").textContent(), /scaled_dot/);
      await changes.getByLabel("Frames").selectOption("python");
      assert.match(await changes.locator("svg").textContent(), /_call_impl/);
      await changes.getByRole("searchbox").fill("softmax");
      assert.equal(await page.locator(".sv-matches").innerText(), "-3.00 GiB in matches");
    },
  ));
