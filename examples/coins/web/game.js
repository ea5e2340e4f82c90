// The page of the game of coins. The lobby, chat, the result and the network come with the client.

/** @import { GameView, Offer, Picture, Table } from "../../../viewer/page/play/client.js" */
/** @typedef {{x: number, y: number}} Place Each part is the bits of an `Fx`. */

export const NAME = "Coins";
/** @type {[string, string][]} */
export const KEYS = [["click", "run there"]];
/** @type {[string, string][]} */
export const BOTS = [];

const [CELLS, PIXELS, ONE] = [10, 80, 65536];
const COLOURS = ["#56b4e9", "#e69f00", "#f5f5f5", "#009e73"];

/** @returns {Promise<Offer[]>} */
export async function offers() {
  return [2, 4].map((players) => ({ title: `${players} runners`, text: "The first to take three coins wins.", game: "coins", players }));
}

/**
 * @param {Picture} welcome
 * @param {Table} table
 * @returns {GameView}
 */
export function open({ fields: names }, { stage, readouts, send }) {
  const canvas = Object.assign(document.createElement("canvas"), { width: CELLS * PIXELS, height: CELLS * PIXELS });
  canvas.style.cssText = "position: absolute; inset: 0; max-width: 100%; max-height: 100%; margin: auto; background: #222b36";
  canvas.onclick = ({ offsetX, offsetY }) => send([offsetX, offsetY].map((part) => Math.floor((part / canvas.clientWidth) * CELLS)));
  stage.prepend(canvas);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /** @type {(place: Place, radius: number, colour: string) => void} */
  const disc = ({ x, y }, radius, colour) => {
    context.fillStyle = colour;
    context.beginPath();
    context.arc((x / ONE + 0.5) * PIXELS, (y / ONE + 0.5) * PIXELS, radius * PIXELS, 0, 2 * Math.PI);
    context.fill();
  };
  return {
    show({ fields }) {
      const { coin, runners } = /** @type {{coin: Place, runners: {place: Place, coins: number}[]}} */ (fields);
      context.clearRect(0, 0, canvas.width, canvas.height);
      runners.forEach(({ place }, seat) => disc(place, 0.42 - 0.05 * seat, COLOURS[seat % COLOURS.length]));
      disc(coin, 0.2, "#f0e442");
      // Other people wrote the names, so they go in as text.
      readouts.textContent = runners.map(({ coins }, seat) => `${names[seat]}: ${coins}`).join(" · ");
    },
    draw() {},
  };
}
