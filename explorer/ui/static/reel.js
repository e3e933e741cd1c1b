// Receives a film and leaves it where the player looks. The first 16 bytes are its id.
const decode = (bytes) => new TextDecoder().decode(bytes);

export default function ({ data }) {
  const [id, content] = [decode(data.subarray(0, 16)), data.subarray(16)];
  if (window.explorerReel?.id === id) return;
  const reel = (window.explorerReel = { id });
  const arrive = (film) => {
    reel.film = film;
    window.dispatchEvent(new Event("explorer-reel"));
  };
  if (decode(content.subarray(0, 1)) === "{") arrive(JSON.parse(decode(content)));
  else new Response(new Blob([content]).stream().pipeThrough(new DecompressionStream("deflate"))).json().then(arrive);
}
