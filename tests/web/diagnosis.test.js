// The advice, the predicted curves, the steps and phases, and the leak's band.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { forecastNamed } from "../../src/web/model/forecasts.js";
import { buildModel } from "../../src/web/model/model.js";
import { readPayload } from "../../src/web/model/payload.js";
import { sizeText } from "../../src/web/widgets/format.js";
import { dragTimeline, launch, measures, press, recorded, render, simulate } from "./harness.js";
import { fixture, siteBytes, snapviz, view, withPage } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const training = recorded("training");
const report = render(training);
const laptop = { viewport: { width: 1280, height: 800 } };
const timeline = (page) => view(page, "timeline").locator(".sv-figure");
const summaryOf = (path) =>
  JSON.parse(snapviz("summary", path, "--format", "json")).inputs[0].devices[0];

async function modelOf(path) {
  const [, textContent] = readFileSync(path, "utf8").match(/class="sv-data"[^>]*>([^<]*)/);
  return buildModel(await readPayload({ textContent }));
}

/** The highest point of some paths, as a share of the recorded peak. */
function highestShare(page, selector) {
  return timeline(page).evaluate((node, wanted) => {
    const heightOf = (paths) =>
      312 - Math.min(...[...node.querySelectorAll(paths)].map((path) => path.getBBox().y));
    return heightOf(wanted) / heightOf(".sv-layers path");
  }, selector);
}

/** Chooses each saving in the table, and holds what is drawn against the summary. */
async function checkEachSaving(path, { savings, peak }) {
  assert.ok(savings.length >= 2);
  const model = await modelOf(path);
  await withPage(browser, path, async (page) => {
    for (const { change, peak_after, basis } of savings) {
      assert.equal(forecastNamed(model, change).peak, peak_after);
      const name = page.getByRole("cell", { name: change, exact: true });
      const label = view(page, "savings")
        .getByRole("row")
        .filter({ has: name })
        .getByRole("button");
      assert.notEqual(await label.innerText(), change);
      await label.click();
      const figure = `${basis === "estimate" ? "about " : ""}${sizeText(peak_after)}`;
      assert.ok((await timeline(page).textContent()).includes(`new peak ${figure}`));
      const share = await highestShare(page, ".sv-forecast");
      assert.ok(Math.abs(share - peak_after / peak.allocated) < 0.005, change);
      assert.ok(await timeline(page).locator('.sv-layers [opacity="1"]').count());
      const note = await page.locator(".sv-forecast-note p").innerText();
      assert.ok(note.startsWith(`${await label.innerText()} (${change}). `), note);
      assert.ok(await page.locator(".sv-forecast-lines pre").innerText());
      const box = await timeline(page).boundingBox();
      assert.ok(box.y > 0 && box.y + box.height <= 768);
    }
  });
}

test("the first screen has the cause, the best change with its figure, and the timeline", async () => {
  const free = (path) => summaryOf(path).savings.find(({ price }) => price === "free");
  const { plan } = summaryOf(recorded("fragmentation"));
  const cases = [
    [training, /led by activations/, `to ${sizeText(free(training).peak_after)}`],
    [recorded("leak"), /grows by/, `to ${sizeText(free(recorded("leak")).peak_after)}`],
    [recorded("fragmentation"), /^Out of memory/, `about ${sizeText(plan.peak_after)}`],
  ];
  for (const [input, cause, figure] of cases) {
    const check = async (page) => {
      assert.match(await page.locator(".sv-headline").innerText(), cause);
      assert.ok((await page.locator(".sv-advice").first().innerText()).includes(figure));
      const box = await timeline(page).boundingBox();
      assert.ok(box.y + box.height <= 800);
    };
    await withPage(browser, render(input), check, laptop);
  }
});

test("the page says each thing once, the action first, and Copy takes the lines to type", async () => {
  const permissions = ["clipboard-read", "clipboard-write"];
  for (const input of [training, recorded("leak"), recorded("fragmentation")]) {
    const { findings } = summaryOf(input);
    const check = async (page) => {
      const text = await page.locator(".sv-panel").innerText();
      const count = (sentence) => text.split(sentence.replaceAll("`", "")).length - 1;
      for (const finding of findings) assert.equal(count(finding.text), 1, finding.text);
      for (const evidence of findings[0].evidence.slice(1)) assert.equal(count(evidence), 0);
      const box = page.locator(".sv-advice").first();
      const action = await box.locator(".sv-action span").innerText();
      const { paste } = findings.find(({ remedy }) => remedy?.startsWith(action));
      await press(box, "Copy");
      await box.getByRole("button", { name: "Copied" }).waitFor();
      const copied = await page.evaluate(() => navigator.clipboard.readText());
      assert.equal(copied, paste.join("\n") || action);
    };
    await withPage(browser, render(input), check, { permissions });
  }
});

