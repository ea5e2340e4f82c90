// The page as a player uses it to study a match: on a desktop, on a phone, from a folder and in a live match.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAt, awaitFile, BLUE, openViewer, ORANGE, passes, PHONE, pixelsOf, run, says, start } from "./desk.js";
import { launchBrowser } from "./harness.js";

let browser;
const open = (...args) => openViewer(browser, ...args);
const turnOf = async (page) => Number(await page.textContent("#turn"));

async function assertOnScreen(page, selector) {
  const [{ x, y, width, height }, screen] = [await page.locator(selector).boundingBox(), page.viewportSize()];
  assert.ok(x >= 0 && y >= 0 && x + width <= screen.width && y + height <= screen.height, `${selector} is at ${[x, y, width, height]}`);
}

before(async () => {
  browser = await launchBrowser();
  run(0, "play --scenario skirmish --bots rush,boom --turns 2400 --out skirmish");
  run(0, "play --units 160 --players 16 --turns 100 --out crowd");
});

after(() => browser.close());

test("a skirmish shows its build orders, its units by type and its charts' values", async (context) => {
  const { page } = await open(context, ["skirmish/match.replay"], { fragment: "#turn=2399" });
  await assertAt(page, "skirmish", 2399);
  await says(page, "status", /undecided|won by/);
  await page.click("#tabs >> text=Units");
  await says(page, "armies", /0 · rush.*\d+ worker.*\d barracksBr.*1 · boom/);

  await page.click("#tabs >> text=Build order");
  const barracks = page.locator("#build-order tr", { hasText: "barracks" }).first();
  await barracks.locator("button").click();
  await page.locator("#build-order .later").first().waitFor();
  assert.equal(await barracks.getAttribute("class") ?? "", "");
  await page.click("#tabs >> text=Units");
  await says(page, "armies ul:nth-of-type(1)", "1 barracks");
  await page.keyboard.press(",");
  await page.locator("#armies ul:nth-of-type(1)", { hasNotText: "barracks" }).waitFor();

  await page.click("#tabs >> text=Charts");
  await page.locator('[aria-label="Stock of gold"]').hover({ position: { x: 10, y: 30 } });
  await says(page, "chart-values", /^0:000 · rush[1-9]\d*1 · boom[1-9]\d*$/);
});

test("a link keeps the turn, the view and the selection, and the URL does not lag behind a pause", async (context) => {
  const { page } = await open(context, ["skirmish/match.replay"]);
  await passes(page, 30);
  await page.keyboard.press("Space");
  const [turn, fragment] = await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => {
    resolve([document.getElementById("turn").textContent, location.hash]);
  })));
  assert.equal(fragment, `#turn=${turn}`);

  await page.keyboard.press("+");
  await page.click("#minimap", { position: { x: 25, y: 25 } });
  await page.click("#map", { position: (await pixelsOf(page, BLUE))[0] });
  await page.waitForURL(/#turn=\d+&unit=\d+&view=/);
  const view = () => page.locator("#window").boundingBox();
  const [name, before] = [await page.textContent("#unit-name"), await view()];
  await page.reload();
  await says(page, "unit-name", name);
  const after = await view();
  assert.ok(Object.keys(before).every((part) => Math.abs(before[part] - after[part]) < 1), JSON.stringify([before, after]));
});

test("the commands scroll, and a control with the focus keeps its keys", async (context) => {
  const { page } = await open(context, ["crowd/match.replay"], { fragment: "#turn=99" });
  await assertAt(page, "crowd", 99);
  await page.click("#tabs >> text=Commands");
  await page.locator("#log li").nth(40).waitFor();
  await page.focus("#commands");
  await page.keyboard.press("End");
  await page.waitForFunction(() => document.getElementById("commands").scrollTop > 300);

  await page.focus("#eye");
  await page.keyboard.press("ArrowDown");
  await page.focus("#back");
  await page.keyboard.press("Space");
  await assertAt(page, "crowd", 98);
  const state = [await page.inputValue("#eye"), await page.inputValue("#speed"), await page.getAttribute("#play", "aria-pressed")];
  assert.deepEqual(state, ["0", "1", "false"]);
});

