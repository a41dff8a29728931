// Links, the pinned card, and what must stay in view or in place.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { dragTimeline, example, expectedAt, folder, goToEvent, launch } from "./harness.js";
import {
  measures,
  press,
  programs,
  recorded,
  render,
  simulate,
  snapviz,
  view,
  withPage,
} from "./harness.js";

const browser = await launch();
after(() => browser.close());
const oomReport = render(example("fragmentation"));
const report = render(example("training"));
const figure = (page, name) => view(page, name).locator(".sv-figure");
const dimmed = (page, name) => view(page, name).locator('[opacity="0.22"]:is([fill], .sv-fill)');

function overlap(a, b) {
  const meet = (at, size) => a[at] < b[at] + b[size] && b[at] < a[at] + a[size];
  return meet("x", "width") && meet("y", "height");
}

test("a site's link selects it in every view", () =>
  withPage(browser, report, async (page) => {
    const link = view(page, "sites").getByRole("link", { name: "model.py:28:attend" });
    await link.press("Enter");
    assert.equal(
      await page.locator(".sv-matches").innerText(),
      "3.00 GiB here (32%), 30 blocks in all",
    );
    for (const name of ["timeline", "segments", "addresses"]) {
      assert.ok(await dimmed(page, name).count(), name);
    }
    assert.ok(await view(page, "addresses").locator(".sv-selection path").count());
    assert.ok(await view(page, "flamegraph").locator('g[opacity="0.3"]').count());
    await page.waitForURL(/site=model/);
    await page.keyboard.press("Enter");
    assert.equal(await dimmed(page, "timeline").count(), 0);
  }));

test("a line that only calls others selects what they allocate, and no match dims nothing", () =>
  withPage(browser, render(recorded("training"), "--source", programs), async (page) => {
    const found = () => page.locator(".sv-matches").innerText();
    const links = page.locator("[data-site]:not(table *):visible");
    assert.ok((await links.count()) > 0);
    for (const site of new Set(await links.allInnerTexts())) {
      await links.getByText(site, { exact: true }).first().click();
      assert.match(await found(), /blocks? in all/, site);
    }
    await page.evaluate(() => (location.hash = "site=train.py:13:main"));
    await page.getByText("of it in what the line calls").waitFor();
    const source = await view(page, "sites").locator(".sv-source").first().innerText();
    await page.getByRole("searchbox").fill(source);
    assert.equal(await view(page, "sites").locator("tbody tr:first-child.sv-match").count(), 1);
    await page.getByRole("searchbox").fill("nothing has this name");
    assert.equal(await found(), "No match");
    assert.equal(await dimmed(page, "timeline").count(), 0);
  }));

test("in a narrow window, sites keep their line numbers and the bar hides no focus", async () => {
  const path = render(recorded("training"), "--source", programs);
  for (const width of [700, 390]) {
    const check = async (page) => {
      const rows = await page
        .locator("td:has(> .sv-source:only-child)")
        .evaluateAll((cells) => cells.map((cell) => cell.offsetHeight));
      assert.ok(rows.length > 0 && Math.max(...rows) < 80, `${rows}`);
      const roomAfter = (files) =>
        files.map(
          (file) =>
            file.closest("td").getBoundingClientRect().right - file.getBoundingClientRect().right,
        );
      const rooms = await view(page, "sites").locator(".sv-cut").evaluateAll(roomAfter);
      assert.ok(rooms.length > 5 && Math.min(...rooms) > 60, `${rooms}`);
      await view(page, "sites").getByRole("link").first().press("Enter");
      for (let i = 0; i < 14; i++) {
        await page.keyboard.press("Shift+Tab");
        const focus = page.locator(".sv-views :focus");
        if ((await focus.count()) === 0) break;
        assert.ok(!overlap(await focus.boundingBox(), await page.locator(".sv-bar").boundingBox()));
      }
    };
    await withPage(browser, path, check, { viewport: { width, height: 800 } });
  }
});

test("a comparison's links work when its pictures are PNG", () => {
  const sides = [example("training"), example("fused-attention")];
  return withPage(browser, render("compare", ...sides, "--image", "png"), async (page) => {
    await view(page, "sites").getByRole("link").first().click();
    assert.match(await page.locator(".sv-matches").innerText(), /^3.00 GiB → 0 B/);
    assert.ok((await view(page, "before").locator(".sv-selection").boundingBox()).height > 50);
  });
});

