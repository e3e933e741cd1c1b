// Fills the blank page of ui/saved_page.py with a picture as it stands on screen, and with its player's animation.
import { toBase64 } from "./base64.js";

const DRAWN = ".ours, :--graph";

function copyOf(picture, name) {
  const copy = Object.assign(document.createElement("div"), { className: `st-key-picture-${name}` });
  const outermost = [...picture.querySelectorAll(DRAWN)].filter((part) => !picture.contains(part.parentElement.closest(DRAWN)));
  copy.append(...outermost.map((part) => part.cloneNode(true)));
  copy.querySelectorAll("[hidden], button, input").forEach((control) => control.remove());
  return copy;
}

async function placeFor(player) {
  const place = document.createElement("div");
  place.dataset.player = JSON.stringify(player.toSave());
  place.dataset.animation = await toBase64(new Blob([window.explorerAnimation.packed]));
  return place;
}

// What is on screen is copied at once, since the page may change while the blank one is on its way.
export async function toHtml({ name, picture, player, title, captions }, blankPage) {
  const parts = [picture && copyOf(picture, name), player && (await placeFor(player))].filter(Boolean);
  const page = new DOMParser().parseFromString(await blankPage, "text/html");
  page.title = page.querySelector("h1").textContent = title;
  page.querySelector(".content").append(...parts);
  page.querySelector("footer").append(...captions);
  return new Blob(["<!doctype html>", page.documentElement.outerHTML], { type: "text/html" });
}
