// Draws one step of a merge run. Every token, count and score comes from explorer/views/merging/merges.py.
const whole = new Intl.NumberFormat("en").format;
const decimal = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 }).format;
const [OUTSIDE_ALPHABET, LEFT_OUT] = [-1, -2]; // in place of an id
const MERGES_LISTED = 7;
const LINE_CHARACTERS = 26;
const RIVAL_CHARACTERS = 34; // of a pair and its arithmetic, beyond which the arithmetic gives way

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}
const span = (...args) => element("span", ...args);
const div = (...args) => element("div", ...args);

// Large counts give ratios that would be mostly zeros.
function score(value) {
  if (!value || Math.abs(value) >= 1e-5) return element("b", "", decimal(value));
  const [digits, power] = value.toExponential(3).split("e-");
  return element("b", "", `${digits}×10`, element("sup", "", `−${power}`));
}

// In characters, with its padding. A CJK character takes two.
const chipWidth = (label) => 1.5 + label.replace(/[\u2e80-\ud7ff]/g, "..").length;

// As much of a long word as fits on one line, around the new token.
function fit(ids, made, labels) {
  const width = (id) => (id === LEFT_OUT ? 0 : chipWidth(labels[id] ?? "?"));
  let start = Math.max(ids.indexOf(made), 0);
  let end = start + 1;
  let room = LINE_CHARACTERS - width(ids[start]);
  for (let grew = true; grew; ) {
    grew = false;
    if (end < ids.length && width(ids[end]) <= room) [room, end, grew] = [room - width(ids[end]), end + 1, true];
    if (start > 0 && width(ids[start - 1]) <= room) [room, start, grew] = [room - width(ids[start - 1]), start - 1, true];
  }
  return [...(start > 0 ? [LEFT_OUT] : []), ...ids.slice(start, end), ...(end < ids.length ? [LEFT_OUT] : [])];
}

// The second of two neighbours of one hue is darker, as tokens.shade has it.
function shade(chips) {
  let previous = "";
  for (const chip of chips) {
    const hue = chip.classList[1];
    previous = chip.classList.toggle("darker", hue === previous && /^h\d/.test(hue)) ? "" : hue;
  }
}

function starts(sizes) {
  const found = [0];
  sizes.forEach((size) => found.push(found.at(-1) + size));
  return found;
}

// Each word of a step, as its count and its token ids.
function wordsAt(words, step) {
  const [rows, ids] = (words.starts ??= [starts(words.rows), starts(words.sizes)]);
  return Array.from({ length: words.rows[step] }, (_, index) => {
    const row = rows[step] + index;
    return [words.counts[row], [...words.ids.subarray(ids[row], ids[row + 1])]];
  });
}

