// Receives a film and leaves it where the player looks. The first 16 bytes are its id.
export default function ({ data }) {
  const id = new TextDecoder().decode(data.slice(0, 16));
  if (window.explorerReel?.id === id) return;
  const inflated = new Blob([data.slice(16)]).stream().pipeThrough(new DecompressionStream("deflate"));
  window.explorerReel = { id, content: new Response(inflated).json() };
  window.dispatchEvent(new Event("explorer-reel"));
}
