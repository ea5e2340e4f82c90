// What the tests of the playing page share: a page that must have no fault, servers, and the steps of a player.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { awaitFile, desk, says } from "./desk.js";
import { PHALANX } from "./harness.js";

export const SMALL = { viewport: { width: 860, height: 560 } };

/** The test fails if the page has an error, or asks another web server for anything. */
export async function openPage(browser, context, url, screen = {}) {
  const [page, faults] = [await (await browser.newContext({ ...SMALL, ...screen })).newPage(), []];
  page.setDefaultTimeout(60_000);
  // Firefox counts a WebSocket to a gateway as a request, and its failure as an error of the page.
  const isGateway = (text) => /(^|at )(http|ws)s?:\/\/127\.0\.0\.1:\d+\/\.?$/.test(text);
  page.on("pageerror", (error) => isGateway(error.message) || faults.push(error.message));
  page.on("dialog", (dialog) => dialog.accept());
  page.on("request", (request) => request.url().replace(/^blob:/, "").startsWith(new URL(url).origin) || isGateway(request.url()) || faults.push(request.url()));
  context.after(async () => {
    await page.context().close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

/** Runs a command beside a test. `done` gives its exit status and its JSON, and `said` waits for a line of its stderr. */
export function launch(context, words, { more = [], program = PHALANX } = {}) {
  const env = { ...process.env, RUST_LOG: "phalanx_net=debug" };
  const child = spawn(program, [...words.split(" "), ...more, "--json"], { cwd: desk, env });
  const [lines, reader] = [[], createInterface(child.stderr)];
  let printed = "";
  reader.on("line", (line) => lines.push(line));
  child.stdout.on("data", (text) => (printed += text));
  const done = once(child, "close").then(([status]) => ({ status, report: JSON.parse(printed || "null") }));
  context.after(() => (child.kill("SIGKILL"), done));
  const said = async (pattern) => {
    const ended = done.then(() => assert.fail(`\`${words}\` ended without saying ${pattern}: ${lines.slice(-5).join("\n")}`));
    ended.catch(() => {});
    while (!lines.some((line) => pattern.test(line))) await Promise.race([once(reader, "line"), ended]);
    return lines.find((line) => pattern.test(line)).match(pattern);
  };
  return { child, done, said, lines };
}

export async function contentsOf(name) {
  await awaitFile(name);
  return readFileSync(join(desk, name), "utf8").trim();
}

/** Passes TCP on to a port of loopback, so a browser that goes through it finds no UDP. `cut` breaks its connections. */
export async function tcpOnly(context, port) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [[near, far], [far, near]]) sockets.add(from.on("error", () => to.destroy())) && from.pipe(to);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => sockets.forEach((socket) => socket.destroy());
  context.after(() => (server.close(), cut()));
  return { port: server.address().port, cut };
}

export async function getReady(page, name) {
  await page.locator("#ready").waitFor();
  await page.fill("#name", name);
  await page.press("#name", "Enter");
}

export function reaches(page, stage) {
  return page.locator(`body[data-stage="${stage}"]`).waitFor({ state: "attached" });
}

/** Waits until this many more turns have been drawn. */
export async function playsOn(page, turns = 10) {
  await reaches(page, "playing");
  const before = Number(await page.locator("#map[data-played]").getAttribute("data-played"));
  await page.waitForFunction((least) => Number(document.getElementById("map").dataset.played) >= least, before + turns);
}

export async function finalHash(page) {
  await says(page, "final", /hash \w+/);
  return (await page.textContent("#final")).match(/hash (\w+)/)[1];
}

/** Takes the file that a button of the result offers. It reads it in the page, since not every browser can be made to download. */
export async function savedFile(page, label) {
  await page.evaluate(() => {
    window.saved = new Promise((resolve) => (URL.createObjectURL = (file) => (resolve(file.bytes()), "#")));
    HTMLAnchorElement.prototype.click = () => {};
  });
  await page.click(`#ways-on >> text=${label}`);
  return Buffer.from(await page.evaluate(async () => [...(await window.saved)]));
}

/** With SCREENS set to a folder, each screen that the tests pass is saved there. */
export async function shoot(page, name) {
  if (process.env.SCREENS) await page.screenshot({ path: join(process.env.SCREENS, `${process.env.BROWSER ?? "chromium"}-${name}.png`) });
}
