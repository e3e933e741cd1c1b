// Unpacks an animation that explorer/views/animation.py packed, and leaves it where the player looks.
import { fromBase64 } from "./base64.js";

export const decode = (bytes) => new TextDecoder().decode(bytes);

const revive = (_, value) => (value?.typed ? new window[`${value.typed}Array`](fromBase64(value.bytes).buffer) : value);

export function receiveAnimation(id, packed) {
  if (window.explorerAnimation?.id === id) return;
  const loaded = (window.explorerAnimation = { id, packed });
  const arrive = (json) => {
    loaded.animation = JSON.parse(json, revive);
    window.dispatchEvent(new Event("explorer-animation"));
  };
  if (decode(packed.subarray(0, 1)) === "{") arrive(decode(packed));
  else new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).text().then(arrive);
}
