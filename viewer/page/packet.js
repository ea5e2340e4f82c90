// Every binary answer is a length, a head of that many bytes of JSON, and then anything else.

const decoder = new TextDecoder();

/**
 * @param {ArrayBuffer} packet
 * @returns {[any, Uint8Array<ArrayBuffer>]}
 */
export function unpack(packet) {
  const headBytes = new DataView(packet).getUint32(0, true);
  return [JSON.parse(decoder.decode(new Uint8Array(packet, 4, headBytes))), new Uint8Array(packet, 4 + headBytes)];
}
