// The page, end to end in headless Chromium.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { ALARM, assertAt, awaitFile, BLUE, desk, MARKUP, openViewer, ORANGE, passes, pixelsOf, run, says, start } from "./desk.js";
import { launchBrowser } from "./harness.js";

const [WALL, CREEP] = [[0x45, 0x50, 0x5f], [0xb0, 0x55, 0x55]];
let browser;
const open = (...args) => openViewer(browser, ...args);

before(async () => {
  browser = await launchBrowser();
  run(0, "play --units 100 --turns 600 --out battle");
  run(1, "play --units 100 --inject-desync 1:130:units.hp[7] --out desync");
  run(1, "play --units 100 --inject-desync 0:130:units.hp[7] --out faulty");
  writeFileSync(join(desk, "cut.replay"), readFileSync(join(desk, "battle/match.replay")).subarray(0, -12));
});

after(() => browser.close());

test("it loads, plays and seeks back, and shows the logged hash throughout", async (context) => {
  const { page } = await open(context, ["battle/match.replay"]);
  await passes(page, 15);
  await page.selectOption("#speed", "32");
  await assertAt(page, "battle", 599);
  await page.locator('#play[aria-pressed="false"]').waitFor();

  const { x, y, width, height } = await page.locator("#timeline").boundingBox();
  await page.mouse.move(x + width * 0.9, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.25, y + height / 2, { steps: 8 });
  await page.mouse.up();
  const turn = Number(await page.inputValue("#timeline"));
  assert.ok(Math.abs(turn - 150) < 5, `turn ${turn}`);
  await assertAt(page, "battle", turn);
  for (const [key, expected] of [[",", turn - 1], [".", turn], ["ArrowRight", turn + 100], ["Home", 0], [".", 1], ["End", 599], [",", 598]]) {
    await page.keyboard.press(key);
    await assertAt(page, "battle", expected);
  }
  await page.fill("#go-to", "0:10");
  await page.keyboard.press("Enter");
  await assertAt(page, "battle", 199);
  await page.fill("#go-to", "321");
  await page.keyboard.press("Enter");
  await page.waitForURL(/#turn=321$/);
  await page.reload();
  await assertAt(page, "battle", 321);

  await page.click("#marks .battle");
  await page.waitForFunction(() => document.getElementById("turn").textContent !== "321");
  await assertAt(page, "battle", Number(await page.textContent("#turn")));
});

test("it draws each side, hides one in the other's fog, and shows a clicked unit", async (context) => {
  const { page } = await open(context, ["battle/match.replay"], { fragment: "#turn=20" });
  await assertAt(page, "battle", 20);
  const [blue, orange] = [await pixelsOf(page, BLUE), await pixelsOf(page, ORANGE)];
  assert.ok(blue.length > 100 && orange.length > 100, `${blue.length} and ${orange.length} pixels`);
  await page.keyboard.press(".");
  await assertAt(page, "battle", 21);
  assert.ok((await pixelsOf(page, WALL)).length > 5000, "a later frame has lost the terrain");
  await page.keyboard.press(",");
  await assertAt(page, "battle", 20);
  await page.click("#map", { position: orange[0] });
  await says(page, "facts", /player1 · random/);
  await page.click("#all-fields summary");
  await says(page, "fields", "units.hp[");
  await page.keyboard.press("Escape");
  await page.locator("#unit").waitFor({ state: "hidden" });

  await page.selectOption("#eye", "0");
  await page.click("#tabs >> text=Commands");
  await page.waitForFunction(() => document.querySelector('#log [title*="0 · random"]') && !document.querySelector('#log [title*="1 · random"]'));
  assert.deepEqual([(await pixelsOf(page, BLUE)).length > 100, (await pixelsOf(page, ORANGE)).length], [true, 0]);
  await page.waitForURL(/#turn=20&player=0$/);

  await page.mouse.move(blue[0].x, blue[0].y + 46);
  await page.mouse.wheel(0, -400);
  await page.waitForFunction(() => document.getElementById("window").offsetWidth < 100);
  assert.ok((await pixelsOf(page, BLUE)).length > 2 * blue.length);
});

test("it plays a match with creeps, flyers and heights to its end, and shows a creep", async (context) => {
  const { page } = await open(context, [join(import.meta.dirname, "../../replays/samples/0.2.0/frontier.replay")], { fragment: "#turn=0" });
  await says(page, "turn", /^0$/);
  await page.locator("text=settlers").first().waitFor();
  await page.click("#map", { position: (await pixelsOf(page, CREEP))[0] });
  await says(page, "facts", /creeps/);
  await page.selectOption("#eye", "1");
  await page.keyboard.press("Escape");
  await page.keyboard.press("End");
  await passes(page, 690);
});

test("a slow tab skips turns, and never has two questions open", async (context) => {
  const { page, sent } = await open(context, ["battle/match.replay"], { fragment: "#turn=0" });
  await assertAt(page, "battle", 0);
  await page.evaluate(() => setInterval(() => {
    for (const end = performance.now() + 300; performance.now() < end;);
  }));
  await page.keyboard.press("Space");
  await passes(page, 100);
  const frames = sent.filter((request) => request?.ask === "frame").length;
  assert.ok(frames > 1 && frames < 50, `${frames} frames`);
  assert.ok(sent.every((request, index) => !request || !sent[index - 1]));
});

test("a desync opens on its turn, with its unit marked", async (context) => {
  const { page } = await open(context, ["desync/match.replay", "--desync", "desync/player-0.desync", "desync/player-1.desync"]);
  await assertAt(page, "desync", 130);
  await says(page, "differences", "units.hp[7]");
  await says(page, "unit-name", /unit 7$/);
  assert.ok((await pixelsOf(page, ALARM)).length > 20);
});

test("a folder's bad replays say what is wrong, and so does a lost connection", async (context) => {
  const { page, viewer } = await open(context, ["."]);
  await page.click("text=cut.replay");
  await says(page, "warnings", "cut short after 580 turns");
  await page.keyboard.press("End");
  await assertAt(page, "battle", 579);
  await page.click(".brand");
  await page.click("text=faulty/match.replay");
  await says(page, "warnings", /diverges in turns 120 to \d+/);
  await viewer.stop();
  await says(page, "message", "The connection to phalanx watch is lost");
});

test("a live match is followed, and its names stay text there and in its replay", async (context) => {
  start(context, "serve --listen 127.0.0.1:0 --bot idle --units 20 --turns 6000 --drop-after 60 --ticket-file ticket --out live");
  await awaitFile("ticket.spectators");
  const { page } = await open(context, ["ticket.spectators"]);
  await says(page, "message", "Waiting for the match to start");
  const guest = start(context, "join ticket --bot idle --console --name", MARKUP);
  await passes(page, 30);
  guest.stdin.write("/pause\n");
  await says(page, "message", "paused by player 1");
  guest.stdin.write("/resume\n");
  await page.locator("#marks .pause").waitFor();
  await page.keyboard.press("Space");
  await page.keyboard.press("Home");
  await says(page, "turn", /^0$/);
  const newest = Number(await page.getAttribute("#timeline", "max"));
  await page.locator('#live[aria-pressed="false"]').click();
  await says(page, "turn", /^[1-9]/);
  assert.ok(Number(await page.textContent("#turn")) >= newest);
  await passes(page, newest + 10);
  guest.stdin.write("/resign\n");
  await says(page, "status", "won by idle (0)");
  await page.locator('#play[aria-pressed="false"]').waitFor();
  await says(page, "players", MARKUP);

  const replay = await open(context, ["live"]);
  await says(replay.page, "replays", MARKUP);
  assert.equal(await replay.page.locator("img").count(), 1);
  await replay.page.click("text=match.replay");
  await says(replay.page, "players", MARKUP);
  assert.deepEqual([await page.locator("img").count(), await replay.page.locator("img").count()], [1, 1]);
});

test("what logic tells a player shows in that player's view, as text", async (context) => {
  const source = `fn on_start(game) {
    let secret = game.players[1];
    secret.say("${MARKUP}"); secret.marker("${MARKUP}", point(60, 60)); secret.counter("${MARKUP}", 7);
    game.objective("Hold on", "done");
  }
  fn on_turn(game) { if game.turn == 30 { throw "${MARKUP}"; } }`;
  writeFileSync(join(desk, "told.rhai"), source);
  run(2, "play --units 20 --logic told.rhai --out told");
  const { page } = await open(context, ["told/match.replay"], { fragment: "#turn=5" });
  for (const id of ["told", "markers li", "counters", "warnings"]) await says(page, id, MARKUP);
  assert.deepEqual([await page.locator("img").count(), await page.locator("#board .swatch").count()], [1, 2]);
  await page.selectOption("#eye", "0");
  await page.locator("#told li").waitFor({ state: "detached" });
  assert.deepEqual([await page.textContent("#objectives .done"), await page.locator("#markers li").count()], ["Hold on", 0]);
});

test("without WebGL it says so, and the rest works", async (context) => {
  const within = await launchBrowser(["--disable-3d-apis"]);
  const { page } = await openViewer(within, context, ["battle/match.replay"], { fragment: "#turn=77" });
  context.after(() => within.close());
  await says(page, "message", "this browser has no WebGL 2");
  await assertAt(page, "battle", 77);
});
