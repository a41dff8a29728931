// The linked views of a report.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { dragTimeline, example, expectedAt, goToEvent, launch, measures } from "./harness.js";
import { press, render, siteBytes, snapviz, view, withPage } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const input = example("training");
const report = render(input);
const linked = async (page, key) => {
  await page.waitForFunction((wanted) => location.hash.includes(`${wanted}=`), key);
  return new URLSearchParams(new URL(page.url()).hash.slice(1));
};

test("figures at the cursor equal those of the command line", () =>
  withPage(browser, report, async (page) => {
    for (const at of ["peak", "end", 0, 333, 1200, "start"]) {
      if (typeof at === "number") await goToEvent(page, at);
      else await press(page.locator(".sv-bar"), at[0].toUpperCase() + at.slice(1));
      const expected = expectedAt(input, at);
      assert.deepEqual(await siteBytes(page), expected.sites);
      assert.deepEqual(await measures(page), expected.measures);
    }
  }));

test("the first screen has the finding and the timeline, at the OOM", () =>
  withPage(browser, render(example("fragmentation")), async (page) => {
    assert.match(await page.locator(".sv-headline").innerText(), /^Out of memory from fragm/);
    const box = await view(page, "timeline").locator(".sv-figure").boundingBox();
    assert.ok(box.y + box.height <= 768);
    for (const name of ["flamegraph", "sites", "segments"]) {
      assert.match(await view(page, name).locator(".sv-caption").innerText(), /the OOM/);
    }
    await press(page.locator(".sv-bar"), "Start");
    await press(page, "OOM");
    assert.deepEqual(await measures(page), expectedAt(example("fragmentation"), "oom").measures);
  }));

test("zooming reveals allocations; the range pans, changes axis and resets", () =>
  withPage(browser, report, async (page) => {
    const stripes = view(page, "timeline").locator("[data-block]");
    assert.equal(await stripes.count(), 0);
    await dragTimeline(page, 0.25, 0.35);
    assert.ok((await stripes.count()) > 10);
    const window = page.locator(".sv-window");
    const before = await window.boundingBox();
    await page.keyboard.down("Shift");
    await dragTimeline(page, 0.8, 0.3);
    await page.keyboard.up("Shift");
    const panned = await window.boundingBox();
    assert.ok(panned.x > before.x + 20 && Math.abs(panned.width - before.width) < 2);
    await page.locator(".sv-strip").click({ position: { x: 800, y: 15 } });
    assert.ok((await window.boundingBox()).x > panned.x + 200);
    await page.getByLabel("X axis").selectOption("events");
    assert.match(await view(page, "timeline").innerText(), /event/);
    await press(view(page, "timeline"), "Reset zoom");
    assert.equal(await window.count(), 0);
  }));

test("bands switch, and hovering reads out what is under the pointer", () =>
  withPage(browser, report, async (page) => {
    const legends = {
      site: "model.py:28:attend",
      stream: "default stream",
      pool: "large pool",
      allocation: "MmBackward0",
      category: "optimizer state",
    };
    for (const [by, name] of Object.entries(legends)) {
      await page.getByLabel("Bands").selectOption(by);
      assert.ok((await view(page, "timeline").locator(".sv-cursor").textContent()).includes(name));
    }
    await view(page, "timeline")
      .locator(".sv-figure")
      .hover({ position: { x: 500, y: 308 } });
    assert.match(
      await view(page, "timeline").locator(".sv-tip").innerText(),
      /parameters: 540 MiB/,
    );
  }));

test("a click pins an allocation, with its stacks, and lights it in the segment map", () =>
  withPage(
    browser,
    report,
    async (page) => {
      const events = JSON.parse(snapviz("events", input, "--format", "json"));
      const wanted = events.find(({ site }) => site === "model.py:28:attend");
      await goToEvent(page, wanted.event + 1);
      await view(page, "events").locator(".sv-current").click();
      const card = page.locator(".sv-inspector");
      assert.match(await card.innerText(), /536,870,912 bytes[^]*Allocated by[^]*Freed by/);
      assert.ok((await card.innerText()).includes(wanted.address));
      assert.equal(await page.locator(".sv-pinned").count(), 1);
      const stack = card.locator(".sv-stack").first();
      assert.doesNotMatch(await stack.innerText(), /_call_impl/);
      await press(stack, "All frames");
      await press(stack, "Copy");
      assert.match(await page.evaluate(() => navigator.clipboard.readText()), /_call_impl/);
      await press(card, "Unpin");
      await view(page, "timeline")
        .locator(".sv-figure")
        .click({ position: { x: 500, y: 308 } });
      await card.waitFor();
      assert.match(await card.innerText(), /not freed\nSite\n.*build_model/);
    },
    { permissions: ["clipboard-read", "clipboard-write"] },
  ));

