import {cursor} from "warplens/cursor.js";
import {fillTrack, follow, html, icon, rounded} from "warplens/dom.js";

const ROWS_PER_SECOND = 20;
const LONGEST_WALK = 12; // Seconds.

/** The views below begin where the player covers the page. */
function scrollOn(el) {
  let scroller = el;
  while (!scroller.matches(".main-scroll"))
    scroller = scroller.parentElement ?? scroller.getRootNode().host;
  scroller.scrollBy({top: scroller.clientHeight - el.offsetHeight - 12, behavior: "smooth"});
}

function measured(value, digits, unit) {
  return Number.isNaN(value) ? "–" : `${rounded(value, digits)} ${unit}`.replace(/^-/, "−");
}

export function render({model, el}) {
  const button = html("button", {class: "play"});
  const slider = html("input", {type: "range", min: 0, "aria-label": "Pair along the alignment"});
  const [a, b, cost, lag] = ["a", "b", "cost", "lag"].map((name) => html("output", {name}));
  const reading = (label, output) =>
    html("span", {class: output.name}, html("b", {}, label), output);
  const more = html("button", {click: () => scrollOn(el)}, "More views", icon("down"));
  el.append(
    button,
    slider,
    reading("A", a),
    reading("B", b),
    reading("Leash", cost),
    reading("Lag", lag),
    more,
  );

  let alignment,
    last,
    frame = null;

  function setPlaying(isPlaying) {
    cancelAnimationFrame(frame);
    frame = null;
    button.replaceChildren(icon(isPlaying ? "pause" : "play"));
    button.setAttribute("aria-label", isPlaying ? "Pause" : "Play the alignment");
  }

  function play() {
    setPlaying(true);
    const first = cursor.row === last ? 0 : cursor.row;
    const began = performance.now(),
      speed = Math.max(ROWS_PER_SECOND, last / LONGEST_WALK) / 1000;
    const advance = () => {
      cursor.moveTo(Math.min(last, first + Math.floor((performance.now() - began) * speed)));
      if (cursor.row < last) frame = requestAnimationFrame(advance);
      else setPlaying(false);
    };
    advance();
  }

  button.addEventListener("click", () => (frame === null ? play() : setPlaying(false)));
  slider.addEventListener("input", () => {
    setPlaying(false);
    cursor.moveTo(Number(slider.value));
  });

  cursor.follow(() => {
    const {row} = cursor;
    slider.value = row ?? 0;
    fillTrack(slider);
    if (row === null) {
      for (const output of [a, b, cost, lag]) output.value = "–";
      return;
    }
    const [ofA, ofB] = alignment.words[alignment.move[row]],
      late = alignment.lag[row];
    a.value = ofA.replace("#", Number(alignment.a[row].toFixed(2)));
    b.value = ofB.replace("#", Number(alignment.b[row].toFixed(2)));
    cost.value = measured(alignment.cost[row], 4, alignment.cost_unit);
    lag.value = (late > 0 ? "+" : "") + measured(late, 3, alignment.lag_unit);
  });

  follow(model, "alignment", () => {
    alignment = model.alignment;
    slider.max = last = (alignment.a?.length ?? 1) - 1;
    button.disabled = slider.disabled = last === 0;
    setPlaying(false);
    cursor.moveTo(alignment.a ? 0 : null);
  });
}
