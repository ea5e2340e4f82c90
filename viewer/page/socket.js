// The connection to `phalanx watch`.

const LOST = "The connection to phalanx watch is lost. Start it again, and reload this page.";

/**
 * Returns the function that sends a request. It keeps any until the socket is open.
 * @param {string} path
 * @param {{onMessage: (data: string | ArrayBuffer) => void, onEnd: (cause: string) => void}} listener
 * @returns {(request: string) => void}
 */
export function openSocket(path, { onMessage, onEnd }) {
  const socket = new WebSocket(`ws://${location.host}/${path}${location.search}`);
  socket.binaryType = "arraybuffer";
  socket.onclose = () => onEnd(LOST);
  socket.onmessage = ({ data }) => onMessage(data);
  return (request) => (socket.readyState === WebSocket.CONNECTING ? socket.addEventListener("open", () => socket.send(request)) : socket.send(request));
}
