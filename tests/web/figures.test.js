// Every figure and shape that the script draws is true.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { sizeText } from "../../src/web/widgets/format.js";
import { dragTimeline, example, expectedAt, fixture, folder, goToEvent } from "./harness.js";
import { launch, measures, press, render, simulate, siteBytes, snapviz } from "./harness.js";
import { view, withPage } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const input = example("training");
const report = render(input);
const figure = (page, name) => view(page, name).locator(".sv-figure");
const tip = (page, name) => view(page, name).locator(".sv-tip").innerText();
const eventsOf = (path, ...words) =>
  JSON.parse(snapviz("events", path, "--format", "json", ...words));

/** The y of a staircase's path in each pixel column, as far as it runs to the right. */
function levels(path) {
  const [, startX, startY, rest] = path.match(/^M([\d.]+) ([\d.]+)([^L]*)/);
  const ys = [];
  let [x, y] = [Number(startX), Number(startY)];
  for (const [, command, value] of rest.matchAll(/([HV])([\d.]+)/g)) {
    if (command === "V") y = Number(value);
    else for (; x < Number(value); x++) ys.push(y);
  }
  return ys;
}

/** Runs in the page. C's pictures and the script's have the same parts. */
function readTimeline(svg) {
  const paths = (selector) => [...svg.querySelectorAll(selector)];
  const bands = paths(".sv-fill path, .sv-layers path");
  const curves = [...bands, ...paths(".sv-reserved")];
  const texts = paths("text").map((node) => node.textContent);
  return {
    curves: Object.fromEntries(curves.map((p) => [p.getAttribute("fill"), p.getAttribute("d")])),
    pauses: paths(".sv-pause").map((p) => p.getAttribute("d").match(/[\d.]+/g)),
    periods: paths(".sv-step, .sv-phase").map((box) => [
      box.x.baseVal.value,
      box.width.baseVal.value,
    ]),
    words: texts.filter((text) => /idle|peak|^step/.test(text)).sort(),
    legend: texts.slice(texts.findIndex((text) => text.startsWith("At "))),
  };
}

/** Reads a view as C drew it, and as the script does at the width that gives it the same pixels. */
async function bothDrawings(path, name, width, read) {
  const drawings = [];
  const collect = async (page) =>
    drawings.push(await view(page, name).locator("svg").first().evaluate(read));
  await withPage(browser, path, collect, { javaScriptEnabled: false, waits: false });
  await withPage(browser, path, collect, { viewport: { width, height: 768 } });
  return drawings;
}

function assertNear(got, wanted, slack, what) {
  assert.equal(got.length, wanted.length, what);
  const off = got.findIndex((value, i) => !(Math.abs(value - wanted[i]) <= slack));
  assert.equal(off, -1, `${what}: ${got[off]} against ${wanted[off]}`);
}

const compiling = simulate(
  "compiling.pickle",
  `result = train(Recipe(annotated=False))
for number, item in enumerate(result["device_traces"][0]):
    item["time_us"] += 39_000_000 * (number > 120) + 5_000_000 * (number > 700)`,
);

test("the script's timeline is C's, and idle time takes little of it", async () => {
  for (const words of [
    [compiling, "--at", 900],
    [example("fragmentation"), "--group-by", "site", "--to", 900],
  ]) {
    const [fromC, fromScript] = await bothDrawings(
      render(...words),
      "timeline",
      1348,
      readTimeline,
    );
    assert.deepEqual(fromScript.legend, fromC.legend);
    assert.deepEqual(fromScript.words, fromC.words);
    assert.ok(Object.keys(fromScript.curves).length > 5);
    for (const [color, path] of Object.entries(fromScript.curves)) {
      const shares = levels(path).map((y) => (312 - y) / 290);
      const wanted = levels(fromC.curves[color]).map((y) => (344 - y) / 320);
      assertNear(shares, wanted, 0.002, color);
    }
    const edges = (pauses, left) =>
      pauses.flatMap((numbers) => [numbers[0] - left, numbers[3] - left]);
    assertNear(edges(fromScript.pauses, 76), edges(fromC.pauses, 68), 0.2, "pauses");
    const boxes = (periods, left) => periods.flatMap(([x, width]) => [x - left, width]);
    assertNear(boxes(fromScript.periods, 76), boxes(fromC.periods, 68), 0.2, "periods");
    if (words[0] === compiling) {
      assert.ok(fromC.periods.length > 10);
      assert.deepEqual(fromC.words.slice(0, 2), ["39 s idle", "5 s idle"]);
      assert.ok(fromC.pauses.every((numbers) => numbers[3] - numbers[0] < 25));
    }
  }
});

