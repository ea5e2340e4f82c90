// The screen that asks for files. It also says why the last ones did not open, or what they have shown.

import { make } from "./dom.js";
import { FileError, forgetStash, offerFiles } from "./files.js";

/** @param {FileList | null | undefined} files */
function offer(files) {
  offerFiles([...(files ?? [])]).catch((error) => {
    showStart({ problem: error instanceof FileError ? error.message : "The browser cannot keep the files. Reload the page, and open them again." });
  });
}

document.head.append(Object.assign(make("link"), { rel: "stylesheet", href: "start.css" }));
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  offer(event.dataTransfer?.files);
};
// A new page is given new files by a change of the URL, which Back must undo.
window.onpopstate = () => location.search === openedWith || (forgetStash(), location.reload());
const openedWith = location.search;

/** @param {{problem?: string, findings?: string[]}} outcome */
export function showStart({ problem, findings }) {
  const input = Object.assign(make("input"), { type: "file", multiple: true, hidden: true, onchange: () => offer(input.files) });
  const pick = Object.assign(make("button", "Choose files"), { className: "main", autofocus: !findings, onclick: () => input.click() });
  const sample = Object.assign(make("a", "or watch a sample"), { href: "?replay=sample.replay" });
  const card = make(
    "div",
    make("h2", Object.assign(make("img"), { src: "icon.svg", alt: "" }), "Phalanx"),
    ...(problem ? [Object.assign(make("p", problem), { id: "problem", role: "alert" })] : []),
    ...(findings ? [Object.assign(make("pre", findings.join("\n")), { id: "findings", className: "code", tabIndex: 0 })] : []),
    Object.assign(make("div", make("b", "Drop a replay here"), pick, input, sample), { className: "target" }),
    Object.assign(make("a", make("b", "Play a match"), "against a bot, or online with friends"), { className: "play", href: "play.html" }),
    make("p", "To find a desync, drop two hash logs or two desync reports. Add their replay to see it on the map."),
    make("p", "The match runs in your browser. No file leaves your machine."),
  );
  const screen = Object.assign(make("dialog", card), { id: "start", oncancel: (/** @type {Event} */ event) => event.preventDefault() });
  document.getElementById("start")?.remove();
  document.body.append(screen);
  screen.showModal();
}
