// A lesson, and the drawing. Like the tables, each has its `parts`, and can `show` a scene.

import {html, svg} from "warplens/dom.js";
import {formula} from "warplens/formula.js";
import {Slider, Timeline} from "warplens/lesson_controls.js";
import {Editor} from "warplens/lesson_editor.js";
import {dot, PlotCard, trace} from "warplens/lesson_plots.js";

const LONGEST_WALK = 8; // Seconds.
const SLOWEST_PACE = 1.4; // Frames a second.

/** A figure's swatch is the legend of its line in the chart. */
function figure({name, label, text, value, note, style}) {
  const swatch = style && svg("svg", {class: `line ${style}`}, svg("path", {d: "M0 4H60"}));
  return html(
    "div",
    {class: "figure", "data-name": name},
    html("h3", {}, label),
    html("p", {class: "value"}, html("data", {value, title: value}, text), swatch),
    html("p", {class: "note"}, note),
  );
}

export function Lesson(scene, send) {
  const cards = scene.pictures.map(() => PlotCard());
  const [figures, slider] = [html("div", {class: "figures"}), Slider(scene.control, send)];
  const prompt = html("p", {class: "prompt"}, html("b", {}, "Try"), scene.control.prompt);
  const prose = scene.claims.join(" ").replaceAll(" = ", "\u00a0=\u00a0");
  const parts = [
    html("div", {class: "prose"}, html("p", {}, prose), formula(scene.formula)),
    figures,
    html(
      "div",
      {class: "panels"},
      cards.map(({el}) => el),
    ),
    html("footer", {class: "surface"}, prompt, slider.el),
  ];

  function show({pictures, control, figures: readings}, isCurrent) {
    figures.replaceChildren(...readings.map(figure));
    slider.show(control, isCurrent);
    cards.forEach((card, k) => card.show(pictures[k]));
    const {lines, limits} = pictures.at(-1);
    const here = ({points}) => points.find(([setting]) => setting === control.value);
    const rule = limits.slice(2).map((height) => [control.value, height]);
    cards
      .at(-1)
      .mark((frame) => [
        svg("path", {class: "rule", d: trace(frame, rule)}),
        ...lines.map((line) => dot(frame, here(line), `now ${line.style}`)),
      ]);
  }
  return {parts, show};
}

export function Drawing(scene, send) {
  const editor = Editor(scene.board, send);
  const [plane, matrix, space] = [PlotCard(editor), PlotCard(), PlotCard()];
  const [figures, epsilon] = [html("div", {class: "figures"}), Slider(scene.control, send)];
  const follower = html("button", {click: () => send({setting: ""})}, "= Fréchet");
  const walkers = Object.entries(scene.walks).map(([walk, title]) =>
    html("button", {value: walk, click: () => send({walk})}, title),
  );
  const [leash, total] = ["leash", "total"].map((name) => html("output", {name}));
  const totalName = html("span");
  const timeline = Timeline("Place in the walk", stand);
  const hint = "Drag a point or use the arrows. Press a line to add one; double-click to remove.";
  plane.el.firstChild.append(editor.tools);
  plane.el.append(html("p", {class: "hint"}, hint));
  space.el.append(html("div", {class: "epsilon"}, epsilon.el, follower));
  const parts = [
    figures,
    html("div", {class: "panels"}, plane.el, matrix.el, space.el),
    html(
      "footer",
      {class: "surface"},
      html("div", {class: "switch", role: "group", "aria-label": "Whose walk"}, walkers),
      timeline.el,
      html("p", {class: "readout"}, html("span", {}, "Leash"), leash, totalName, total),
    ),
  ];
  let walk;

  function stand(at) {
    const [k, next] = [Math.floor(at), Math.ceil(at)];
    const between = (from, to) => from.map((value, axis) => value + (to[axis] - value) * (at - k));
    const ends = walk.ends[k].map((end, side) => between(end, walk.ends[next][side]));
    const position = between(walk.positions[k], walk.positions[next]);
    [leash.value, total.value] = [walk.leashes[k], walk.totals[k]];
    plane.mark((frame) => [
      svg("path", {class: "leash", d: trace(frame, ends)}),
      ...ends.map((end, side) => dot(frame, end, `walker ${"ab"[side]}`)),
    ]);
    matrix.mark((frame) => (walk.key === "dtw" ? [dot(frame, position, "cursor")] : []));
    space.mark((frame) => [dot(frame, position, "cursor")]);
  }

  function show({pictures, control, figures: readings, walk: next}, isCurrent) {
    const isNewWalk = walk?.key !== next.key;
    walk = next;
    if (isCurrent) editor.adopt(pictures[0]);
    figures.replaceChildren(...readings.map(figure));
    [plane, matrix, space].forEach((card, k) => card.show(pictures[k]));
    epsilon.show(control, isCurrent);
    follower.disabled = control.is_default;
    for (const button of walkers) button.ariaPressed = button.value === walk.key;
    totalName.textContent = walk.total;
    timeline.load(walk.ends.length, Math.max(walk.ends.length / LONGEST_WALK, SLOWEST_PACE));
    if (isNewWalk) timeline.seek(0);
  }
  return {parts, show};
}
