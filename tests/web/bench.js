// Times how soon pages are usable and how fast they answer.
// Usage: node bench.js NAME PAGE [NAME PAGE]...
import { dragTimeline, launch, view, withPage } from "./harness.js";

const ROUNDS = 20;

/** Runs in the page: the median and the slowest time from a key press to the frame after it. */
async function answerTimes(figure, [keys, rounds]) {
  const nextFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const times = [];
  for (let round = 0; round < rounds; round++) {
    await nextFrame();
    const start = performance.now();
    figure.dispatchEvent(new KeyboardEvent("keydown", { key: keys[round % keys.length] }));
    await nextFrame();
    times.push(performance.now() - start);
  }
  times.sort((a, b) => a - b);
  return [times[rounds / 2], times[rounds - 1]];
}

const browser = await launch();
const system = await browser.newBrowserCDPSession();

/** Of all the browser's processes. Unlike the clock, it does not count waiting for a busy core. */
async function processorMs() {
  const { processInfo } = await system.send("SystemInfo.getProcessInfo");
  return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime * 1000, 0);
}

/** Presses keys in a view while it is on the screen. Returns the median, slowest and processor times. */
async function pressIn(page, name, keys) {
  const figure = view(page, name).locator(".sv-figure");
  await figure.scrollIntoViewIfNeeded();
  // Loading and scrolling leave work behind, which is no part of an answer.
  await page.waitForTimeout(1000);
  const before = await processorMs();
  const times = await figure.evaluate(answerTimes, [keys, ROUNDS]);
  return [...times, ((await processorMs()) - before) / ROUNDS];
}

async function measure(page) {
  const ready = await page.evaluate(() => performance.now());
  // The segment map is the heaviest view to draw.
  const cursor = await pressIn(page, "segments", ["ArrowLeft"]);
  await page.evaluate(() => scrollTo(0, 0));
  await dragTimeline(page, 0.1, 0.9);
  const zoom = await pressIn(page, "timeline", [..."++++++++++----------"]);
  return [ready, ...cursor, ...zoom].map((ms) => `${Math.round(ms)} ms`);
}

console.log(
  "| Page | Usable after | Cursor move, median | Slowest | CPU | Zoom, median | Slowest | CPU |",
);
console.log("|---|--:|--:|--:|--:|--:|--:|--:|");
for (let i = 2; i < process.argv.length; i += 2) {
  await withPage(browser, process.argv[i + 1], async (page) => {
    console.log(`| ${[process.argv[i], ...(await measure(page))].join(" | ")} |`);
  });
}
await browser.close();