test("the flamegraph zooms, inverts and changes its frames", () =>
  withPage(browser, report, async (page) => {
    const flame = view(page, "flamegraph");
    const text = () => flame.locator("svg").textContent();
    assert.match(await text(), /backward pass/);
    await flame.locator(".sv-figure").click({ position: { x: 20, y: 75 } });
    assert.doesNotMatch(await text(), /backward pass/);
    await press(flame, "Invert");
    assert.match(await text(), /all allocated memory9.31 GiBaten::softmax/);
    assert.doesNotMatch(await text(), /_call_impl/);
    await flame.getByLabel("Frames").selectOption("python");
    assert.match(await text(), /_call_impl/);
    await flame.getByLabel("Frames").selectOption("all");
    assert.match(await text(), /torch::unwind/);
  }));

test("search highlights its matches and totals them", () =>
  withPage(browser, report, async (page) => {
    await page.getByRole("searchbox").fill("model.py:28");
    assert.equal(
      await page.locator(".sv-matches").innerText(),
      "3.00 GiB here (32%), 60 blocks in all (30 by what freed them)",
    );
    assert.match(await view(page, "sites").locator(".sv-match").innerText(), /attend/);
    for (const name of ["timeline", "segments"]) {
      assert.ok(await view(page, name).locator('path[opacity="0.22"][fill]').count());
    }
    await page.getByRole("searchbox").fill("0x7f0000000001");
    assert.match(
      await page.locator(".sv-matches").innerText(),
      /^12[56] MiB here .* 1 block in all/,
    );
  }));

test("tables sort, and the event list reaches its last row", () =>
  withPage(browser, report, async (page) => {
    await press(view(page, "sites"), "Site");
    assert.match(Object.keys(await siteBytes(page))[0], /^(data|MmBackward0)/);
    await page.locator(".sv-events").evaluate((list) => list.scrollTo(0, 1e9));
    const last = expectedAt(input, "end").event.toLocaleString("en-US");
    await view(page, "events").getByRole("cell", { name: last, exact: true }).waitFor();
  }));

test("the keyboard alone moves the cursor, zooms and pins", () =>
  withPage(browser, report, async (page) => {
    await view(page, "timeline").locator(".sv-figure").focus();
    for (const key of ["Home", "ArrowRight", "ArrowRight", "+", "Enter"])
      await page.keyboard.press(key);
    const link = await linked(page, "pin");
    assert.deepEqual([link.get("at"), link.has("to")], ["1", true]);
    await view(page, "flamegraph").locator(".sv-figure").focus();
    for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
    assert.ok((await linked(page, "root")).get("root"));
  }));

test("a link shows the same thing again, and a broken one does no harm", async () => {
  let hash;
  let picture;
  const pictures = (page) =>
    page.locator(".sv-figure").evaluateAll((all) => all.map((node) => node.innerHTML));
  await withPage(browser, report, async (page) => {
    await goToEvent(page, 700);
    await dragTimeline(page, 0.2, 0.5);
    await page.getByLabel("Bands").selectOption("site");
    await page.getByRole("searchbox").fill("attend");
    hash = `#${await linked(page, "q")}`;
    picture = await pictures(page);
  });
  const withoutBrush = (markup) =>
    markup.map((text) => text.replace(/<rect[^>]*sv-brush[^>]*>/, ""));
  await withPage(
    browser,
    report,
    async (page) => assert.deepEqual(withoutBrush(await pictures(page)), withoutBrush(picture)),
    { hash },
  );
  const broken = "#at=x&by=constructor&pin=99999999&from=9&to=1&root=a.b&panel=7&frames=";
  await withPage(
    browser,
    report,
    async (page) => assert.deepEqual(await measures(page), expectedAt(input, "peak").measures),
    { hash: broken },
  );
});

test("pictures can be saved", () =>
  withPage(browser, report, async (page) => {
    for (const [name, format, start] of [
      ["timeline", "SVG", "<svg"],
      ["addresses", "PNG", "\x89PNG"],
    ]) {
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        press(view(page, name), `Save as ${format}`),
      ]);
      assert.equal(readFileSync(await download.path(), "latin1").slice(0, 4), start);
    }
  }));