/** Runs in the page: the labels past an OOM, and each part's edges as shares of the capacity's line. */
function readCompletion(svg) {
  const boxOf = (selector) => svg.querySelector(selector).getBBox();
  const [line, estimate] = [boxOf(".sv-capacity"), boxOf(".sv-completion")];
  const bottom = estimate.y + estimate.height;
  const texts = [...svg.querySelectorAll("text")].map((node) => node.textContent);
  return {
    words: texts.filter((text) => /needs|reach|to come|not recorded|peak/.test(text)).sort(),
    shares: [".sv-completion", ".sv-reserved", ".sv-fill, .sv-layers"]
      .map(boxOf)
      .flatMap((box) => [box.width / line.width, (bottom - box.y) / (bottom - line.y)]),
  };
}

// Here C narrows its columns and the script takes fewer, so their outlines are compared.
test("the script's estimate past an OOM is C's", async () => {
  const path = render(example("fragmentation"));
  const [fromC, fromScript] = await bothDrawings(path, "timeline", 1348, readCompletion);
  assert.equal(fromC.words.length, 5);
  assert.deepEqual(fromScript.words, fromC.words);
  assertNear(fromScript.shares, fromC.shares, 0.005, "shares");
});

/** Runs in the page: the boxes of the segments that have any free space, and the pools' totals. */
function readSegments(svg) {
  const free = svg.querySelector('path[opacity="0.2"], path[fill-opacity="0.2"]');
  const boxes = [...free.getAttribute("d").matchAll(/M([\d.]+) [\d.]+h([\d.]+)v([\d.]+)/g)];
  return {
    boxes: boxes.map((match) => match.slice(1).join(" ")),
    totals: svg.closest("section").textContent.match(/[\d.,]+ (segments?|[KMG]?i?B)/g),
  };
}

test("the script's segment map is C's", async () => {
  const path = render("segments", example("fragmentation"), "--at", "end");
  const [fromC, fromScript] = await bothDrawings(path, "segments", 1340, readSegments);
  assert.deepEqual(fromScript.totals.sort(), fromC.totals.sort());
  assert.ok(fromScript.boxes.length > 3);
  assert.deepEqual(
    fromScript.boxes.filter((box) => !fromC.boxes.includes(box)),
    [],
  );
});

test("a long segment is one shape, and a hole's tooltip is its own and stays fresh", () => {
  const pinned = simulate(
    "pinned.pickle",
    `starts = [GIB * i for i in range(3)]
trace = [entry("segment_alloc", start, 400 * MIB) for start in starts]
trace += [entry("alloc", start + 100 * MIB, 20 * MIB) for start in starts]
def blocks(at):
    return [block(at, 100 * MIB, "inactive"), block(at + 100 * MIB, 20 * MIB), block(at + 120 * MIB, 280 * MIB, "inactive")]
result = {"segments": [segment(start, blocks(start)) for start in starts], "traces": trace}`,
  );
  return withPage(browser, render("segments", pinned), async (page) => {
    const { boxes } = await figure(page, "segments").locator("svg").evaluate(readSegments);
    assert.equal(boxes.length, 3);
    const first = await figure(page, "segments").locator('path[opacity="0.2"]').boundingBox();
    await page.mouse.move(first.x + first.width - 20, first.y + 5);
    assert.match(await tip(page, "segments"), /^280 MiB free\n/);
    await page.mouse.move(first.x + 20, first.y + 5);
    assert.match(await tip(page, "segments"), /^100 MiB free\n/);
    await figure(page, "segments").focus();
    for (let i = 0; i < 3; i++) await page.keyboard.press("ArrowLeft");
    assert.match(await tip(page, "segments"), /^400 MiB free\n/);
  });
});

test("the timeline's tooltip gives a whole band, zoomed or searching", () =>
  withPage(browser, report, async (page) => {
    await page.getByRole("searchbox").fill("model.py:28");
    for (const zooms of [false, true]) {
      if (zooms) await dragTimeline(page, 0.25, 0.35);
      const band = view(page, "timeline").locator('.sv-layers [fill="#dd5a34"][opacity="1"]');
      const point = await band.first().evaluate((path) => {
        const { x, y, width, height } = path.getBBox();
        const points = Array.from({ length: 2500 }, (_, i) => ({
          x: Math.floor(x + ((i % 50) * width) / 50) + 0.5,
          y: y + (Math.floor(i / 50) * height) / 50,
        }));
        return points.find((p) => [-2, 2].every((dy) => path.isPointInFill({ ...p, y: p.y + dy })));
      });
      await figure(page, "timeline").hover({ position: point });
      const text = await tip(page, "timeline");
      const [, event] = text.replaceAll(",", "").match(/event (\d+)/);
      const options = ["--at", event, "--group-by", "category"];
      const [, whole] = snapviz("summary", input, ...options).match(/(\S+ \S+) +\S+% +activations/);
      assert.ok(text.includes(`activations: ${whole}, of which`), text);
    }
  }));

