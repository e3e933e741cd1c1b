// Shows the lines that Python drew, replacing only those that changed, and reports which token is chosen.
import { copyOnClick } from "./clipboard.js";
import { LiveValue, mount } from "./live.js";
import { ReadingLinks } from "./reading_links.js";

const READING = `
  <div class="reading-head"><p class="tally"></p><button class="copy">Copy ids</button></div>
  <div class="in-place" role="group" tabindex="0" aria-label="The text in tokens. Choose one with the left and right arrow keys."></div>
  <div class="id-lines" role="group" tabindex="0" aria-label="Ids"></div>
  <p class="pointed" role="status"></p>
  <div class="pager" hidden><span class="muted"></span><button class="earlier">← Earlier</button><button class="later">Later →</button></div>`;
const FEW_LINES = 40;
const HELD_KEY_MS = 120; // a held key asks for one explanation, at the end

function patch(panel, lines) {
  const old = panel.lines ?? [];
  let [head, tail] = [0, 0];
  const most = Math.min(old.length, lines.length);
  while (head < most && old[head] === lines[head]) head++;
  while (tail < most - head && old.at(-1 - tail) === lines.at(-1 - tail)) tail++;
  const range = document.createRange();
  range.setStart(panel, head);
  range.setEnd(panel, old.length - tail);
  range.deleteContents();
  range.insertNode(range.createContextualFragment(lines.slice(head, lines.length - tail).map((line) => `<div>${line}</div>`).join("")));
  panel.lines = lines;
  panel.classList.toggle("long", lines.length > FEW_LINES);
}

class Reading extends LiveValue {
  constructor(parent) {
    super(parent, "reading", READING);
    this.links = new ReadingLinks(this.root);
    const on = (selector, type, act) => this.root.querySelectorAll(selector).forEach((part) => part.addEventListener(type, act));
    on(".in-place, .id-lines", "click", ({ target }) => this.choose(this.data.first + this.links.indexOf(target), 0));
    on(".in-place, .id-lines", "keydown", (event) => this.press(event));
    on(".earlier", "click", () => this.choose(this.data.first - 1, 0));
    on(".later", "click", () => this.choose(this.data.stop, 0));
    copyOnClick(this.root.querySelector(".copy"), () => `[${this.allIds().join(", ")}]`);
  }

  update(data, report) {
    const moved = this.receive(data, report);
    if (moved) this.index = data.value;
    const changed = data.text.join("") !== this.links.text.lines?.join("");
    patch(this.links.text, data.text);
    patch(this.links.ids, data.ids);
    this.root.style.setProperty("--characters", Math.max(this.links.text.textContent.length, 25 * data.text.length));
    this.links.labels = data.labels;
    this.root.dataset.labels = JSON.stringify(data.labels); // for a saved copy
    this.root.querySelector(".tally").innerHTML = data.tally;
    const pager = this.root.querySelector(".pager");
    const [from, to] = [data.first + 1, data.stop].map((number) => number.toLocaleString("en"));
    pager.hidden = data.stop - data.first === data.total;
    pager.firstChild.textContent = `Tokens ${from} to ${to} are drawn`;
    if (moved || changed) this.draw();
  }

  press(event) {
    const moves = { ArrowRight: 1, ArrowLeft: -1, End: this.data.total, Home: -this.data.total };
    if (!(event.key in moves) || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    this.choose(Math.max(Math.min(this.index + moves[event.key], this.data.total - 1), 0), HELD_KEY_MS);
  }

  choose(index, delay) {
    if (!(index >= 0 && index < this.data.total) || index === this.index) return;
    this.index = index;
    this.draw();
    this.send(() => ({ value: index }), delay);
  }

  allIds() {
    return this.data.all ?? this.links.ids.textContent.match(/\d+/g) ?? [];
  }

  draw() {
    this.links.chosen = this.index - this.data.first;
    this.links.light(this.links.chosen);
  }
}

export default (component) => mount(Reading, component);
