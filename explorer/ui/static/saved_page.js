// The script of a saved page (ui/saved_page.py). It starts the parts that need no server.
import { fromBase64 } from "./base64.js";
import { receiveAnimation } from "./animation.js";
import { Player } from "./player.js";
import { ReadingLinks } from "./reading_links.js";

const place = document.querySelector("[data-player]");
if (place) {
  const data = JSON.parse(place.dataset.player);
  receiveAnimation(data.animation, fromBase64(place.dataset.animation));
  new Player(place).update({ predict: false, ...data, seek: "saved" }, () => {});
}

const reading = document.querySelector(".reading");
if (reading) {
  const links = new ReadingLinks(reading, JSON.parse(reading.dataset.labels));
  const last = reading.querySelectorAll(".id-lines > div > span").length - 1;
  links.light(-1);
  document.addEventListener("keydown", (event) => {
    const chosen = links.chosen ?? -1;
    const wanted = { ArrowRight: chosen + 1, ArrowLeft: chosen - 1 }[event.key];
    if (wanted === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    links.light((links.chosen = Math.max(0, Math.min(wanted, last))));
  });
}

// On a phone a long lattice scrolls, which a keyboard must be able to do too.
document.querySelector(":--graph")?.setAttribute("tabindex", 0);

// A frame that asks for it takes the page's height. It shrinks only with a new width, or playing would shake the page.
const frame = window.frameElement;
if (frame?.hasAttribute("data-fit")) {
  let [width, height] = [0, 0];
  new ResizeObserver(() => {
    const box = document.body.getBoundingClientRect();
    [width, height] = [box.width, Math.max(Math.ceil(box.height), box.width === width ? height : 0)];
    if (height) frame.style.height = `${height}px`;
  }).observe(document.body);
  document.documentElement.classList.add("fitted");
}
