// The static site of `web/build`, end to end. BROWSER=firefox runs it there, and not in Chromium.

import assert from "node:assert/strict";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertAt, BLUE, desk, MARKUP, passes, PHONE, pixelsOf, run, says } from "./desk.js";
import { launchChosen, SITE, startSite } from "./harness.js";

const SAMPLES = join(import.meta.dirname, "../../replays/samples");
let browser, site;

/** The test fails if the page has an error, or asks another server for anything. */
async function open(context, rest = "", screen = {}) {
  const [page, faults] = [await browser.newPage({ viewport: { width: 1000, height: 640 }, ...screen }), []];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(new URL(site.url).origin) || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(site.url + rest);
  return page;
}

/** Drops files of the desk on the page, each under its own name. */
async function drop(page, ...paths) {
  const files = paths.map((path) => [path.split("/").at(-1), readFileSync(join(desk, path)).toString("base64")]);
  await page.evaluate((files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([Uint8Array.from(atob(text), (it) => it.charCodeAt(0))], name));
    document.body.dispatchEvent(Object.assign(new Event("drop", { bubbles: true, cancelable: true }), { dataTransfer }));
  }, files);
}

before(async () => {
  [browser, site] = await Promise.all([launchChosen(), startSite(desk)]);
  run(0, "play --units 100 --turns 600 --out battle");
  run(1, "play --units 100 --inject-desync 1:130:units.hp[7] --out desync");
  writeFileSync(join(desk, "cut.replay"), readFileSync(join(desk, "battle/match.replay")).subarray(0, -12));
});

after(() => Promise.all([browser.close(), site.stop()]));

test("the viewer takes at most 1.5 MB compressed to its first picture", async (context) => {
  const [page, names] = [await open(context), new Set(["index.html", "worker.js", "channel.js", "watch.wasm"])];
  page.on("request", (request) => names.add(request.url().replace(site.url, "").replace(/^\?.*/, "index.html")));
  await page.goto(`${site.url}?replay=sample.replay`);
  await passes(page, 0);
  const bytes = [...names].reduce((sum, name) => sum + gzipSync(readFileSync(join(SITE, name.replace(/#.*/, "")))).length, 0);
  assert.ok(names.has("renderer.js") && bytes <= 1_500_000, `${bytes} bytes`);
});

test("a link opens its replay at its moment, which then plays and seeks with the logged hashes", async (context) => {
  const page = await open(context, "?replay=../files/battle/match.replay#turn=321&unit=7");
  await assertAt(page, "battle", 321);
  await says(page, "unit-name", /nit 7\b/);
  assert.ok((await pixelsOf(page, BLUE)).length > 20);
  await page.keyboard.press("Space");
  await passes(page, 330);
  await page.keyboard.press("End");
  await assertAt(page, "battle", 599);
  await page.fill("#go-to", "49");
  await page.keyboard.press("Enter");
  await assertAt(page, "battle", 49);
});

test("the samples of every revision, and of logic, end on the hashes of the command", async (context) => {
  const page = await open(context);
  for (const name of ["orders", "range", "0.2.0/frontier", "0.2.0/logic", "0.2.0/mission"]) {
    writeFileSync(join(desk, "sample.replay"), readFileSync(join(SAMPLES, `${name}.replay`)));
    const { final_hash: hash } = JSON.parse(run(0, `replay verify ${relative(desk, join(SAMPLES, name))}.replay --json`));
    await page.goto(`${site.url}?replay=../files/sample.replay%3F${name}#turn=999999`);
    await says(page, "hash", hash);
    assert.doesNotMatch(await page.textContent("#warnings"), /diverges/);
  }
});

test("a dropped replay plays, and another takes its place", async (context) => {
  const page = await open(context, "", { viewport: PHONE.viewport });
  await page.locator("#start").waitFor();
  assert.equal(await page.locator("#start").evaluate((it) => it.scrollWidth), 390);
  await drop(page, "battle/match.replay");
  await passes(page, 3);
  assert.ok(await page.isHidden("#share"));
  await drop(page, "cut.replay");
  await says(page, "warnings", "cut short after 580 turns");
});

test("two logs or reports are bisected, and with their replay shown on the map", async (context) => {
  const page = await open(context);
  await page.locator("#start").waitFor();
  await drop(page, "desync/player-0.hashlog", "desync/player-1.hashlog");
  await says(page, "findings", "first difference: turn 130");
  await drop(page, "desync/player-0.desync", "desync/player-1.desync");
  await says(page, "findings", "units.hp[7]");
  await drop(page, "desync/player-0.desync", "desync/match.replay", "desync/player-1.desync");
  await assertAt(page, "desync", 130);
  await says(page, "unit-name", /unit 7$/);
});

test("each bad file and dead link gets a message that stays text, and a way on", async (context) => {
  const page = await open(context, "?replay=../files/gone.replay%3Fkey=secret");
  await says(page, "problem", /^files\/gone.replay cannot be fetched: its server answers 404/);
  writeFileSync(join(desk, MARKUP), "a letter");
  writeFileSync(join(desk, "stub.replay"), readFileSync(join(desk, "cut.replay")).subarray(0, 40));
  for (const [files, expected] of [
    [[MARKUP], new RegExp(`^${MARKUP.replace(/[()]/g, "\\$&")}: .*not a .*replay`)],
    [["stub.replay"], "stub.replay: the replay ends before its setup does"],
    [["desync/player-0.hashlog"], "takes two hash logs"],
    [["cut.replay", "battle/match.replay"], "both replays"],
    [["battle/player-0.hashlog", "desync/player-1.hashlog"], "different matches"],
  ]) {
    await drop(page, ...files);
    await says(page, "problem", expected);
    assert.equal(await page.locator("#problem *").count(), 0);
  }
  writeFileSync(join(desk, "huge.replay"), "");
  truncateSync(join(desk, "huge.replay"), 2 ** 28 + 1);
  await page.setInputFiles("#start input", join(desk, "huge.replay"));
  await says(page, "problem", "huge.replay is too large for a browser's tab");
  await page.click("text=watch a sample");
  await passes(page, 3);
});

test("a browser without WebAssembly is told so", async (context) => {
  const page = await open(context);
  await page.addInitScript(() => delete window.WebAssembly);
  await page.reload();
  await says(page, "problem", "no WebAssembly");
});
