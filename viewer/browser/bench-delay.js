// Compares the input delay of a browser over WebTransport with that of a native player in the same match: `node browser/bench-delay.js`.
// Each reaches the relay through a UDP proxy that adds the same latency. BROWSER=firefox runs it there.

import { createSocket } from "node:dgram";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { desk } from "./desk.js";
import { launchChosen, startSite } from "./harness.js";
import { contentsOf, getReady, launch, openPage, playsOn } from "./table.js";

const TURNS = 300;

/** Returns the port that leads to `port`, for one client. */
async function slowLink(context, port, milliseconds) {
  const [socket, address] = [createSocket("udp4"), "127.0.0.1"];
  let [client, isOpen] = [0, true];
  socket.on("message", (packet, from) => {
    client = from.port === port ? client : from.port;
    const to = from.port === port ? client : port;
    setTimeout(() => isOpen && socket.send(packet, to, address), milliseconds);
  });
  await once(socket.bind(0, address), "listening");
  context.after(() => ((isOpen = false), socket.close()));
  return socket.address().port;
}

for (const [late, latency] of [["wait", 1], ["wait", 45], ["defer", 1], ["defer", 45]]) {
  test(`--late ${late}, ${latency} ms each way`, async (context) => {
    const [browser, site, name] = [await launchChosen(), await startSite(desk), `${late}-${latency}`];
    const relay = launch(context, `serve --listen 127.0.0.1:0 --web 127.0.0.1:0 --site ${site.url} --ticket-file ${name} --units 200 --turns ${TURNS} --late ${late}`);
    const [[, port], link] = [await relay.said(/listening on 127.0.0.1:(\d+)/), await contentsOf(`${name}.links`)];
    const native = launch(context, `join ${name} --bot random --via 127.0.0.1:${await slowLink(context, Number(port), latency)}`);
    const page = await openPage(browser, context, link.replace(/\d+$/, await slowLink(context, Number(link.match(/\d+$/)), latency)));
    context.after(() => Promise.all([browser.close(), site.stop()]));
    await getReady(page, "Al");
    await playsOn(page);
    await page.keyboard.press(",");
    let facts = "";
    while (await page.isHidden("#result")) {
      await page.keyboard.press("h");
      facts = await page.textContent("#link-facts");
      await sleep(170);
    }
    const [{ mean_delay_ms: delay, stall_share: stalls }] = (await native.done).report.players;
    console.log(`native: ${delay.toFixed(0)} ms, ${Math.round(stalls * TURNS)} late turns. Browser: ${facts}`);
  });
}
