// Gets the files to open: those that the URL names, or those that the user drops or picks.

/** The worker holds a file twice for a moment, and a browser's WebAssembly has at most 4 GiB for that and the match. */
const MAX_BYTES = 256 * 2 ** 20;
const TOO_LARGE = `too large for a browser's tab, which takes ${MAX_BYTES / 2 ** 20} MiB. Use the phalanx command on your own machine.`;
const STASH_KEY = "phalanx-stash";
/** Files that were handed to a page are deleted once others are, if they are older than this. */
const STASHED_MS = 3600_000;

/** Its message is for the user. */
export class FileError extends Error {}

/** Set while the page has no match and waits for files. @type {((files: File[]) => void) | null} */
let onChoice = null;

/** @param {File[]} files */
function checkSize(files) {
  if (files.reduce((sum, file) => sum + file.size, 0) <= MAX_BYTES) return files;
  throw new FileError(`${files.length === 1 ? `${files[0].name} is` : "These files are"} ${TOO_LARGE}`);
}

/**
 * The files of `?replay=URL` and of each `&desync=URL`, if the page's URL names any.
 * @param {(text: string) => void} onProgress
 */
export async function linkedFiles(onProgress) {
  const fields = new URLSearchParams(location.search);
  const [links, files] = [[...fields.getAll("replay"), ...fields.getAll("desync")], /** @type {File[]} */ ([])];
  for (const link of links) {
    files.push(await download(link, onProgress));
    checkSize(files);
  }
  return links.length > 0 ? files : null;
}

/**
 * @param {string} link
 * @param {(text: string) => void} onProgress
 */
async function download(link, onProgress) {
  // A link's query may hold a key, and is never shown.
  const name = link.replace(/[?#].*/s, "").split("/").slice(-2).join("/");
  const unreachable = () => {
    throw new FileError(`${name} cannot be fetched. The link is dead, or its server does not let other sites read it (CORS). If you can download it, open it here.`);
  };
  onProgress(`Fetching ${name}`);
  const response = await fetch(link, { referrerPolicy: "no-referrer" }).catch(unreachable);
  if (!response.ok || !response.body) throw new FileError(`${name} cannot be fetched: its server answers ${response.status}. Ask for a new link.`);
  const [reader, parts] = [response.body.getReader(), /** @type {BlobPart[]} */ ([])];
  for (let size = 0; Math.max(size, Number(response.headers.get("content-length"))) <= MAX_BYTES;) {
    const { done, value } = await reader.read().catch(unreachable);
    if (done) return new File(parts, name);
    parts.push(value);
    size += value.length;
  }
  await reader.cancel();
  throw new FileError(`${name} is ${TOO_LARGE}`);
}

/** Waits until the user has dropped or picked some files. */
export async function chooseFiles() {
  const files = await new Promise((/** @type {(files: File[]) => void} */ resolve) => (onChoice = resolve));
  onChoice = null;
  return checkSize(files);
}

/**
 * A page shows one match in its life. So once it has had files, others are handed to a new page through the browser's database.
 * @param {File[]} files
 */
export async function offerFiles(files) {
  if (files.length === 0) return;
  if (onChoice) return onChoice(files);
  await stash(checkSize(files));
  history.pushState(null, "", location.pathname);
  location.reload();
}

/**
 * Opens a page in a new tab, which gets these files. That begins with a copy of this one's session storage.
 * @param {string} url
 * @param {File[]} files
 */
export async function openWith(url, files) {
  const own = sessionStorage.getItem(STASH_KEY) ?? "{}";
  if (files.length > 0) await stash(files);
  // A browser may refuse a new tab.
  if (window.open(url)) sessionStorage.setItem(STASH_KEY, own);
  else location.assign(url);
}

/** @param {File[]} files */
async function stash(files) {
  const key = Date.now() + Math.random();
  await inStash((store) => (store.delete(IDBKeyRange.upperBound(key - STASHED_MS)), store.put(files, key)));
  sessionStorage.setItem(STASH_KEY, JSON.stringify({ key, isNew: true }));
}

export function forgetStash() {
  sessionStorage.removeItem(STASH_KEY);
}

/** The files that the page before this one has left, or that this one had before a reload. */
export async function stashedFiles() {
  const { key, isNew } = JSON.parse(sessionStorage.getItem(STASH_KEY) ?? "{}");
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  forgetStash();
  if (!key || !(isNew || navigation?.type === "reload")) return null;
  sessionStorage.setItem(STASH_KEY, JSON.stringify({ key }));
  /** @type {File[] | undefined} */
  const files = await inStash((store) => store.get(key));
  return files ?? null;
}

/**
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} act
 * @returns {Promise<T>}
 */
function inStash(act) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(STASH_KEY);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", "readwrite");
      const request = act(transaction.objectStore("files"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    };
  });
}
