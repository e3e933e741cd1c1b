// A presenter's clicker during a lesson. It works through what the step has to show, then turns to the next.
const SHORT = 20; // an animation with more steps left than this is only sampled,
const SAMPLE = 5; // for this many steps

const find = (selector) => document.querySelector(selector);

function playerButton(forward, { first, last }) {
  const player = find(".player[data-step]");
  if (!player) return null;
  const step = Number(player.dataset.step);
  const end = Math.min(last ?? Infinity, player.querySelector(".scrub").max);
  const stop = end - first > SHORT ? first + SAMPLE : end;
  const more = forward ? step < stop || "concealed" in document.body.dataset : first < step && step <= stop;
  return more ? player.querySelector(`[data-action=${forward ? "next" : "previous"}]`) : null;
}

export default ({ data, parentElement }) => {
  // On a phone, Next is pressed from far down the page, and Streamlit would stay there.
  if (parentElement.step !== data.step) find(":--main").scrollTo(0, 0);
  parentElement.step = data.step;

  const listening = new AbortController();
  window.lessonClicker?.abort();
  window.lessonClicker = listening;
  const press = (event) => {
    const { key, target } = event;
    if (!["PageDown", "PageUp"].includes(key) || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (!find(".st-key-lesson") || target.closest?.("[role=dialog], [role=listbox], [role=combobox][aria-expanded=true]")) return;
    event.preventDefault();
    event.stopPropagation();
    const forward = key === "PageDown";
    const button =
      playerButton(forward, data) ??
      find(`.st-key-guess-${key} button`) ??
      (event.repeat ? null : find(`.st-key-lesson-${forward ? "next" : "back"} button`));
    button?.click();
  };
  // On the window, so that it comes before the player's own keys.
  window.addEventListener("keydown", press, { capture: true, signal: listening.signal });
};