test("the address picture names the block under the pointer, and a click pins it", () =>
  withPage(browser, oomReport, async (page) => {
    const plot = view(page, "addresses").locator(".sv-plot");
    await plot.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await plot.boundingBox();
    await page.mouse.move(x + width * 0.9, y + height - 2);
    const tip = await view(page, "addresses").locator(".sv-tip").innerText();
    const [, size, site] = tip.match(/^([\d.]+ MiB): (.*)\nin a segment of .*\nat event/);
    await page.mouse.click(x + width * 0.9, y + height - 2);
    const card = await page.locator(".sv-inspector").innerText();
    assert.ok(card.includes(size) && card.includes(site), card);
  }));

test("a comparison links its sites to both timelines, which fit a phone", () =>
  withPage(
    browser,
    render("compare", example("training"), example("fused-attention")),
    async (page) => {
      for (const side of ["before", "after"]) {
        const outside = await view(page, side).evaluate(
          (section) =>
            [...section.querySelectorAll('text:not([visibility="hidden"]), path')].filter(
              (node) => node.getBoundingClientRect().right > innerWidth,
            ).length,
        );
        assert.equal(outside, 0);
      }
      const link = page.locator(".sv-lead").getByRole("link").first();
      const site = await link.innerText();
      await link.click();
      assert.match(await page.locator(".sv-matches").innerText(), /^3.00 GiB → 0 B \(-3.00 GiB\)/);
      assert.equal(await view(page, "sites").locator('[aria-current="true"]').innerText(), site);
      assert.ok(await view(page, "changes").locator('g[opacity="0.3"]').count());
      const curve = await view(page, "before").locator(".sv-selection").boundingBox();
      assert.ok(curve.height > 50 && (await dimmed(page, "after").count()));
    },
    { viewport: { width: 390, height: 800 } },
  ));

test("the failed request can be pinned; its card covers nothing, and Escape closes it", async () => {
  const [oom] = JSON.parse(snapviz("summary", example("fragmentation"), "--format", "json"))
    .inputs[0].devices[0].ooms;
  for (const width of [1366, 700]) {
    const check = async (page) => {
      const card = page.locator(".sv-inspector");
      await press(page, "Pin the failed request");
      const text = await card.innerText();
      assert.ok(text.includes(`${oom.size.toLocaleString("en-US")} bytes`));
      assert.match(text, /^Failed request[^]*fragmentation[^]*Requested by[^]*score_batch/);
      assert.equal(await page.locator(".sv-failed").count(), 1);
      for (const section of await page.locator("section").all()) {
        assert.ok(!overlap(await card.boundingBox(), await section.boundingBox()));
      }
      const places = [page.getByRole("searchbox"), figure(page, "flamegraph"), card.locator("pre")];
      for (const place of places) {
        await figure(page, "timeline").press("Enter");
        await place.press("Escape");
        assert.ok(await card.isHidden());
      }
      assert.equal(await page.locator(".sv-figure:focus-visible").count(), 1);
    };
    await withPage(browser, oomReport, check, { viewport: { width, height: 768 } });
  }
});

test("a zoomed timeline follows the cursor, and a double click only resets", () =>
  withPage(browser, oomReport, async (page) => {
    const timeline = figure(page, "timeline");
    await dragTimeline(page, 0.1, 0.11);
    for (const [button, label] of [
      ["Peak", /peak \d/],
      ["End", /out of memory/],
    ]) {
      await press(page.locator(".sv-bar"), button);
      assert.match(await timeline.textContent(), label);
      assert.equal(await timeline.locator(".sv-cursor > path").count(), 1);
    }
    const before = await measures(page);
    await timeline.dblclick({ position: { x: 100, y: 305 } });
    await page.waitForTimeout(500);
    assert.ok(await page.locator(".sv-inspector").isHidden());
    assert.equal(await page.locator(".sv-window").count(), 0);
    assert.deepEqual(await measures(page), before);
  }));

test("close up, the OOM keeps its label beside the note on what lies below the axis", () => {
  const close = simulate(
    "close.pickle",
    `trace = [entry("alloc", 0, 100 * MIB)] + [entry("alloc", (100 + i) * MIB, MIB) for i in range(9)]
result = {"segments": [], "traces": trace + [entry("oom", 0, GIB, device_free=0)]}`,
  );
  const check = async (page) => {
    const [label, note] = ["out of memory", "below the axis"].map((text) =>
      figure(page, "timeline").getByText(text).boundingBox(),
    );
    assert.ok(!overlap(await label, await note));
  };
  return withPage(browser, render(close), check, { hash: "#from=5&to=11" });
});