test("a plan's code and its line for the shell are copied apart", async () => {
  const input = fixture("../../examples/snapshots/finetune-oom.pickle.gz");
  const [code, shell] = summaryOf(input).findings[0].paste;
  const check = async (page) => {
    const copiedBy = async (name) => {
      await press(page.locator(".sv-advice").first(), name);
      return page.evaluate(() => navigator.clipboard.readText());
    };
    assert.equal(await copiedBy("Copy code"), code);
    assert.equal(await copiedBy("Copy export"), shell);
  };
  const permissions = ["clipboard-read", "clipboard-write"];
  await withPage(browser, render(input), check, { permissions });
});

test("saved pictures carry the headline, a comparison's too", async () => {
  const died = recorded("fragmentation");
  const cases = [
    [
      [died, "--title", "Tuesday's run"],
      "segments",
      /^Tuesday's run Out of .*What to do.*Failed request/,
    ],
    [["compare", training, died], "changes", /ran out of memory/],
  ];
  for (const [words, name, wanted] of cases) {
    await withPage(browser, render(...words), async (page) => {
      const saving = page.waitForEvent("download");
      await press(view(page, name), "Save as SVG");
      const svg = readFileSync(await (await saving).path(), "utf8");
      const text = [...svg.matchAll(/<text[^>]*>([^<]*)/g)].map((match) => match[1]).join(" ");
      assert.ok(text.includes(await page.locator(".sv-headline").innerText()), text);
      assert.match(text, wanted);
    });
  }
});

test("a dead run's plan leads, and is drawn over an estimate of what was to come", async () => {
  const died = fixture("named/oom.pickle.gz");
  const { plan, ooms, savings, findings } = summaryOf(died);
  const path = render(died);
  const model = await modelOf(path);
  for (const { change, peak_after } of savings) {
    assert.equal(forecastNamed(model, change).peak, peak_after, change);
  }
  const check = async (page) => {
    assert.equal(await page.locator(".sv-paste").first().innerText(), findings[0].paste.join("\n"));
    const text = await timeline(page).textContent();
    const labels = [
      "estimate of what was to come",
      `needs about ${sizeText(ooms[0].needed)}`,
      `PyTorch can reach ${sizeText(plan.capacity)}`,
      `with the plan: about ${sizeText(plan.peak_after)}`,
    ];
    for (const label of labels) assert.ok(text.includes(label), `${label}: ${text}`);
    const heightOf = (selector) => highestShare(page, selector);
    const capacity = await heightOf(".sv-capacity");
    const needed = (await heightOf(".sv-completion")) / capacity;
    assert.ok(Math.abs(needed / (ooms[0].needed / plan.capacity) - 1) < 0.02);
    assert.ok((await heightOf(".sv-forecast")) < capacity);
    await page.locator(".sv-completion").hover({ force: true });
    assert.match(
      await view(page, "timeline").locator(".sv-tip").innerText(),
      /^about .* allocated/,
    );
    await press(page.locator(".sv-advice").first(), "Show on the timeline");
    assert.match(
      await page.locator(".sv-matches").innerText(),
      /^The run needs about .* instead of/,
    );
    await dragTimeline(page, 0.1, 0.4);
    assert.equal(await page.locator(".sv-completion").count(), 0);
  };
  await withPage(browser, path, check, laptop);
});

test("a saving's curve peaks at its figure", async () => {
  await checkEachSaving(report, summaryOf(training));
  await checkEachSaving(render(recorded("leak")), summaryOf(recorded("leak")));
});

test("on a merged page too, and between its stops the curve is a bound", async () => {
  const large = simulate("large.pickle", "result = train(Recipe(steps=340, layers=4))");
  // With a second file, each panel gets a smaller share of the page.
  const small = simulate("small.pickle", "result = train(Recipe(steps=1, layers=1, batch=1))");
  const path = render(large, small);
  const summary = summaryOf(large);
  assert.ok((await modelOf(path)).header.mergedAllocations > 0);
  await checkEachSaving(path, summary);
  const check = async (page) => {
    await dragTimeline(page, 0.5, 0.51);
    assert.ok(await page.locator(".sv-forecast[stroke-dasharray]").count());
  };
  await withPage(browser, path, check, { hash: `#change=${summary.savings[0].change}` });
});

