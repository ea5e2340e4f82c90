// Runs the command and a headless Chromium, for the tests and the benchmark.
// PHALANX names the binary, and CHROMIUM the browser.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const PHALANX = resolve(process.env.PHALANX ?? join(import.meta.dirname, "../../target/debug/phalanx"));

/** @param {string[]} [flags] */
export function launchBrowser(flags = []) {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("there is no `chromium` on the PATH: install it, or set CHROMIUM");
  // A machine without a GPU draws in software.
  return chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader", "--disable-quic", ...flags] });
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
