// Where the static site's viewer gets its match: from files, which a worker simulates. It replaces the viewer's file of this name.

import { chooseFiles, FileError, linkedFiles, openWith, stashedFiles } from "./files.js";
import { startWorker } from "./module.js";
import { showStart } from "./start.js";

/** @import { Backend } from "./connection.js" */

/** The files that are open, unless the URL names them. @type {File[]} */
let ownFiles = [];

// A match's link without the playing page's name still leads there.
if (/[#&]join=/.test(location.hash)) location.replace(`play.html${location.hash}`);

/** @type {Backend} */
export function connect({ onMessage, onEnd }) {
  const fail = (/** @type {string} */ problem) => {
    onEnd(problem);
    showStart({ problem });
  };
  /** @type {Worker | null} */
  let worker = null;
  const onProgress = (/** @type {string} */ waiting) => onMessage(JSON.stringify({ waiting }));
  const open = async () => {
    worker = startWorker("watch.wasm", fail);
    worker.onmessage = ({ data }) => {
      const { error, findings } = typeof data === "string" && /^{"(error|findings)"/.test(data) ? JSON.parse(data) : {};
      if (findings) showStart({ findings });
      else if (error) fail(error);
      else onMessage(data);
    };
    const stashed = await stashedFiles();
    const linked = stashed ? null : await linkedFiles(onProgress);
    // Nobody else has the files of this machine.
    if (!linked) document.getElementById("share")?.setAttribute("hidden", "");
    if (!stashed && !linked) showStart({});
    const files = stashed ?? linked ?? (await chooseFiles());
    ownFiles = linked ? [] : files;
    document.getElementById("start")?.remove();
    onProgress("Loading");
    worker.postMessage({ request: "", files });
  };
  open().catch((error) => fail(error instanceof FileError || !worker ? error.message : `The files cannot be opened: ${error}`));
  return (request) => worker?.postMessage(request);
}

/**
 * Opens a page that has the same replay, in a new tab.
 * @param {string} url
 */
export function openBeside(url) {
  openWith(url, ownFiles).catch(() => alert("The browser cannot keep the replay for another tab. Allow this site to store data."));
}