for (const [name, screen] of Object.entries({ desktop: {}, phone: PHONE })) {
  test(`on a ${name}, a unit's panel is on the screen with 16 players`, async (context) => {
    const { page } = await open(context, ["crowd/match.replay"], { fragment: "#turn=0", screen });
    await assertAt(page, "crowd", 0);
    await page.click("#map", { position: (await pixelsOf(page, ORANGE))[0] });
    await says(page, "facts", "health");
    for (const part of ["#unit", "#tabs", "#share", "#go-to"]) await assertOnScreen(page, part);
  });
}

test("on a phone, a finger scrolls over a chart without seeking, and seeks by a tap", async (context) => {
  const { page } = await open(context, ["skirmish/match.replay"], { fragment: "#turn=5", screen: PHONE });
  await says(page, "status", /undecided|won by/);
  await page.tap("#tabs >> text=Charts");
  const [{ x, y }, scrolled] = [await page.locator(".chart").first().boundingBox(), () => page.locator("aside").evaluate((it) => it.scrollTop)];
  const [devtools, before] = [await page.context().newCDPSession(page), await scrolled()];
  for (const [step, type] of ["touchStart", "touchMove", "touchMove", "touchMove", "touchEnd"].entries()) {
    await devtools.send("Input.dispatchTouchEvent", { type, touchPoints: type === "touchEnd" ? [] : [{ x: x + 200, y: y + 70 - 25 * step }] });
  }
  await page.waitForFunction((least) => document.querySelector("aside").scrollTop > least, before);
  assert.equal(await turnOf(page), 5);
  await page.locator(".chart").first().tap();
  await passes(page, 500);
});

test("a folder's filter takes several words, says when nothing matches, and holds after Back", async (context) => {
  const { page } = await open(context, ["."], { screen: PHONE });
  const listed = () => page.locator("#replays tr:visible a").allTextContents();
  await page.locator("#replays tr").nth(1).waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await page.fill("#filter", "boom zebra");
  await says(page, "message", "No replay matches");
  await page.fill("#filter", " BOOM  skirm");
  assert.deepEqual(await listed(), ["skirmish/match.replay"]);
  await page.click("#replays tr:visible a");
  await passes(page, 0);
  await page.goBack();
  await page.locator("#replays tr:visible").first().waitFor();
  assert.deepEqual([await page.inputValue("#filter"), await listed()], [" BOOM  skirm", ["skirmish/match.replay"]]);
});

test("one who joins late sees who has left", async (context) => {
  start(context, "serve --listen 127.0.0.1:0 --bot idle --players 3 --units 30 --rate 60 --turns 90000 --ticket-file late --out late-host");
  await awaitFile("late.spectators");
  start(context, "join late --bot idle --name stayer");
  const leaver = start(context, "join late --bot idle --name leaver");
  const early = await open(context, ["late.spectators"]);
  await passes(early.page, 10);
  leaver.kill();
  await says(early.page, "players", "leaver (has left)");
  await passes(early.page, (await turnOf(early.page)) + 400);
  const { page } = await open(context, ["late.spectators"]);
  await says(page, "players", "leaver (has left)");
  assert.deepEqual([await page.locator("#players .absent").count(), await page.locator("#marks .drop").count()], [1, 0]);
});

test("a lobby that is called off says so", async (context) => {
  const serve = start(context, "serve --listen 127.0.0.1:0 --units 30 --ticket-file off");
  await awaitFile("off.spectators");
  const { page } = await open(context, ["off.spectators"]);
  await says(page, "message", "Waiting for the match to start");
  serve.kill();
  await says(page, "message", "the match was called off");
});

test("a replay is taken over at a turn, and the command plays the match", async (context) => {
  run(0, "play --scenario skirmish --bots rush,boom --turns 300 --out past");
  const { page: viewer } = await openViewer(browser, context, ["past/match.replay"], { fragment: "#turn=199" });
  await says(viewer, "turn", /^199$/);
  await viewer.click("#take-over");
  const [page] = await Promise.all([viewer.waitForEvent("popup"), viewer.click("text=Play on")]);
  await page.locator('#map[data-played="200"]').waitFor();
  await page.click("#pause");
  for (const key of "/q") await page.keyboard.press(key);
  await says(page, "queue", "worker");
  page.on("dialog", (dialog) => dialog.accept());
  await page.click("#open-menu");
  await page.click("#leave");
  await says(page, "final", /hash \w+/);
});
