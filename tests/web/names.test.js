// The model's own names: its table, search, the pinned card and the comparison.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { sizeText } from "../../src/web/widgets/format.js";
import { example, fixture, goToEvent, launch, measures, press, render } from "./harness.js";
import { simulate, snapviz, view, withPage } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const [leak, wide] = ["leak", "wide"].map((name) => fixture(`named/${name}.pickle.gz`));
const report = render(leak);
const table = (page) => view(page, "modules");
const found = (page) => page.locator(".sv-matches").innerText();

/** The rows, each with its exact size and shares. */
function readRows(page) {
  const read = (rows) =>
    rows.map(({ cells: [name, size, , ...shares] }) => ({
      name: name.childNodes[1].textContent,
      remark: name.querySelector("small").textContent.trim(),
      depth: Number(name.style.getPropertyValue("--sv-depth")),
      bytes: Number(size.dataset.value),
      shares: shares.map((cell) => Number(cell.dataset.value ?? 0)),
    }));
  return table(page).locator("tbody tr").evaluateAll(read);
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function assertPartsAddUp(rows, allocated) {
  [{ depth: -1, bytes: allocated }, ...rows].forEach((row, i) => {
    const end = rows.findIndex((other, j) => j >= i && other.depth <= row.depth);
    const within = rows.slice(i, end < 0 ? undefined : end);
    const parts = within.filter(({ depth }) => depth === row.depth + 1);
    if (parts.length > 0) assert.equal(sum(parts.map(({ bytes }) => bytes)), row.bytes, row.name);
  });
}

test("the model's table has the summary's bytes, and adds up wherever the cursor is", () =>
  withPage(browser, report, async (page) => {
    const { modules } = JSON.parse(snapviz("summary", leak, "--format", "json")).inputs[0]
      .devices[0];
    const inMlp = modules.filter(({ name }) => name?.startsWith("Tagger.layers.*.mlp"));
    const mlp = (await readRows(page)).find(({ name }) => name === "mlp");
    assert.equal(mlp.remark, "4 × FeedForward");
    assert.equal(mlp.bytes, sum(inMlp.map(({ bytes }) => bytes)));
    const categories = ["parameter", "gradient", "optimizer_state", "activation"];
    assert.deepEqual(
      mlp.shares.slice(0, 4),
      categories.map((name) => sum(inMlp.map((module) => module.categories[name] ?? 0))),
    );
    assert.match(
      await table(page).locator("thead").innerText(),
      /Activations\sLeaked memory\sOther/,
    );
    for (const event of [20, 400, 1500]) {
      await goToEvent(page, event);
      assertPartsAddUp(await readRows(page), (await measures(page)).allocated);
    }
  }));

test("repeated blocks unfold, and a module is selected in every view", () =>
  withPage(browser, report, async (page) => {
    await press(table(page), "Unfold");
    assert.equal(await page.locator(":focus").innerText(), "Fold");
    await press(table(page), "Parts of layers.2");
    const rows = await readRows(page);
    assertPartsAddUp(rows, (await measures(page)).allocated);
    assert.equal(rows.filter(({ remark }) => remark === "Block").length, 4);
    await table(page).getByRole("link", { name: "mlp" }).click();
    assert.equal(await page.locator(".sv-selected b").innerText(), "Tagger.layers.2.mlp");
    const { bytes } = rows.find(({ name }) => name === "mlp");
    assert.ok((await found(page)).startsWith(`${sizeText(bytes)} here`));
    for (const name of ["timeline", "segments"]) {
      assert.ok(await view(page, name).locator('path[opacity="0.22"][fill]').count(), name);
    }
    assert.match(await view(page, "sites").locator(".sv-match").first().innerText(), /forward/);
    await page.waitForURL(/module=/);
    await page.reload();
    await page.waitForSelector("[data-ready]");
    assert.ok((await found(page)).startsWith(`${sizeText(bytes)} here`));
  }));

test("thousands of modules open as a few rows that still add up", () => {
  const many = simulate(
    "many.pickle",
    "from bench.named_shapes import modules\nresult = modules(4000)",
  );
  return withPage(browser, render(many), async (page) => {
    const rows = await readRows(page);
    assert.ok(rows.length < 25 && rows.some(({ name }) => name === "1,986 smaller parts"));
    assertPartsAddUp(rows, (await measures(page)).allocated);
    await press(table(page), "Parts of 1,986 smaller parts");
    assert.match(await table(page).locator("tr").last().innerText(), /more rows/);
  });
});

test("the timeline and the flamegraph group by module", () =>
  withPage(browser, report, async (page) => {
    const mlp = sizeText((await readRows(page)).find(({ name }) => name === "mlp").bytes);
    await page.getByLabel("Bands").selectOption("module");
    assert.ok((await page.locator(".sv-legend").textContent()).includes(`layers.*.mlp${mlp}`));
    await view(page, "flamegraph").getByLabel("Group").selectOption("module");
    assert.ok((await view(page, "flamegraph").locator("svg").textContent()).includes(`mlp${mlp}`));
  }));

test("search finds modules, classes, tensors and holders", () =>
  withPage(browser, report, async (page) => {
    const mlp = sizeText((await readRows(page)).find(({ name }) => name === "mlp").bytes);
    const cases = [
      ["layers.*.mlp", `${mlp} here`],
      ["FeedForward", `${mlp} here`],
      ["embed.weight.exp_avg_sq", "16.0 MiB here"],
    ];
    for (const [query, start] of cases) {
      await page.getByRole("searchbox").fill(query);
      assert.ok((await found(page)).startsWith(start), `${query}: ${await found(page)}`);
    }
    await page.getByRole("searchbox").fill("main(): history");
    assert.deepEqual(await table(page).locator(".sv-match a").allInnerTexts(), ["head"]);
  }));

test("a pinned block gives its name, shape, dtype and holder", () =>
  withPage(browser, report, async (page) => {
    const events = JSON.parse(snapviz("events", leak, "--format", "json"));
    const cases = [
      [8000 * 512 * 4, /Tensor\nTagger.embed.weight\nShape\n\[8000, 512\], float32\n/],
      [
        16 * 512 * 2000 * 4,
        /\[16, 512, 2000\], float32\nHeld by\nmain\(\): history.*\nModule\nTagger.head /,
      ],
    ];
    for (const [size, wanted] of cases) {
      await goToEvent(page, events.find((e) => e.action === "alloc" && e.size === size).event);
      await view(page, "timeline").locator(".sv-figure").press("Enter");
      assert.match(await page.locator(".sv-inspector dl").innerText(), wanted);
    }
  }));

test("a comparison shows the change by module", () =>
  withPage(browser, render("compare", leak, wide), async (page) => {
    const rows = await table(page).locator("tbody tr").allInnerTexts();
    assert.match(
      rows.find((row) => row.includes("layers.*.mlp")),
      /\+\d+ MiB/,
    );
  }));

test("a file without names says how to get them", () => {
  const markup = readFileSync(render(example("training")), "utf8");
  assert.match(markup, /names no modules.*snapviz record/);
  assert.doesNotMatch(readFileSync(report, "utf8"), /names no modules/);
});

test("markup in names stays text", () => {
  const hostile = "</script><img src=x id=injected>";
  const input = simulate(
    "hostile.pickle",
    `import gzip
result = pickle.load(gzip.open(${JSON.stringify(leak)}))
key = result["snapviz"]
for item in key["modules"] + key["weights"] + key["devices"][0]["labels"]:
    for field in ("name", "class", "held_by", "dtype"):
        if item.get(field):
            item[field] += "${hostile}"`,
  );
  const check = async (page) => {
    assert.ok((await readRows(page))[0].name.endsWith(hostile));
    assert.ok((await page.locator(".sv-inspector dl").innerText()).includes(hostile));
    await table(page).getByRole("link").first().click();
    assert.equal(await page.locator("#injected").count(), 0);
  };
  return withPage(browser, render(input), check, { hash: "#pin=0&top=module&by=module" });
});
