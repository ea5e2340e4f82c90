// Where the static site's page gets its match: from files, which a worker simulates. It replaces the viewer's file of this name.

import { chooseFiles, FileError, linkedFiles, stashedFiles } from "./files.js";
import { showStart } from "./start.js";

/** @import { Backend } from "./connection.js" */

/** @type {Backend} */
export function connect({ onMessage, onEnd }) {
  const fail = (/** @type {string} */ problem) => {
    onEnd(problem);
    showStart({ problem });
  };
  if (typeof WebAssembly === "undefined" || typeof Worker === "undefined") {
    queueMicrotask(() => fail("This browser has no WebAssembly, or it is turned off. Try a current Firefox, Chrome or Safari."));
    return () => {};
  }
  // It fetches its module while the replay is fetched or chosen.
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.onerror = () => fail("The viewer's worker did not start. Reload the page, or try a current Firefox, Chrome or Safari.");
  worker.onmessage = ({ data }) => {
    const { error, findings } = typeof data === "string" && /^{"(error|findings)"/.test(data) ? JSON.parse(data) : {};
    if (findings) showStart({ findings });
    else if (error) fail(error);
    else onMessage(data);
  };
  const onProgress = (/** @type {string} */ waiting) => onMessage(JSON.stringify({ waiting }));
  const open = async () => {
    const stashed = await stashedFiles();
    const linked = stashed ? null : await linkedFiles(onProgress);
    // Nobody else has the files of this machine.
    if (!linked) document.getElementById("share")?.setAttribute("hidden", "");
    if (!stashed && !linked) showStart({});
    const files = stashed ?? linked ?? (await chooseFiles());
    document.getElementById("start")?.remove();
    onProgress("Loading");
    worker.postMessage(files);
  };
  open().catch((error) => fail(error instanceof FileError ? error.message : `The files cannot be opened: ${error}`));
  return (request) => worker.postMessage(request);
}