test("a zoomed flamegraph stays on its frame, and empty views say why", () =>
  withPage(browser, report, async (page) => {
    const flame = view(page, "flamegraph");
    await flame.getByText("backward pass").click({ force: true });
    await goToEvent(page, 5);
    const text = await flame.locator("svg").textContent();
    assert.match(text, /backward pass0 BThis frame holds nothing at event 5\.$/);
    await press(flame, "Reset zoom");
    await press(page.locator(".sv-bar"), "Start");
    assert.match(await flame.textContent(), /Nothing is held at the start/);
    assert.match(await view(page, "sites").innerText(), /Nothing is allocated at the start/);
    assert.match(await view(page, "segments").innerText(), /No memory is reserved at the start/);
    await page.getByLabel("Bands").selectOption("site");
    assert.match(await view(page, "addresses").textContent(), /by inferred category.*activations/s);
  }));

test("a grouped flamegraph follows the cursor, and its groups are C's", async () => {
  for (const group of ["category", "site", "allocation", "segment"]) {
    await withPage(browser, render("flamegraph", input, "--group-by", group), async (page) => {
      await goToEvent(page, 333);
      const words = ["--group-by", group, "--at", 333, "--format", "folded", "-o", "-"];
      const totals = new Map();
      for (const line of snapviz("flamegraph", input, ...words)
        .trim()
        .split("\n")) {
        const name = group === "segment" ? "all reserved memory" : line.split(";")[0];
        totals.set(name, (totals.get(name) ?? 0) + Number(line.split(" ").at(-1)));
      }
      const [name, bytes] = [...totals].sort((a, b) => b[1] - a[1])[0];
      await figure(page, "flamegraph").press(group === "segment" ? "ArrowUp" : "ArrowDown");
      const [title, detail] = (await tip(page, "flamegraph")).split("\n");
      assert.ok(detail.startsWith(sizeText(bytes)), `${group}: ${detail}`);
      assert.equal(title.split(" 0x")[0], name.split(" 0x")[0]);
    });
  }
});

test("the timeline of a run that died ends at its OOM, unless the teardown is asked for", () => {
  const died = simulate(
    "died.pickle",
    `trace = [entry("alloc", i * GIB, GIB) for i in range(9)] + [entry("oom", 0, GIB, device_free=0)]
trace += [entry(action, i * GIB, GIB) for i in range(9) for action in ("free_requested", "free_completed")]
for number, item in enumerate(trace):
    item["time_us"] = 1000 + (number if number < 10 else number * 10)
result = {"segments": [], "traces": trace}`,
  );
  const oomShare = async (page) => {
    const line = figure(page, "timeline").locator('path[stroke="#e23c48"]');
    const x = await line.evaluate((node) => node.getBBox().x);
    return (x - 76) / ((await figure(page, "timeline").boundingBox()).width - 388);
  };
  return withPage(browser, render(died), async (page) => {
    assert.ok((await oomShare(page)) > 0.7);
    assert.match(await view(page, "segments").innerText(), /was free: .* and 0 B on the device/);
    await press(page.locator(".sv-bar"), "End");
    assert.ok((await oomShare(page)) < 0.1);
    await press(page, "Teardown");
    assert.ok((await oomShare(page)) > 0.7);
    assert.deepEqual(await measures(page), expectedAt(died, "oom").measures);
  });
});

test("a tooltip's phase and range are those of one event", () =>
  withPage(browser, report, async (page) => {
    const seen = new Set();
    for (let x = 80; x < 330; x += 2) {
      await figure(page, "timeline").hover({ position: { x, y: 30 } });
      const text = await tip(page, "timeline");
      const [, phase] = text.match(/\nin step \d+, (\w+)/) ?? [];
      if (text.includes("in Optimizer.step")) seen.add(phase);
    }
    assert.deepEqual([...seen], ["optimizer"]);
  }));

test("a profile offers only the bands that it records", async () => {
  const offered = { levels: ["category"], chrome: ["category", "site", "allocation"] };
  for (const [name, groupings] of Object.entries(offered)) {
    const options = (page) => page.getByLabel("Bands").locator("option").allTextContents();
    const check = async (page) => assert.deepEqual(await options(page), groupings);
    await withPage(browser, render(fixture(`forms/profile-${name}.json`)), check);
  }
  const words = [fixture("forms/profile-levels.json"), "--group-by", "pool", "--format", "svg"];
  assert.match(snapviz("timeline", ...words, "-o", "-"), /pool not recorded/);
});

