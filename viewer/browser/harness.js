// Runs the command, a static server and a headless browser, for the tests and the benchmark.
// PHALANX names the binary, SITE the folder of `web/build`, and CHROMIUM and FIREFOX the browsers.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, extname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium, firefox } from "playwright-core";

export const PHALANX = resolve(process.env.PHALANX ?? join(import.meta.dirname, "../../target/debug/phalanx"));

export const SITE = resolve(process.env.SITE ?? join(import.meta.dirname, "../../target/web/site"));
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/**
 * @param {string} variable
 * @param {string[]} names
 */
function findBrowser(variable, ...names) {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const path = process.env[variable] ?? onPath.find(existsSync);
  if (!path) throw new Error(`there is no \`${names[0]}\` on the PATH: install it, or set ${variable}`);
  return path;
}

/** This channel drives an ordinary Firefox. Playwright is pinned, since later versions send a command that Firefox ESR lacks.
 * Firefox has WebGL only with a display, which `web/check` gives it. */
export function launchFirefox() {
  const executablePath = findBrowser("FIREFOX", "firefox", "firefox-esr");
  return firefox.launch({ channel: "moz-firefox", executablePath, headless: !process.env.DISPLAY });
}

/** The browser that BROWSER names, which is Chromium by default. */
export function launchChosen() {
  return process.env.BROWSER === "firefox" ? launchFirefox() : launchBrowser();
}

/** @param {string[]} [flags] */
export function launchBrowser(flags = []) {
  const executablePath = findBrowser("CHROMIUM", "chromium");
  // A machine without a GPU draws in software.
  return chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader", ...flags] });
}

/**
 * Starts `phalanx watch` on a free port of loopback.
 * @param {string} cwd
 * @param {...string} args
 */
export async function startViewer(cwd, ...args) {
  const all = ["watch", ...args, "--no-open", "--listen", "127.0.0.1:0"];
  const child = spawn(PHALANX, all, { cwd, stdio: ["ignore", "pipe", "pipe"] });
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  const closed = once(child, "close");
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), closed]);
  if (typeof url !== "string") throw new Error(`phalanx watch ended: ${stderr}`);
  return { url, pid: child.pid, stop: () => (child.kill(), closed) };
}

/**
 * Serves the static site under /site/, and a folder's files under /files/, on a free port of loopback. Like the plainest of
 * hosts, it knows only the commonest types of file.
 * @param {string} folder
 * @param {string} [site]
 */
export async function startSite(folder, site = SITE) {
  const server = createServer((request, response) => {
    const [, top, ...rest] = new URL(request.url, "http://site").pathname.split("/");
    const path = top === "files" ? join(folder, ...rest) : join(site, rest.join("/") || "index.html");
    const file = createReadStream(path).on("error", () => response.writeHead(404).end());
    file.on("open", () => file.pipe(response.setHeader("content-type", TYPES[extname(path)] ?? "application/octet-stream")));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => (server.close(), server.closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/site/`, stop };
}
