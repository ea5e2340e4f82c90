// Times the viewer on a replay, in headless Chromium: `node browser/bench.js REPLAY`. Memory is read as Linux gives it.
// With `--site` after the replay, it times the static site of `web/build`.

import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { launchBrowser, startSite, startViewer } from "./harness.js";

const [replay, ...flags] = process.argv.slice(2);
const isSite = flags.includes("--site");
const STARTS = 5;
const SEEKS = 60;
const PLAY_MS = 8000;

/** Runs in the page. `untilDrawn` gives the time at which `#turn` matches and the GPU has drawn that frame. */
function installWatch() {
  window.untilDrawn = (/** @type {RegExp} */ pattern) => new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!pattern.test(document.getElementById("turn")?.textContent)) return;
      observer.disconnect();
      // The page's own callback is ahead of this one.
      requestAnimationFrame(() => {
        const gl = document.getElementById("map").getContext("webgl2");
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
        resolve(Date.now());
      });
    });
    observer.observe(document, { childList: true, subtree: true });
  });
  window.firstPicture = window.untilDrawn(/^\d/);
}

/** @param {number[]} times */
function spread(times) {
  times.sort((a, b) => a - b);
  return `shortest ${times[0]} ms, median ${times[times.length >> 1]} ms, longest ${times.at(-1)} ms`;
}

/** @param {import("playwright-core").Browser} browser */
async function open(browser) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  await page.addInitScript(installWatch);
  const began = Date.now();
  const viewer = await (isSite ? startSite(dirname(replay)) : startViewer(".", replay, ...flags));
  await page.goto(isSite ? `${viewer.url}?replay=../files/${basename(replay)}` : viewer.url);
  return { page, viewer, began, firstPicture: (await page.evaluate(() => window.firstPicture)) - began };
}

/**
 * @param {import("playwright-core").Page} page
 * @param {number} turn
 */
function seek(page, turn) {
  return page.evaluate(async (value) => {
    const began = Date.now();
    Object.assign(document.getElementById("timeline"), { value }).dispatchEvent(new Event("input"));
    return (await window.untilDrawn(new RegExp(`^${value}$`))) - began;
  }, turn);
}

/** @param {import("playwright-core").Page} page */
async function timePlay(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const read = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    const turn = Number(await page.textContent("#turn"));
    return { turn, ...Object.fromEntries(metrics.map(({ name, value }) => [name, value])) };
  };
  await page.keyboard.press("Space");
  const before = await read();
  const frames = await page.evaluate((duration) => new Promise((resolve) => {
    const end = performance.now() + duration;
    const count = (/** @type {number} */ drawn) => requestAnimationFrame((now) => (now < end ? count(drawn + 1) : resolve(drawn)));
    count(1);
  }), PLAY_MS);
  const after = await read();
  await page.keyboard.press("Space");
  const perFrame = (1000 * (after.ScriptDuration - before.ScriptDuration)) / frames;
  const turnsPerSecond = (after.turn - before.turn) / (after.Timestamp - before.Timestamp);
  return `${perFrame.toFixed(2)} ms of script a frame, ${((1000 * frames) / PLAY_MS).toFixed(1)} frames and ` +
    `${turnsPerSecond.toFixed(0)} turns a second, ${(after.JSHeapUsedSize / 1e6).toFixed(0)} MB of heap`;
}

const browser = await launchBrowser();
const firstPictures = [];
for (let start = 1; start < STARTS; start++) {
  const { page, viewer, firstPicture } = await open(browser);
  firstPictures.push(firstPicture);
  await page.close();
  await viewer.stop();
}
const { page, viewer, began, firstPicture } = await open(browser);
try {
  console.log(`first picture: ${spread([...firstPictures, firstPicture])}`);
  await page.keyboard.press("Space");
  await page.waitForFunction(() => /^(?!indexing)./.test(document.getElementById("status").textContent), null, { timeout: 0, polling: 250 });
  const last = Number(await page.getAttribute("#timeline", "max"));
  console.log(`${last + 1} turns indexed in ${((Date.now() - began) / 1000).toFixed(0)} s`);

  // The golden ratio scatters them over the replay, and over the turns between two snapshots.
  const [seeks, steps] = [[], []];
  for (let index = 1; index <= SEEKS; index++) {
    const turn = 1 + Math.floor(((index * 0.6180339887) % 1) * last);
    seeks.push(await seek(page, turn));
    steps.push(await seek(page, turn - 1));
  }
  console.log(`${SEEKS} seeks: ${spread(seeks)}; a step back: ${spread(steps)}`);
  for (const speed of ["1", "32"]) {
    await seek(page, last >> 1);
    await page.selectOption("#speed", speed);
    console.log(`at speed ${speed}: ${await timePlay(page)}`);
  }
  if (!isSite) {
    const peak = readFileSync(`/proc/${viewer.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1];
    console.log(`the command's peak memory: ${((peak * 1024) / 1e6).toFixed(0)} MB`);
  }
} finally {
  await viewer.stop();
  await browser.close();
}
