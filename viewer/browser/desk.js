// What the tests share: a folder in which the command runs, and ways to read a page.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PHALANX, startViewer } from "./harness.js";

export const MARKUP = "<img src=x onerror=alert(1)>";
export const [BLUE, ORANGE, ALARM] = [[0x56, 0xb4, 0xe9], [0xe6, 0x9f, 0x00], [0xff, 0x6f, 0xd8]];
export const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true };
export const desk = mkdtempSync(join(tmpdir(), "phalanx-"));
process.env.XDG_STATE_HOME = join(desk, "state");
process.on("exit", () => rmSync(desk, { recursive: true }));

/** Runs the command beside a test, until that ends. */
export function start(context, words, ...more) {
  const child = spawn(PHALANX, [...words.split(" "), ...more], { cwd: desk, stdio: ["pipe", "ignore", "ignore"] });
  context.after(() => child.kill());
  return child;
}

export async function awaitFile(name) {
  for (let tries = 0; tries < 600 && !existsSync(join(desk, name)); tries++) await sleep(100);
}

/** Opens a page on a viewer of its own. The test fails if the page has an error, or asks anybody else for anything. */
export async function openViewer(browser, context, args, { fragment = "", screen = {} } = {}) {
  const viewer = await startViewer(desk, ...args);
  const page = await browser.newPage({ viewport: { width: 1000, height: 640 }, ...screen });
  const faults = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => {
    // The browser asks for the icon again when the URL changes, which may be after a test has stopped the viewer.
    const isFault = (line.type() === "error" || /INVALID/.test(line.text())) && !/ERR_CONNECTION_/.test(line.text());
    if (isFault) faults.push(line.text());
  });
  page.on("request", (request) => request.url().startsWith(viewer.url) || faults.push(request.url()));
  const sent = [];
  page.on("websocket", (socket) => {
    socket.on("framesent", ({ payload }) => sent.push(JSON.parse(payload)));
    socket.on("framereceived", () => sent.push(null));
  });
  context.after(async () => {
    await Promise.all([page.close(), viewer.stop()]);
    assert.deepEqual(faults, []);
  });
  await page.goto(viewer.url + fragment);
  return { page, viewer, sent };
}

export function run(status, words) {
  const done = spawnSync(PHALANX, words.split(" "), { cwd: desk, encoding: "utf8" });
  assert.equal(done.status, status, done.stderr);
  return done.stdout;
}

export function loggedHash(folder, turn) {
  return readFileSync(join(desk, folder, "player-0.hashlog"), "utf8").match(new RegExp(`^${turn} (\\w+)`, "m"))[1];
}

export function says(page, id, pattern) {
  return page.locator(`#${id}`, { hasText: pattern }).waitFor();
}

export function passes(page, turn) {
  return page.waitForFunction((least) => Number(document.getElementById("turn").textContent) > least, turn);
}

export async function assertAt(page, folder, turn) {
  await says(page, "turn", new RegExp(`^${turn}$`));
  assert.equal(await page.textContent("#hash"), loggedHash(folder, turn));
}

/** Where the stage has pixels of a colour, right of the minimap. */
export async function pixelsOf(page, colour) {
  const bytes = [...await page.locator("#map").screenshot()];
  return page.evaluate(async ([bytes, colour]) => {
    const picture = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    canvas.drawImage(picture, 0, 0);
    const { data, width } = canvas.getImageData(0, 0, picture.width, picture.height);
    const found = [];
    for (let index = 0; index < data.length / 4; index++) {
      const [x, y] = [index % width, Math.floor(index / width)];
      const isMinimap = x < 170 && y > picture.height - 170;
      if (!isMinimap && colour.every((part, at) => Math.abs(data[4 * index + at] - part) < 6)) found.push({ x, y });
    }
    return found;
  }, [bytes, colour]);
}
