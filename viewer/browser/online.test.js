// The playing page of the static site, in matches with native players. BROWSER=firefox runs it there, and not in Chromium.
// COINS names the binary of `examples/coins`, and COINS_SITE its site.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { desk, MARKUP, run, says } from "./desk.js";
import { launchChosen, startSite } from "./harness.js";
import { contentsOf, finalHash, getReady, launch, openPage, playsOn, reaches, savedFile, shoot, tcpOnly } from "./table.js";

const FREE = "127.0.0.1:0";
let browser, site;

before(async () => {
  [browser, site] = await Promise.all([launchChosen(), startSite(desk)]);
  writeFileSync(join(desk, "fleet.key"), "the key of the tests' fleet");
});
after(() => Promise.all([browser.close(), site.stop()]));

async function serve(context, name, words) {
  const relay = launch(context, `serve --listen ${FREE} --web ${FREE} --site ${site.url} --ticket-file ${name} ${words}`);
  await contentsOf(name);
  return { relay, link: await contentsOf(`${name}.links`) };
}

async function startHub(context, name) {
  const hub = launch(context, `hub --listen ${FREE} --web ${FREE} --hub-file ${name} --fleet-key fleet.key`);
  await contentsOf(name);
  return { hub, gateway: (await hub.said(/browsers come in at (.*)/))[1] };
}

/** Waits for the end of a match that was played out, and compares its hash with the report of a native player. */
async function assertAgrees(pages, player) {
  const { status, report } = await player.done;
  assert.equal(status, 0, player.lines.slice(-5).join("\n"));
  for (const page of pages) assert.equal(await finalHash(page), report.final_hash);
  return report;
}

