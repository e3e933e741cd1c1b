// The player: play, pause, step, scrub, speed and keys. It draws animations; it computes nothing.
import { actionFor } from "./keys.js";
import { drawMerges } from "./merges.js";

const STEP_MS = 1600;
const REST_MS = 180;
const SPEEDS = [0.5, 1, 2, 4, 16, 64];
const ICONS = {
  first: "M6 5h2v14H6zM19 5v14L9 12z",
  previous: "M15.5 4.5 8 12l7.5 7.5 1.6-1.6L11.2 12l5.9-5.9z",
  play: "M8 4.5v15L20 12z",
  pause: "M6.5 5h4v14h-4zM13.5 5h4v14h-4z",
  next: "M8.5 4.5 16 12l-7.5 7.5-1.6-1.6L12.8 12 6.9 6.1z",
  last: "M16 5h2v14h-2zM5 5v14l10-7z",
};
const button = (action, label, icon = action) =>
  `<button data-action="${action}" aria-label="${label}" title="${label}">` +
  `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg></button>`;
const MARKUP = `
  <div class="transport">
    ${button("first", "First step (Home)")}${button("previous", "Step back (←)")}
    ${button("toggle", "Play (space)", "play")}${button("next", "Step forward (→)")}${button("last", "Last step (End)")}
    <input class="scrub" type="range" min="0" aria-label="Scrub through the steps">
    <label class="jump"><span class="unit"></span> <input type="number" min="0"> <span class="of"></span></label>
    <select aria-label="Speed">${SPEEDS.map((s) => `<option value="${s}" ${s === 1 ? "selected" : ""}>${s}×</option>`).join("")}</select>
    <span class="save">
      <button data-save="html" aria-label="Save this picture as HTML" title="A page that plays offline">HTML</button>
      <button data-save="svg" aria-label="Save this picture as SVG">SVG</button>
      <button data-save="png" aria-label="Save this picture as PNG">PNG</button>
    </span>
  </div>
  <div class="stage"></div>
  <style></style>
  <p class="spoken" aria-live="polite"></p>`;

// Tells the stylesheet what the player shows, so that the rest of the page can hide or show with it.
function announce(states) {
  for (const name of ["concealed", "predicting", "opening", "solved"]) {
    document.body.toggleAttribute(`data-${name}`, Boolean(states[name]));
  }
}

function follow(along) {
  const graph = along && matchMedia("(max-width: 640px)").matches && document.querySelector(":--graph");
  if (graph) graph.scrollLeft = along * graph.scrollWidth - graph.clientWidth / 2;
}

export class Player {
  step = 0;
  concealed = false;
  tabbed = false;
  listeners = new AbortController();

  constructor(parent) {
    this.root = parent.appendChild(document.createElement("section"));
    this.root.className = "ours player";
    this.root.innerHTML = MARKUP;
    const find = (selector) => this.root.querySelector(selector);
    Object.assign(this, { stage: find(".stage"), scrub: find(".scrub"), jump: find(".jump input"), speed: find("select"), cursor: find("style") });

    const on = (target, type, listener) =>
      target.addEventListener(type, (event) => (this.root.isConnected ? listener(event) : this.close()), {
        capture: true,
        signal: this.listeners.signal,
      });
    on(this.root, "click", (event) => this.act(event.target.closest("[data-action]")?.dataset.action));
    on(this.scrub, "input", () => this.seek(this.scrub.valueAsNumber));
    on(this.jump, "focus", () => this.pause());
    on(this.jump, "change", () => this.seek(Math.round(this.jump.valueAsNumber) || 0));
    on(this.jump, "keydown", (event) => event.key === "Enter" && this.jump.blur());
    on(this.speed, "change", () => !this.tabbed && this.speed.blur());
    on(window, "explorer-animation", () => this.load());
    on(document, "keydown", (event) => this.press(event));
    on(document, "pointerdown", (event) => {
      this.tabbed = false;
      if (this.root.contains(event.target) || !event.target.closest("a, button, input, textarea, label")) return;
      this.pause();
      if (this.resting) this.tell(); // the click must find the step that is on screen
    });
    on(window, "explorer-collect", ({ detail: values }) => {
      if (this.step !== this.data.value) values[this.data.name] = this.step;
    });
  }

  update(data, report) {
    const before = this.data;
    Object.assign(this, { data, report });
    this.root.ariaLabel = data.label;
    this.root.querySelector(".unit").textContent = data.unit;
    this.root.querySelector(".of").textContent = `of ${data.last.toLocaleString("en")}`;
    this.root.querySelectorAll("[data-save]").forEach((save) => (save.dataset.picture = data.picture));
    this.scrub.max = this.jump.max = data.last;
    const moved = before?.seek !== data.seek;
    if (moved) {
      this.stop();
      clearTimeout(this.resting); // a report from before the move could undo the next one
      this.resting = null;
    }
    this.step = Math.min(moved ? data.value : this.step, data.last);
    const differs = (part) => JSON.stringify(before[part]) !== JSON.stringify(data[part]);
    if (moved || ["predict", "withheld", "animation"].some(differs)) this.concealed = data.predict;
    if (before?.animation !== data.animation) {
      this.animation = null;
      if (data.predict) {
        // A new animation is a new question, and the rest of the page may arrive before it does.
        this.pause();
        announce({ concealed: true, predicting: true });
        this.cursor.textContent = "";
      }
      this.load();
    } else if (moved || differs("predict") || differs("extra") || differs("withheld")) {
      this.draw();
    }
  }

