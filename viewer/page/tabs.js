// The tabs that choose one of the panels beside the map.

import { byId } from "./dom.js";

/** @param {(panel: string) => void} onChoice Gets the id of the panel that is now shown. */
export function listenToTabs(onChoice) {
  const tabs = [...byId("tabs").querySelectorAll("button")];
  const panelOf = (/** @type {HTMLElement} */ tab) => byId(tab.getAttribute("aria-controls") ?? "");
  const choose = (/** @type {HTMLElement} */ chosen) => {
    for (const tab of tabs) [tab.ariaSelected, panelOf(tab).hidden] = [String(tab === chosen), tab !== chosen];
  };
  for (const tab of tabs) {
    tab.onclick = () => {
      choose(tab);
      onChoice(panelOf(tab).id);
      // On a phone the tabs stick to the lower edge, with their panel still below it.
      byId("tabs").parentElement?.scrollTo({ top: panelOf(tab).offsetTop - byId("tabs").offsetHeight });
    };
  }
  choose(tabs[0]);
}