test("a link leads to the lobby, over either transport, and all finish on one hash", async (context) => {
  const { relay, link } = await serve(context, "both", "--players 3 --units 90 --turns 300");
  const [, ticket, port] = link.match(/#join=(\w+)&at=[0-9a-f]{64}@127.0.0.1:(\d+)$/);
  const native = launch(context, "join both --console --name", { more: [MARKUP] });
  const first = await openPage(browser, context, link);
  await says(first, "seats", MARKUP);
  const second = await openPage(browser, context, link.replace(/\d+$/, (await tcpOnly(context, port)).port));
  await getReady(second, "Bo");
  native.child.stdin.write(`${MARKUP} hello\n`);
  await says(first, "lines", `${MARKUP} hello`);
  await first.fill("#say", "good luck");
  await first.press("#say", "Enter");
  await Promise.all([native.said(/good luck/), says(first, "seats", /Bo.*Ready/)]);
  assert.equal(await first.locator("#lobby img").count(), 0);
  await shoot(first, "lobby");

  const third = await openPage(browser, context, link);
  await says(third, "cause", "the match is full");
  await shoot(third, "full");
  await third.goto(link.replace(ticket, await contentsOf("both.spectators")));
  await getReady(first, "Al");
  for (const [page, transport] of [[first, "WebTransport"], [second, "WebSocket"]]) {
    await playsOn(page, 2);
    await page.keyboard.press(",");
    await says(page, "actions", "Hold");
    await page.keyboard.press("h");
    assert.match(await page.textContent("#link-facts"), new RegExp(`over ${transport}`));
  }
  await shoot(first, "online");
  await assertAgrees([first, second, third], native);
  await shoot(third, "watched");
  writeFileSync(join(desk, "online.replay"), await savedFile(second, "Save the replay"));
  assert.equal(JSON.parse(run(0, "replay verify online.replay --json")).final_hash, await finalHash(first));
  assert.equal(run(0, "replay dump online.replay").match(/"hold"/g).length >= 2, true);
  await relay.done;
  assert.doesNotMatch(relay.lines.join("\n"), new RegExp(ticket.slice(60, 80)));
});

test("a reload and a broken connection each get the seat back, and a page that draws nothing holds nobody up", async (context) => {
  const { link } = await serve(context, "back", "--scenario skirmish --late wait --drop-after 2 --turns 6000");
  const proxy = await tcpOnly(context, link.match(/\d+$/)[0]);
  const native = launch(context, "join back --bot idle --console");
  const way = link.replace(/\d+$/, proxy.port);
  let page = await openPage(browser, context, way);
  await page.locator("#ready").waitFor();
  proxy.cut();
  await says(page, "wait-text", "Connecting");
  await getReady(page, "Al");
  await playsOn(page);
  // A hidden tab gets no frames.
  const played = async () => Number(await page.getAttribute("#map", "data-played"));
  await page.evaluate(() => ([window.frame, window.requestAnimationFrame] = [window.requestAnimationFrame.bind(window), (next) => (window.next = next)]).length);
  await sleep(500);
  const before = await played();
  await sleep(5000);
  assert.equal(await played(), before);
  await page.evaluate(() => (window.requestAnimationFrame = window.frame)(window.next));
  await page.waitForFunction((last) => document.getElementById("map").dataset.played !== last, String(before));
  assert.doesNotMatch(native.lines.join("\n"), /dropped/);
  assert.ok((await played()) > before + 50);

  await page.reload();
  await playsOn(page);
  proxy.cut();
  await says(page, "message", "Connecting again");
  await playsOn(page);
  await page.click("#open-menu");
  await page.click("#leave");
  await says(page, "ways-on", "Join again");
  assert.doesNotMatch(await page.textContent("#ways-on"), /replay/);
  // Another gateway is not shown the seat's token, and a new tab gets the seat of one that is closed.
  await page.goto(link);
  await says(page, "cause", "the match is full");
  const closed = page;
  page = (await closed.context().newPage()).on("dialog", (dialog) => dialog.accept());
  await closed.close();
  await page.goto(way);
  await playsOn(page);
  await page.click("#open-menu");
  await page.click("#resign");
  await says(page, "verdict", "Defeat");
  await assertAgrees([page], native);
  writeFileSync(join(desk, "back.replay"), await savedFile(page, "Save the replay"));
  assert.equal(JSON.parse(run(0, "replay verify back.replay --json")).final_hash, await finalHash(page));
});

test("a typed code leads through the hub to a player's match, and the browser follows its handover", async (context) => {
  const { gateway } = await startHub(context, "players.hub");
  const host = launch(context, "serve --hub players.hub --code-file players.code --bot random --players 3 --units 90 --turns 400");
  const code = await contentsOf("players.code");
  const native = launch(context, "join players.code --hub players.hub");
  const page = await openPage(browser, context, `${site.url}play.html#at=${gateway}`);
  await page.fill("#code", ` ${code.toLowerCase().replaceAll("-", " ")} `);
  await page.press("#code", "Enter");
  await getReady(page, "Al");
  await playsOn(page, 40);
  host.child.kill("SIGTERM");
  await says(page, "lines", "moved to another relay");
  await assertAgrees([page], native);

  const mistyped = `${code.slice(0, -1)}${code.endsWith("0") ? 1 : 0}`;
  const dead = gateway.replace(/\d+$/, (await tcpOnly(context, 9)).port);
  for (const [fragment, cause] of [
    [`join=${code}&at=${gateway}`, "it has expired, its match is over"],
    [`join=${mistyped}&at=${gateway}`, "the code is mistyped"],
    [`join=${code}&at=${gateway.slice(0, 30)}`, "the link is mangled"],
    [`join=${code}`, "names no server"],
    [`join=${code}&at=${dead}`, "nothing answers at"],
  ]) {
    const other = await openPage(browser, context, `${site.url}play.html#${fragment}`);
    await says(other, "cause", cause);
    await shoot(other, "refused");
    await other.click("text=Another match");
    await other.locator("#offers").waitFor();
    await other.close();
  }
});

test("a browser opens a match on the fleet, and it outlives its relay", async (context) => {
  const { gateway } = await startHub(context, "fleet.hub");
  const startRelay = async (web) => {
    const relay = launch(context, `relay --hub fleet.hub --fleet-key fleet.key${web}`);
    await relay.said(/enlisted with the hub/);
    return relay;
  };
  const host = await openPage(browser, context, `${site.url}play.html#at=${gateway}`);
  await host.click("#host");
  await says(host, "cause", "no relay with room");
  const first = await startRelay(` --web ${FREE}`);
  await host.click("text=Try again");
  await host.click("#host");
  await says(host, "invitation", "only watches");
  await shoot(host, "invitation");
  const second = await startRelay(` --web ${FREE}`);
  const guest = await openPage(browser, context, await host.locator("#invitation input").first().inputValue());
  await guest.locator("#ready").waitFor();
  // A relay that is stopped hands its lobby on.
  first.child.kill("SIGTERM");
  await Promise.all([host, guest].map((page) => says(page, "lines", "moved to another relay")));
  await Promise.all([getReady(host, "Al"), getReady(guest, "Bo")]);
  await Promise.all([host, guest].map((page) => playsOn(page, 40)));
  await startRelay("");
  second.child.kill("SIGKILL");
  await Promise.all([host, guest].map((page) => page.locator("#lines li:not(.old)", { hasText: "moved" }).waitFor()));
  await playsOn(host, 150);
  await host.reload();
  await playsOn(host);
  await guest.click("#open-menu");
  await guest.click("#resign");
  await says(host, "verdict", "Victory");
  await shoot(host, "victory");
  assert.equal(await finalHash(host), await finalHash(guest));
});

test("with a certificate from files, a browser that cannot use WebTransport gets an encrypted WebSocket", async (context) => {
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout web.key -out web.pem";
  assert.equal(spawnSync("openssl", words.split(" "), { cwd: desk }).status, 0);
  const { link } = await serve(context, "secure", "--web-cert web.pem --web-key web.key --units 20 --turns 40");
  assert.match(link, /&at=127.0.0.1:\d+$/);
  const native = launch(context, "join secure");
  const page = await openPage(browser, context, link, { ignoreHTTPSErrors: true });
  await getReady(page, "Al");
  await assertAgrees([page], native);
});

test("a game of one's own plays alone, and online beside its native build", async (context) => {
  const coins = await startSite(desk, process.env.COINS_SITE);
  context.after(coins.stop);
  const page = await openPage(browser, context, coins.url);
  await page.click("#alone");
  await getReady(page, "Al");
  await page.click("canvas", { position: await page.locator("canvas").evaluate((it) => ({ x: 0.55 * it.clientWidth, y: 0.55 * it.clientHeight })) });
  await says(page, "readouts", /: [12]/);
  await shoot(page, "coins");
  await reaches(page, "ended");

  const program = process.env.COINS;
  const relay = launch(context, `serve --listen ${FREE} --web ${FREE} --site ${coins.url} --ticket-file coins`, { program });
  await contentsOf("coins");
  await page.goto(await contentsOf("coins.links"));
  await getReady(page, "Al");
  const { stdout, status } = spawnSync(program, ["join", "coins-out", "coins"], { cwd: desk, encoding: "utf8", timeout: 60_000 });
  assert.equal(status, 0);
  assert.equal(await finalHash(page), stdout.match(/final hash (\w+)/)[1]);
  await relay.done;
});