test("past its budget a page merges allocations, stays exact, and shows what it lacks", async () => {
  const large = simulate("a large.pickle", "result = train(Recipe(steps=340, layers=4, batch=1))");
  // With a second file, each panel gets a smaller share of the page.
  const small = simulate(
    "small.pickle",
    "result = tiny_snapshot(); del result['device_traces'][0][3]",
  );
  const events = eventsOf(large);
  let command;
  await withPage(browser, render(large, small, "--frames", "python"), async (page) => {
    assert.deepEqual(await siteBytes(page), expectedAt(large, "peak").sites);
    await goToEvent(page, 50000);
    const expected = expectedAt(
      large,
      await page.getByLabel("Event", { exact: true }).inputValue(),
    );
    assert.deepEqual(await measures(page), expected.measures);
    assert.deepEqual(await siteBytes(page), expected.sites);

    const site = "model.py:28:attend";
    const count = events.filter((row) => row.action === "alloc" && row.site === site).length;
    await view(page, "sites").getByRole("link", { name: site }).click();
    const found = await page.locator(".sv-matches:visible").innerText();
    assert.ok(found.startsWith(`${sizeText(expected.sites[site])} here`), found);
    assert.ok(found.endsWith(`${count.toLocaleString("en-US")} blocks in all`), found);

    const segments = await view(page, "segments").textContent();
    const free = expected.measures.reserved - expected.measures.active;
    assert.ok(segments.includes(`free (${sizeText(free)}) or merged`));
    assert.doesNotMatch(segments, /largest free/);

    await page.evaluate(() => scrollTo(0, 0));
    assert.equal(await page.locator(".sv-gaps").count(), 0);
    await dragTimeline(page, 0.5, 0.51);
    assert.equal(await page.locator(".sv-gaps").count(), 1);
    let gaps = 0;
    for (let x = 100; x < 900; x += 100) {
      await figure(page, "timeline").hover({ position: { x, y: 30 } });
      const gap = (await tip(page, "timeline"))
        .replaceAll(",", "")
        .match(/at most (.*) allocated\nevents (\d+) to (\d+)/);
      if (!gap) continue;
      const within = events.slice(gap[2] - 1, Number(gap[3]) + 1);
      assert.equal(gap[1], sizeText(Math.max(...within.map((row) => row.allocated))));
      gaps++;
    }
    assert.ok(gaps > 4);
    command = await view(page, "timeline").locator(".sv-note code").innerText();
  });

  const [, from, to] = command.match(/-d 0 --frames python --from (\d+) --to (\d+) -o /);
  const PATH = `${dirname(process.env.SNAPVIZ)}:${process.env.PATH}`;
  execSync(command, { cwd: folder, env: { ...process.env, PATH } });
  await withPage(browser, join(folder, `a large.${from}-${to}.html`), async (page) => {
    assert.match(await page.locator(".sv-excerpt").innerText(), /is an excerpt: events/);
    const last = events.findLast(
      (row) => row.event <= to && row.action === "alloc" && row.site.startsWith("model.py"),
    );
    const freed = events.find((row) => row.event > last.event && row.address === last.address);
    await goToEvent(page, last.event);
    await figure(page, "timeline").press("Enter");
    const lifetime = (await page.locator(".sv-inspector dl").innerText()).replaceAll(",", "");
    assert.ok(lifetime.includes(`from event ${last.event} to event ${freed.event}`), lifetime);
  });
});

test("an excerpt knows when its blocks began and ended outside it", () => {
  const events = eventsOf(input);
  const born = events.find(
    ({ site, action }) => action === "alloc" && site === "model.py:28:attend",
  );
  const freed = events.find((row) => row.event > born.event && row.address === born.address);
  const path = render(input, "--from", born.event, "--to", born.event + 2, "--at", born.event);
  return withPage(browser, path, async (page) => {
    await figure(page, "timeline").press("Enter");
    const lifetime = `to event ${freed.event} (after this excerpt)`;
    assert.ok((await page.locator(".sv-inspector dl").innerText()).includes(lifetime));
  });
});

test("the script describes each site's blocks and maker as C does", async () => {
  const read = (rows) =>
    rows.slice(0, 8).map(({ cells }) => [2, 3, 4].map((i) => cells[i]?.textContent ?? ""));
  const tables = [];
  const collect = async (page) =>
    tables.push(await view(page, "sites").locator("tbody tr").evaluateAll(read));
  await withPage(browser, render(input, "--static"), collect, { waits: false });
  await withPage(browser, report, collect);
  assert.deepEqual(tables[1].sort(), tables[0].sort());
  assert.ok(tables[0].some(([blocks]) => blocks.includes(" × ")));
  assert.ok(tables[0].some(([, , maker]) => maker));
});
