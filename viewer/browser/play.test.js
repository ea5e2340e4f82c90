// The playing page of the static site, against bots. BROWSER=firefox runs it there, and not in Chromium.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { desk, loggedHash, MARKUP, PHONE, run, says } from "./desk.js";
import { launchChosen, startSite } from "./harness.js";
import { finalHash, getReady, openPage, playsOn, reaches, savedFile, shoot } from "./table.js";

const isFirefox = process.env.BROWSER === "firefox";
let browser, site;

before(async () => ([browser, site] = await Promise.all([launchChosen(), startSite(desk)])));
after(() => Promise.all([browser.close(), site.stop()]));

async function begin(page, title, name = "Ann") {
  await page.click(`#offers label:has(b:text-is("${title}"))`);
  await page.click("#alone");
  await getReady(page, name);
  await playsOn(page, 2);
}

async function choose(page, id) {
  await page.click("#open-menu");
  await page.click(id);
}

/** Checks the match's replay with the command, and returns its orders for the first seat. */
async function ordersIn(page, name) {
  const hash = await finalHash(page);
  writeFileSync(join(desk, name), await savedFile(page, "Save the replay"));
  assert.equal(JSON.parse(run(0, `replay verify ${name} --json`)).final_hash, hash);
  return run(0, `replay dump ${name}`).trim().split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

test("a skirmish is played with the mouse and keys, and the command gets its hash from its replay", async (context) => {
  const page = await openPage(browser, context, `${site.url}play.html`, { viewport: { width: 1200, height: 760 } });
  await page.locator("#offers").waitFor();
  await shoot(page, "start");
  await begin(page, "Skirmish", MARKUP);
  const { x, y, width, height } = await page.locator("#map").boundingBox();
  const at = (across, down) => [x + width / 2 + across, y + height / 2 + down];

  await page.mouse.move(...at(-250, -250));
  await page.mouse.down();
  await page.mouse.move(...at(250, 250), { steps: 3 });
  await page.mouse.up();
  await says(page, "chosen", /\d+ worker/);
  await page.keyboard.press("Control+Digit3");
  await says(page, "groups", "3 · ");
  await page.mouse.click(...at(90, 0), { button: "right" });
  await page.keyboard.press("/");
  await page.locator("#actions .train").first().waitFor();
  await page.keyboard.press("q");
  await says(page, "queue", "worker");
  await shoot(page, "training");
  for (let presses = 0; presses < 5; presses++) await page.keyboard.press("q");
  await says(page, "lines", /not enough|queue is full/);
  await page.click("#queue button");

  await page.keyboard.press("Digit3");
  await page.locator("#actions .build").first().click();
  await page.mouse.move(...at(0, 0));
  await page.locator("#site.bad").waitFor();
  await shoot(page, "building");
  await page.keyboard.press("Escape");
  await page.keyboard.press("a");
  await page.keyboard.down("Shift");
  await page.mouse.click(...at(0, 120));
  await page.keyboard.up("Shift");
  await playsOn(page, 2);

  await page.click("#pause");
  await says(page, "message", "Paused");
  await page.click("#open-menu");
  await shoot(page, "menu");
  await page.click("#resign");
  await says(page, "verdict", "Defeat");
  assert.equal(await page.locator("#standings img").count(), 0);
  await shoot(page, "defeat");
  const own = (await ordersIn(page, "alone.replay")).filter((line) => line.player === 0);
  const kinds = [...new Set(own.map((line) => (line.queued ? `queued ${line.order}` : line.order)))];
  assert.match(kinds.join(), /^(move|gather),train,cancel,queued attack-move,resign$/);
});

test("each of the games starts, shows its logic's text and takes its commands", async (context) => {
  const page = await openPage(browser, context, `${site.url}play.html`, { viewport: { width: 1200, height: 760 } });
  const steps = {
    "King of the hill": async () => {
      await page.click("#actions .logic");
      await says(page, "told", "Knights cost");
    },
    Defence: async () => {
      await page.click("#actions .logic");
      await page.mouse.click(30, 80);
      await says(page, "told", "A tower must stand inside the walls");
    },
    "A mission for one player": () => page.locator("#objectives li").first().waitFor(),
    Frontier: async () => {
      await page.keyboard.press(".");
      await page.locator("#actions .build").first().waitFor();
    },
    Battle: async () => {
      await page.keyboard.press(",");
      await page.keyboard.press("a");
      await page.mouse.click(900, 300);
      await says(page, "chosen", /\d{3} soldier/);
    },
  };
  for (const [title, step] of Object.entries(steps)) {
    await begin(page, title);
    await step();
    await playsOn(page, 5);
    await shoot(page, title.split(" ").at(-1).toLowerCase());
    await choose(page, "#leave");
    await ordersIn(page, "game.replay");
    await page.click("text=Another match");
  }
});

test("a phone shows all of it, and a finger selects and gives orders", { skip: isFirefox && "its driver has no touch" }, async (context) => {
  const page = await openPage(browser, context, `${site.url}play.html`, PHONE);
  await page.locator("#offers").waitFor();
  await shoot(page, "phone-start");
  await page.tap("#alone");
  await page.locator("#ready").waitFor();
  await shoot(page, "phone-lobby");
  await page.tap("#ready");
  await playsOn(page, 2);
  await page.tap("#groups >> text=Idle");
  await page.locator("#actions .build").first().waitFor();
  await page.tap("#map", { position: { x: 300, y: 60 } });
  await playsOn(page, 2);
  await shoot(page, "phone-playing");
  for (const id of ["open-menu", "readouts", "map", "groups", "actions"]) {
    const { x, y, width, height } = await page.locator(`#${id}`).boundingBox();
    assert.ok(x >= 0 && y >= 0 && x + width <= 390 && y + height <= 720 && height >= 20, id);
  }
  await choose(page, "#leave");
  await shoot(page, "phone-left");
  assert.equal((await ordersIn(page, "phone.replay")).filter((line) => line.player === 0).length, 1);
});

test("a replay is taken over at a turn, and goes on from that state with its past", async (context) => {
  run(0, "play --scenario skirmish --bots rush,boom --turns 400 --out past");
  const viewer = await openPage(browser, context, `${site.url}?replay=../files/past/match.replay#turn=389`);
  await says(viewer, "turn", /^389$/);
  await viewer.click("#take-over");
  await viewer.selectOption("#taken-seat", "1");
  await shoot(viewer, "take-over");
  const [page] = await Promise.all([viewer.context().waitForEvent("page"), viewer.click("text=Play on")]);
  page.on("dialog", (dialog) => dialog.accept());
  await says(page, "message", "Paused");
  await page.locator('#map[data-played="390"]').waitFor();
  await page.click("#pause");
  // The replay's own turn limit is passed.
  await playsOn(page, 20);
  await choose(page, "#leave");
  await ordersIn(page, "taken.replay");
  run(0, "replay verify taken.replay --hashlog taken.hashlog");
  assert.match(readFileSync(join(desk, "taken.hashlog"), "utf8"), new RegExp(`^389 ${loggedHash("past", 389)}`, "m"));

  for (const [fragment, cause] of [["played=401", "has only 400 turns"], ["played=5&seat=2", "no seat 2"], ["played=x", "mangled"], ["played=5&bot=%3Cb%3E", 'no bot "<b>"']]) {
    await viewer.goto(`${site.url}play.html?replay=../files/past/match.replay%3F${encodeURIComponent(fragment)}#${fragment}`);
    await says(viewer, "cause", cause);
  }
});

test("a browser that lacks a feature is told which", async (context) => {
  const page = await openPage(browser, context, `${site.url}play.html`);
  await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await page.reload();
  await begin(page, "Skirmish");
  await says(page, "no-map", "no WebGL 2");
  await choose(page, "#leave");
  await reaches(page, "ended");
  await page.addInitScript(() => delete window.WebAssembly);
  await page.reload();
  await says(page, "cause", "no WebAssembly");
});
