// Times how soon a page is usable and how fast it answers. Usage: node bench.js PAGE
import { dragTimeline, launch, withPage } from "./harness.js";

const ROUNDS = 20;

/** Runs in the page: the slowest time from a key press to the frame after it. */
async function slowestAnswer([keys, rounds]) {
  const timeline = document.querySelector('[data-view="timeline"] .sv-figure');
  const nextFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  let slowest = 0;
  for (let round = 0; round < rounds; round++) {
    await nextFrame();
    const start = performance.now();
    timeline.dispatchEvent(new KeyboardEvent("keydown", { key: keys[round % keys.length] }));
    await nextFrame();
    slowest = Math.max(slowest, performance.now() - start);
  }
  return slowest;
}

const browser = await launch();
await withPage(browser, process.argv[2], async (page) => {
  const ready = await page.evaluate(() => performance.now());
  const cursor = await page.evaluate(slowestAnswer, [["ArrowRight"], ROUNDS]);
  await dragTimeline(page, 0.1, 0.9);
  const zoom = await page.evaluate(slowestAnswer, [[..."++++++++++----------"], ROUNDS]);
  console.log("| Usable after | Slowest cursor move | Slowest zoom |\n|--:|--:|--:|");
  console.log(`| ${[ready, cursor, zoom].map((ms) => `${Math.round(ms)} ms`).join(" | ")} |`);
});
await browser.close();