export function drawMerges(animation, step, sentence, concealed) {
  const { labels, styles, base, width } = animation;
  const chip = (id, extra = "") => span(`tok ${styles[id]} ${extra}`, labels[id]);
  const pairOf = (row) => [chip(animation.left[row]), chip(animation.right[row])];
  const made = step > 0 ? base + step - 1 : null;
  const top = Math.max(step - 1, 0) * width; // the first row of the contest that this step settled

  // The new token is drawn over its two halves, which the stylesheet slides together.
  const token = (id) => {
    if (id === LEFT_OUT) return span("more", "…");
    if (id === OUTSIDE_ALPHABET) return Object.assign(span("tok unknown", "?"), { title: "A character outside the alphabet, which never merges" });
    if (id !== made) return chip(id);
    const halves = span("halves", ...pairOf(top));
    halves.ariaHidden = "true";
    return span("joining", halves, chip(id, "lit"));
  };

  const words = wordsAt(animation.words, step).map(([count, ids]) =>
    div("word", span("times", `${whole(count)} ×`), span("toks", ...(animation.whole ? ids : fit(ids, made, labels)).map(token))),
  );
  const main = div("merge-words", element("h2", "", animation.wordsTitle[step > 0 ? 1 : 0]), div("word-list", ...words));
  if (animation.whole) {
    // A few short words are drawn as large as their unmerged forms allow.
    const widths = wordsAt(animation.words, 0).map(([, ids]) => ids.reduce((sum, id) => sum + chipWidth(labels[id] ?? "?"), 0));
    main.style = `--line-length: ${Math.max(...widths)}; --rows: ${words.length}`;
  } else if (step > 0) {
    // These words were picked for holding the pair, so a class guesses among the rivals instead.
    const spell = (row) => labels[animation.left[row]] + labels[animation.right[row]];
    const choices = rivalRows(animation, top).sort((a, b) => spell(a).localeCompare(spell(b)));
    const pairs = choices.map((row) => span("toks", ...pairOf(row)));
    const question = div("question choices", element("h2", "", "It is one of these"), div("", ...pairs));
    main.replaceChildren(question, div("answer", ...main.children));
  }
  const typed = div("merge-sentence");
  if (sentence?.words.length) {
    // Longest match can move other tokens too when it gains a piece, which would give that piece away.
    const known = concealed ? Math.max(step - 1, 0) : step;
    const ids = sentence.words.flatMap((states) => states.findLast(([from]) => from <= known)[1]);
    let room = sentence.room ?? Infinity;
    const shown = ids.filter((id) => (room -= chipWidth(labels[id])) >= 0);
    const count = ` · ${ids.length} token${ids.length === 1 ? "" : "s"}${room < 0 ? `, of which the first ${shown.length} fit here` : ""}`;
    const title = element("h2", "", "Your sentence", span(step ? "answer" : "", count));
    typed.append(title, span("toks", ...shown.map(token), ...(room < 0 ? [token(LEFT_OUT)] : [])));
  }

  const headline =
    step === 0
      ? div("headline", animation.opening)
      : div(
          "headline",
          span("question", `Merge ${whole(step)}: which pair is next?`),
          span("answer", `Merge ${whole(step)} `, chip(animation.left[top]), " + ", chip(animation.right[top]), " → ", chip(made, "lit")),
        );
  const saved = step > 0 ? ` (−${whole(animation.lengths[step - 1] - animation.lengths[step])})` : "";
  const totals = div(
    "totals",
    span("", "Vocabulary ", element("b", "vocabulary-size", whole(animation.sizes?.[step] ?? base + step))),
    span(step ? "answer" : "", "Corpus ", element("b", "corpus-length", whole(animation.lengths[step])), ` tokens${saved}`),
  );

  const listed = [];
  for (let number = Math.max(1, step - MERGES_LISTED + 1); number <= step; number += 1) {
    const entry = [span("times", whole(number)), chip(base + number - 1)];
    listed.push(div(number === step ? "word answer arriving" : "word", ...entry));
  }
  const history = div("merge-list", element("h2", "", "Merges, in order"), step ? div("word-list", ...listed) : element("p", "note", "None yet"));
  const body = div("merge-body", main, rivals(animation, step, top, pairOf), history, typed);
  for (const row of body.querySelectorAll(".toks")) {
    shade(row.querySelectorAll(".tok:not(.joining > *)"));
    if (!concealed) shade(row.querySelectorAll(".tok:not(.halves > *)"));
  }
  return div("merges", div("merge-head", headline, totals), body);
}

function rivalRows(animation, top) {
  const rows = [];
  for (let row = top; row < top + animation.width && animation.count[row] > 0; row += 1) rows.push(row);
  return rows;
}

function rivals(animation, step, top, pairOf) {
  const rows = rivalRows(animation, top);
  const scores = animation.score ?? animation.count;
  const largest = Math.max(...rows.map((row) => Math.abs(scores[row])), Number.MIN_VALUE);
  const ties = animation.ties[top / animation.width];
  const bars = rows.map((row, rank) => {
    const bar = span(scores[row] < 0 ? "bar negative" : "bar");
    bar.style.width = `${(100 * Math.abs(scores[row])) / largest}%`;
    const figure = span("figure", animation.score ? score(scores[row]) : element("b", "", whole(scores[row])));
    if (animation.rule === "ratio") {
      const [count, left, right] = [animation.count, animation.leftCount, animation.rightCount].map((counts) => whole(counts[row]));
      figure.prepend(`${count} / (${left}×`, element("wbr", ""), `${right}) = `);
    }
    const tie = ties > 1 && rank < ties ? span("tie", "tie") : "";
    return div(rank === 0 && step > 0 ? "rival winner" : "rival", span("toks", ...pairOf(row)), span("track", bar), figure, tie);
  });
  const verdict = ties > 1 ? animation.tieRule : "";
  const longest = (part) => Math.max(...bars.map((bar) => bar.querySelector(part).textContent.length));
  const crowded = animation.rule === "ratio" && longest(".toks") + longest(".figure") > RIVAL_CHARACTERS;
  const list = div(crowded ? "rival-list crowded" : "rival-list", ...bars);
  const body = div(step > 0 ? "answer" : "spoiler", list, element("p", "note", verdict));
  return div("merge-rivals", element("h2", "", animation.rivalsTitle), body);
}
