// Starts the worker that runs one of the site's modules.

const ADVICE = "Try a current Firefox, Chrome or Safari.";

/**
 * It fetches its module at once, while the page finds out what to open. Throws if the browser cannot run it.
 * @param {string} file
 * @param {(cause: string) => void} onFailure
 */
export function startWorker(file, onFailure) {
  if (typeof WebAssembly === "undefined" || typeof Worker === "undefined") throw new Error(`This browser has no WebAssembly, or it is turned off. ${ADVICE}`);
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module", name: file });
  worker.onerror = () => onFailure(`The page's worker did not start. Reload the page. ${ADVICE}`);
  return worker;
}
