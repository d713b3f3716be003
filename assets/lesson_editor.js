// Two curves whose points can be moved, added and removed, by pointer or by keyboard.

import {html, icon, setAttributes, svg} from "warplens/dom.js";
import {names, trace} from "warplens/lesson_plots.js";

const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1]};
const FEWEST = 2;

export function Editor(board, send) {
  const sides = ["A", "B"].map((name) => ({name, style: name.toLowerCase(), points: []}));
  const labels = svg("g");
  for (const side of sides) {
    side.line = svg("path");
    side.grip = svg("path", {class: "grip", pointerdown: (event) => pressLine(side, event)});
    side.handles = svg("g", {class: `handles ${side.style}`});
  }
  const lines = sides.map(({style, line, grip}) => svg("g", {class: `line ${style}`}, line, grip));
  const layer = svg(
    "g",
    {class: "editor"},
    lines,
    labels,
    sides.map(({handles}) => handles),
  );
  const tool = (click, ...content) => html("button", {click}, ...content);
  const adder = tool(() => addBeside(...chosen), "Add point");
  const remover = tool(() => remove(...chosen), "Remove");
  const reset = tool(() => send({drawing: ""}), icon("undo"), "Reset");
  let frame, dragged;
  let presses = Infinity; // Since one added a point, which the same double-click must not remove.
  let chosen = [sides[0], 0];

  const pixelOf = ({clientX, clientY}) => {
    const {left, top} = layer.ownerSVGElement.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const onBoard = (value, most) =>
    Number(Math.min(Math.max(value, 0), most).toFixed(board.decimals));

  function change(side, k, removed, ...added) {
    const placed = added.map(([x, y]) => [onBoard(x, board.width), onBoard(y, board.height)]);
    side.points.splice(k, removed, ...placed);
    if (board.is_series) side.points.forEach((point, step) => (point[0] = step));
    chosen = [side, Math.min(k, side.points.length - 1)];
    draw();
    side.handles.children[chosen[1]].focus();
    const written = ({points}) =>
      points.map((each) => each.slice(board.is_series ? 1 : 0)).join("/");
    send({drawing: sides.map(written).join(":")});
  }

  function remove(side, k) {
    if (side.points.length > FEWEST) change(side, k, 1);
  }

  function addBeside(side, k) {
    if (side.points.length >= board.most) return;
    const next = Math.min(k + 1, side.points.length - 1);
    const [[x, y], [u, v]] = side.points.slice(next - 1);
    change(side, next, 0, [(x + u) / 2, (y + v) / 2]);
  }

  function grab(side, k, event) {
    event.preventDefault();
    presses += 1;
    dragged = side.handles.children[k];
    dragged.setPointerCapture(event.pointerId);
    dragged.focus();
  }

  /** The new point goes where it makes the least detour. */
  function pressLine(side, event) {
    if (event.button || side.points.length >= board.most) return;
    const point = frame.locate(pixelOf(event));
    const gap = ([x, y], [u, v]) => Math.hypot(x - u, y - v);
    const detours = side.points
      .slice(1)
      .map((to, k) => gap(side.points[k], point) + gap(point, to) - gap(side.points[k], to));
    const k = detours.indexOf(Math.min(...detours)) + 1;
    change(side, k, 0, point);
    presses = 0;
    grab(side, k, event);
  }

  function pressKey(side, k, event) {
    const [x, y] = side.points[k];
    const [stride, arrow] = [board.is_series || event.shiftKey ? 1 : 0.1, ARROWS[event.key]];
    if (arrow) change(side, k, 1, [x + stride * arrow[0], y + stride * arrow[1]]);
    else if (event.key === "Delete" || event.key === "Backspace") remove(side, k);
    else if (event.key === "Enter") addBeside(side, k);
    else return;
    event.preventDefault();
  }

  function handle(side, k) {
    const listeners = {
      pointerdown: (event) => event.button || grab(side, k, event),
      pointermove: (event) => dragged === el && change(side, k, 1, frame.locate(pixelOf(event))),
      lostpointercapture: () => (dragged = null),
      dblclick: () => presses > 2 && remove(side, k),
      keydown: (event) => pressKey(side, k, event),
      focus: () => draw(frame, [side, k]),
    };
    const attributes = {tabindex: 0, role: "button", "aria-roledescription": "movable point"};
    const circles = ["grip", "knob"].map((kind) => svg("circle", {class: kind}));
    const el = svg("g", {...attributes, ...listeners}, circles);
    return el;
  }

  function draw(nextFrame = frame, nextChosen = chosen) {
    [frame, chosen] = [nextFrame, nextChosen];
    if (!frame) return;
    for (const side of sides) {
      const {name, points, handles, line, grip} = side;
      for (const path of [line, grip]) path.setAttribute("d", trace(frame, points));
      while (handles.children.length > points.length) handles.lastChild.remove();
      points.forEach((point, k) =>
        setAttributes(handles.children[k] ?? handles.appendChild(handle(side, k)), {
          transform: `translate(${frame.place(point)})`,
          class: side === chosen[0] && k === chosen[1] ? "chosen" : "",
          "aria-label": `${name}’s point ${k}, at ${point.join(", ")}`,
        }),
      );
    }
    labels.replaceChildren(...(board.is_series ? [] : names(frame, sides)));
    adder.disabled = chosen[0].points.length >= board.most;
    remover.disabled = chosen[0].points.length <= FEWEST;
  }

  /** Take the server's curves, which must be its answer to the last change. */
  function adopt({lines}) {
    sides.forEach((side, k) => (side.points = [...lines[k].points]));
    chosen[1] = Math.min(chosen[1], chosen[0].points.length - 1);
  }

  return {layer, tools: html("div", {class: "tools"}, adder, remover, reset), draw, adopt};
}
