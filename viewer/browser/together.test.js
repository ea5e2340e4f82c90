// Chromium, Firefox and a native player in one match.

import assert from "node:assert/strict";
import { test } from "node:test";
import { desk, says } from "./desk.js";
import { launchBrowser, launchFirefox, startSite } from "./harness.js";
import { contentsOf, finalHash, getReady, launch, openPage, playsOn } from "./table.js";

test("Chromium, Firefox and a native player finish a match with logic on one hash", async (context) => {
  const [chromium, firefox, site] = await Promise.all([launchBrowser(), launchFirefox(), startSite(desk)]);
  const rules = `--scenario skirmish --logic ${import.meta.dirname}/../../games/hill/hill.rhai`;
  launch(context, `serve --listen 127.0.0.1:0 --web 127.0.0.1:0 --site ${site.url} --ticket-file ticket --players 3 --turns 600 ${rules}`);
  await contentsOf("ticket");
  const [native, link] = [launch(context, "join ticket --bot rush"), await contentsOf("ticket.links")];
  const pages = [await openPage(chromium, context, link), await openPage(firefox, context, link)];
  context.after(() => Promise.all([chromium.close(), firefox.close(), site.stop()]));
  await Promise.all(pages.map((page) => getReady(page, "Al")));
  for (const page of pages) {
    await playsOn(page);
    for (const key of "/q") await page.keyboard.press(key);
    await says(page, "queue", "worker");
    assert.match(await page.textContent("#link-facts"), /over WebTransport/);
  }
  const { status, report } = await native.done;
  assert.deepEqual([status, report.turns], [0, 600]);
  for (const page of pages) assert.equal(await finalHash(page), report.final_hash);
});
