// Where the page gets its match: here, from `phalanx watch`. The static site has a file of its own by this name.

/** @import { Backend } from "./connection.js" */

const LOST = "The connection to phalanx watch is lost. Start it again, and reload this page.";

/** @type {Backend} */
export function connect({ onMessage, onEnd }) {
  const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
  socket.binaryType = "arraybuffer";
  socket.onclose = () => onEnd(LOST);
  socket.onmessage = ({ data }) => onMessage(data);
  return (request) => socket.send(request);
}