  load() {
    const loaded = window.explorerAnimation;
    if (this.animation || loaded?.id !== this.data.animation || !loaded.animation) return;
    this.animation = loaded.animation;
    this.draw();
    if (this.data.autoplay && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.sight.observe(this.stage);
  }

  // What a saved page needs to open at this step.
  toSave() {
    const { animation, last, label, unit, predict, extra } = this.data;
    return { animation, last, label, unit, predict, extra, value: this.step };
  }

  // An animation further down the page waits for its audience.
  sight = new IntersectionObserver(
    (entries) => entries.at(-1).isIntersecting && this.data.autoplay && !this.timer && this.play(),
    { rootMargin: "0px 0px -150px 0px" },
  );

  press(event) {
    this.tabbed ||= event.key === "Tab";
    const action = actionFor(event, this.tabbed);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    if (!this.tabbed && !this.root.contains(event.target)) event.target.blur?.();
    this.act(action);
  }

  act(action) {
    if (action === "toggle") return this.timer ? this.pause() : this.play();
    if (action === "next") {
      this.stop();
      this.advance();
      return this.rest();
    }
    const target = { first: 0, previous: this.step - 1, last: this.data.last }[action];
    return target === undefined ? undefined : this.seek(target, action === "previous");
  }

  seek(step, revealed = false) {
    this.stop();
    this.step = Math.max(0, Math.min(step, this.data.last));
    this.concealed = this.data.predict && !revealed;
    this.draw();
    this.rest();
  }

  advance() {
    if (!this.concealed && this.step === this.data.last) return;
    if (!this.concealed) this.step += 1;
    this.concealed = this.data.predict && !this.concealed;
    this.draw(true);
  }

  play() {
    this.sight.disconnect();
    if (this.step === this.data.last && !this.concealed) this.step = 0;
    else this.advance();
    this.draw(true);
    this.showPlaying(true);
    const tick = () => {
      if (!this.root.isConnected) return this.close();
      if (this.step === this.data.last && !this.concealed) return this.pause();
      this.advance();
      return (this.timer = setTimeout(tick, STEP_MS / this.speed.value));
    };
    this.timer = setTimeout(tick, STEP_MS / this.speed.value);
  }

  pause() {
    if (!this.timer) return;
    this.stop();
    this.rest(0);
  }

  stop() {
    clearTimeout(this.timer);
    this.timer = null;
    this.showPlaying(false);
  }

  showPlaying(playing) {
    document.body.toggleAttribute("data-playing", playing);
    const toggle = this.root.querySelector("[data-action=toggle]");
    toggle.ariaLabel = toggle.title = playing ? "Pause (space)" : "Play (space)";
    toggle.querySelector("path").setAttribute("d", ICONS[playing ? "pause" : "play"]);
  }

  rest(delay = REST_MS) {
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.tell(), delay);
  }

  tell() {
    clearTimeout(this.resting);
    this.resting = null;
    this.root.querySelector(".spoken").textContent = this.stage.querySelector(".headline")?.innerText ?? "";
    this.report("report", { value: this.step, seek: this.data.seek, stamp: Math.random() });
  }

  draw(forward = false) {
    this.scrub.value = this.jump.value = this.step;
    if (!this.animation) return;
    this.stage.className = forward && this.speed.value < 16 ? "stage forward" : "stage";
    this.stage.style.setProperty("--pace", `${(0.75 * STEP_MS) / this.speed.value}ms`);
    if (this.animation.frames) this.stage.innerHTML = this.animation.frames[this.step];
    else this.stage.replaceChildren(drawMerges(this.animation, this.step, this.data.extra, this.concealed));
    this.concealed &&= this.stage.querySelector(".answer") !== null;
    const predicting = this.data.predict;
    const solved = this.stage.querySelector(".solved") !== null;
    announce({ concealed: this.concealed, predicting, opening: predicting && this.step === 0, solved });
    this.cursor.textContent = `.st-key-following .shapelayer { --step: ${this.step}; --steps: ${this.data.last || 1} }
      [class*="st-key-about-step-"]:not(:has([data-drawn-step="${this.step}"])) { --behind: hidden; --hint: visible }
      ${this.isAnswered() ? this.data.withheld.style : ""}`;
    follow(this.stage.querySelector("[data-along]")?.dataset.along);
    this.root.dataset.step = this.step;
  }

  // Whether a lesson's text, withheld under Predict, has nothing left to give away.
  isAnswered() {
    const { withheld, last } = this.data;
    return withheld && this.step - (this.concealed ? 1 : 0) >= Math.min(withheld.step, last);
  }

  close() {
    this.stop();
    clearTimeout(this.resting);
    this.listeners.abort();
    this.sight.disconnect();
    this.root.remove();
    if (!document.querySelector(".player")) announce({});
  }
}

// Streamlit calls this again whenever the data changes. It calls the function that this returns on
// unmounting, but also when one update overtakes another.
export default function ({ data, parentElement, setStateValue }) {
  if (!parentElement.player?.root.isConnected) parentElement.player = new Player(parentElement);
  const { player } = parentElement;
  player.update(data, setStateValue);
  return () => parentElement.isConnected || player.close();
}