test("the advice's button highlights what the change removes, in every view", () =>
  withPage(browser, render(recorded("leak")), async (page) => {
    const [{ site, bytes_per_step, steps }] = summaryOf(recorded("leak")).leaks;
    assert.match(await page.locator(".sv-legend").textContent(), /leaked memory\d/);
    assert.doesNotMatch(await page.locator(".sv-legend").textContent(), /unknown[\d.]+ [MG]iB/);
    await press(page.locator(".sv-advice").first(), "Show on the timeline");
    const highlighted = view(page, "sites").locator(".sv-match a");
    assert.deepEqual(await highlighted.allTextContents(), [site]);
    const legend = await page.locator(".sv-legend").textContent();
    const { allocated } = await measures(page);
    assert.ok(legend.includes(`fix_leak${sizeText(allocated - (steps - 1) * bytes_per_step)}`));
    assert.ok(await view(page, "segments").locator('path[opacity="0.22"]').count());
    await page.waitForURL(/change=fix_leak/);

    const other = Object.keys(await siteBytes(page)).find((name) => name !== site);
    await view(page, "sites").getByRole("link", { name: other }).first().click();
    assert.deepEqual(await highlighted.allTextContents(), [other]);
    assert.equal(await page.locator(".sv-forecast").count(), 1);
    await press(page, "Clear");
    assert.equal(await page.locator(".sv-forecast").count(), 0);
  }));

test("buttons go from one step's peak to the next, and zoom to a step", () =>
  withPage(browser, report, async (page) => {
    const { steps } = summaryOf(training);
    const events = JSON.parse(snapviz("events", training, "--format", "json"));
    const periods = (await modelOf(report)).steps;
    const name = page.locator(".sv-step-name");
    const boxes = timeline(page).locator(".sv-step");
    assert.equal(await boxes.count(), steps);
    await press(page.locator(".sv-bar"), "Start");
    for (let step = 0; step < steps; step++) {
      await press(page, "Peak of the next step");
      const within = events.slice(periods.event[step], periods.event[step] + periods.events[step]);
      assert.equal(await name.innerText(), `step ${step + 1}`);
      assert.equal((await measures(page)).allocated, Math.max(...within.map((e) => e.allocated)));
    }
    await name.click();
    await press(page, "Peak of the previous step");
    assert.equal(await boxes.count(), 1);
    const lanes = new RegExp(`step ${steps - 1}steps.*forward.*backward.*phases`);
    assert.match(await timeline(page).textContent(), lanes);
    await timeline(page).hover({ position: { x: 76 + 450, y: 300 } });
    assert.match(await view(page, "timeline").locator(".sv-tip").innerText(), /\nin step \d/);
    await name.click();
    assert.equal(await boxes.count(), steps);
  }));

test("the what-if page leads with its advice, and its legend fits a narrow window", () => {
  const check = async (page) => {
    const advice = await page.locator(".sv-advice").allInnerTexts();
    assert.match(advice.at(-1), /^What to do: [^]*peak falls from/);
    const capacity = await page.locator("svg").getByText("capacity").boundingBox();
    assert.ok(capacity.x >= 0 && capacity.x + capacity.width < 700);
  };
  const narrow = { viewport: { width: 700, height: 900 } };
  return withPage(browser, render("what-if", training), check, narrow);
});

test("the lines of a replay that fails end at its failure", () =>
  withPage(browser, render("what-if", training, "--capacity", "6GiB"), async (page) => {
    assert.match(await page.locator(".sv-headline").innerText(), /does not fit in 6.00 GiB/);
    const lines = await page
      .locator('path[stroke-width="1.5"]')
      .evaluateAll((paths) =>
        paths.map((path) => path.getBBox()).map((box) => [box.x + box.width, box.height]),
      );
    // The capacity and the legend's keys are level.
    const ends = lines.filter(([, height]) => height > 0).map(([end]) => end);
    const [whole, reserved, allocated, failure] = ends;
    assert.ok(failure < whole / 2, `${ends}`);
    assert.ok(Math.abs(reserved - failure) < 2 && allocated === reserved, `${ends}`);
  }));
