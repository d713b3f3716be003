// Both tables, filled cell by cell and then walked back. The numbers and choices are the server's.

import {html, svg} from "warplens/dom.js";
import {formula} from "warplens/formula.js";
import {Timeline} from "warplens/lesson_controls.js";
import {Editor} from "warplens/lesson_editor.js";
import {PlotCard, trace} from "warplens/lesson_plots.js";

const CELLS_PER_SECOND = 1.2;
const ARROWS = {"1,1": "↙", "1,0": "←", "0,1": "↓"};

const isAt = (one, other) => String(one) === String(other);

/** The sum or the maximum, with this cell's numbers in it. */
function working({aggregation}, {cost, total, neighbours, chosen}, cellAt) {
  const option = (each) => html(isAt(each, chosen) ? "mark" : "span", {}, cellAt(each).total);
  const least = ["min(", ...neighbours.flatMap((each) => [", ", option(each)]).slice(1), ")"];
  const rule = aggregation === "sum" ? [`${cost} + `, ...least] : [`max(${cost}, `, ...least, ")"];
  return [...(chosen ? rule : ["d"]), " = ", html("b", {}, total)];
}

function wayBack({path}, [here, from], cellAt) {
  const end = cellAt(path.at(-1)).total;
  if (!from) return [`The last cell holds the answer: ${end}`];
  if (!isAt(cellAt(from).chosen, here)) return [`Off the arrow: also within ${end}, and no dearer`];
  if (isAt(here, path[0])) return [`A path of ${path.length} pairs that attains ${end}`];
  return ["Follow the arrow back"];
}

function Table({heading, formula: recurrence}, seek) {
  const [grid, sum] = [html("div", {class: "cells"}), html("p", {class: "working"})];
  const header = html("header", {}, html("h2", {}, heading));
  const el = html("section", {class: "surface table"}, header, formula(recurrence), grid, sum);

  function show(table, [a, b], step) {
    const {cells, path} = table;
    const cellAt = ([i, j]) => cells[i * b.length + j];
    const current = cells[step];
    const walked = current ? [] : path.slice(cells.length - step - 1);
    const placed = (i, j) => `grid-area: ${b.length - j} / ${i + 2}`;
    const box = ({at, cost, total, chosen}, k) => {
      const isFilled = k <= step;
      const marks = {
        filled: isFilled,
        current: k === step,
        neighbour: current?.neighbours.some((each) => isAt(each, at)),
        chosen: isAt(current?.chosen, at),
        walked: walked.some((each) => isAt(each, at)),
      };
      const kinds = Object.keys(marks).filter((name) => marks[name]);
      return html(
        "div",
        {
          class: ["cell", ...kinds].join(" "),
          style: placed(...at),
          "data-at": at,
          pointerdown: () => seek(k),
        },
        html("small", {}, cost),
        isFilled && html("data", {}, total),
        isFilled && chosen && html("i", {}, ARROWS[[at[0] - chosen[0], at[1] - chosen[1]]]),
      );
    };
    const margin = (side, text, i, j) => html("b", {class: side, style: placed(i, j)}, text);
    grid.style.gridTemplate = `repeat(${b.length}, 1fr) auto / auto repeat(${a.length}, 1fr)`;
    grid.replaceChildren(
      ...cells.map(box),
      ...a.map(([i, value]) => margin("a", value, i, -1)),
      ...b.map(([j, value]) => margin("b", value, -1, j)),
    );
    sum.replaceChildren(
      ...(current ? working(table, current, cellAt) : wayBack(table, walked, cellAt)),
    );
  }
  return {el, show};
}

export function Tables(scene, send) {
  const editor = Editor(scene.board, send);
  const [series, timeline] = [PlotCard(editor), Timeline("Step of the calculation", draw)];
  const tables = scene.tables.map((table) => Table(table, timeline.seek));
  const stage = html("p", {class: "prompt"});
  const reading =
    "Each cell pairs a value of A (blue, across) with one of B (orange, up). Their gap d is in " +
    "its corner, and the arrow points to the least of the cells before it.";
  series.el.append(editor.tools);
  const parts = [
    html("div", {class: "prose"}, html("p", {}, reading)),
    html(
      "div",
      {class: "panels"},
      series.el,
      tables.map(({el}) => el),
    ),
    html("footer", {class: "surface"}, stage, timeline.el),
  ];
  let drawn;

  function draw(at) {
    const step = Math.floor(at);
    if (step === drawn) return;
    drawn = step;
    const [a, b] = scene.pictures[0].lines.map(({points}) => points);
    const {cells, path} = scene.tables[0];
    tables.forEach((table, k) => table.show(scene.tables[k], [a, b], step));
    const gap = ({at: [i, j], cost}) => `d = |${a[i][1]} − ${b[j][1]}| = ${cost}`;
    stage.textContent = cells[step] ? `Cell ${step + 1}: ${gap(cells[step])}` : "The way back";
    const pairs = cells[step] ? [cells[step].at] : path.slice(cells.length - step - 1);
    const pair = (frame, [i, j]) => svg("path", {class: "pair", d: trace(frame, [a[i], b[j]])});
    series.mark((frame) => pairs.map((each) => pair(frame, each)));
  }

  function show(next, isCurrent) {
    [scene, drawn] = [next, null];
    if (isCurrent) editor.adopt(scene.pictures[0]);
    series.show(scene.pictures[0]);
    const longest = Math.max(...scene.tables.map(({path}) => path.length));
    timeline.load(scene.tables[0].cells.length + longest, CELLS_PER_SECOND);
  }
  return {parts, show};
}
