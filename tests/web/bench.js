// Times how soon a page is usable and how fast it answers. Usage: node bench.js PAGE
import { dragTimeline, launch, withPage } from "./harness.js";

const ROUNDS = 20;

/** Runs in the page: the median and the slowest time from a key press to the frame after it. */
async function answerTimes([keys, rounds]) {
  const timeline = document.querySelector('[data-view="timeline"] .sv-figure');
  const nextFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const times = [];
  for (let round = 0; round < rounds; round++) {
    await nextFrame();
    const start = performance.now();
    timeline.dispatchEvent(new KeyboardEvent("keydown", { key: keys[round % keys.length] }));
    await nextFrame();
    times.push(performance.now() - start);
  }
  times.sort((a, b) => a - b);
  return [times[rounds / 2], times[rounds - 1]];
}

const browser = await launch();
await withPage(browser, process.argv[2], async (page) => {
  const ready = await page.evaluate(() => performance.now());
  const cursor = await page.evaluate(answerTimes, [["ArrowRight"], ROUNDS]);
  await dragTimeline(page, 0.1, 0.9);
  const zoom = await page.evaluate(answerTimes, [[..."++++++++++----------"], ROUNDS]);
  console.log(
    "| Usable after | Cursor move, median | Slowest | Zoom, median | Slowest |\n|--:|--:|--:|--:|--:|",
  );
  console.log(`| ${[ready, ...cursor, ...zoom].map((ms) => `${Math.round(ms)} ms`).join(" | ")} |`);
});
await browser.close();