test("sections stay in place while the cursor moves", () =>
  withPage(browser, report, async (page) => {
    const tops = () => page.locator("section").evaluateAll((all) => all.map((s) => s.offsetTop));
    const opening = await tops();
    for (const event of [-1, 20, 150, 333]) {
      await goToEvent(page, event);
      assert.deepEqual(await tops(), opening);
    }
    const list = page.locator(".sv-events");
    await list.focus();
    const { y } = await list.boundingBox();
    for (const key of ["End", "Home", "PageDown"]) {
      await page.keyboard.press(key);
      assert.equal((await list.boundingBox()).y, y);
    }
  }));

test("legends keep the ends of names, and saved pictures have a title", () => {
  const long = simulate(
    "long.pickle",
    `result = tiny_snapshot()
for item in result["device_traces"][0]:
    item["frames"] = frames("/job/" + "very_" * 20 + f"long.py:{item['size'] // MIB}:forward")`,
  );
  const fromC = snapviz("timeline", long, "--group-by", "site", "--format", "svg", "-o", "-");
  const check = (svg) => {
    assert.match(svg, />(The peak|Out of memory)/);
    assert.match(svg, />Timeline, by site<.*>long.pickle, device 0</);
    assert.match(svg, />very_\w+…\w*long.py:11:forward</);
  };
  check(fromC);
  return withPage(browser, render(long, "--group-by", "site"), async (page) => {
    const saving = page.waitForEvent("download");
    await press(view(page, "timeline"), "Save as SVG");
    check(readFileSync(await (await saving).path(), "utf8"));
  });
});

test("the overview opens any rank, Back returns, and the lowest of sixteen has detail", () => {
  mkdirSync(join(folder, "ranks"));
  simulate(
    "ranks/rank15.pickle",
    `for rank in range(16):
    result = train(Recipe(steps=1, layers=1, batch=1 if rank == 11 else 4))
    pickle.dump(result, open(f"ranks/rank{rank}.pickle", "wb"))`,
  );
  return withPage(browser, render("ranks"), async (page) => {
    const shown = page.getByLabel("Showing");
    const opened = (name) => page.locator(`.sv-panel[data-name="${name}.pickle"]`).waitFor();
    await page.locator('.sv-overview g[data-member="11"]').click();
    await opened("rank11");
    assert.deepEqual(await measures(page), expectedAt("ranks/rank11.pickle", "peak").measures);
    await page.getByText("All 16 devices").click();
    await page.locator('tr[data-member="13"] td').nth(2).click();
    await page.getByText("run: snapviz report ranks/rank13.pickle -d 0").waitFor();
    await page.goBack();
    await opened("rank11");
    await page.evaluate(() => scrollTo(0, 1500));
    const [name, bar] = await Promise.all(
      [shown, page.locator(".sv-bar:visible")].map((node) => node.boundingBox()),
    );
    assert.ok(name.y >= 0 && bar.y < 50 && !overlap(name, bar));
    await page.goBack();
    await opened("rank0");
  });
});

test("with --source, sites and stacks have their lines", () => {
  mkdirSync(join(folder, "code"));
  writeFileSync(join(folder, "code/model.py"), `${"\n".repeat(26)}def attend():\n  p = softmax(s)`);
  return withPage(browser, render(example("training"), "--source", "code"), async (page) => {
    assert.match(await view(page, "sites").innerText(), /attendp = softmax\(s\)/);
    const events = JSON.parse(snapviz("events", example("training"), "--format", "json"));
    await goToEvent(
      page,
      events.find(({ site, action }) => action === "alloc" && site === "model.py:28:attend").event,
    );
    await figure(page, "timeline").press("Enter");
    assert.match(await page.locator(".sv-inspector").innerText(), /attend\n {2}p = softmax\(s\)/);
  });
});

test("a crowded segment map is drawn in pixels, and can still be read and saved", () => {
  const crowded = simulate(
    "crowded.pickle",
    `starts = range(0, 8000 * MIB, 2 * MIB)
result = [segment(at, [block(at, MIB), block(at + MIB, MIB, "inactive")]) for at in starts]`,
  );
  return withPage(browser, render("segments", crowded), async (page) => {
    const canvas = figure(page, "segments").locator("canvas");
    const alphas = await canvas.evaluate((node) => {
      const { data } = node.getContext("2d").getImageData(0, 0, node.width, node.height);
      return [...new Set(data.filter((_, i) => i % 4 === 3))].sort((a, b) => a - b);
    });
    assert.deepEqual(alphas, [0, 51, 255]);
    const saving = page.waitForEvent("download");
    await press(page, "Save as SVG");
    const svg = readFileSync(await (await saving).path(), "utf8");
    assert.ok(svg.includes("data:image/png") && !svg.includes("canvas"));
  });
});
