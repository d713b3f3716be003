// The pictures of learn_pictures.py, as SVG at the size of their card.

import {html, rounded, svg} from "warplens/dom.js";

const MOST_DOTS = 45; // A line with more states than this is drawn without them.

function ticks(first, last, room, isWhole) {
  const least = Math.max((last - first) / Math.max(room, 2), isWhole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const [from, to] = [Math.ceil(first / step), Math.floor(last / step + 1e-9)];
  return Array.from({length: to - from + 1}, (_, k) => (from + k) * step);
}

/** Where the picture's coordinates lie. A map fills the card, unless its limits are firm. */
function frameOf({limits, is_map, image, lines}, {width, height}, em, isFirm) {
  let [x0, x1, y0, y1] = limits;
  const inset = lines?.some(({name}) => name) && !(isFirm && is_map) ? 0.8 * em : 0; // For names.
  let [left, right, top, bottom] = [3.3 * em + inset, width - em, 0.7 * em, height - 2.9 * em];
  const unit = Math.min((right - left) / (x1 - x0), (bottom - top) / (y1 - y0));
  const spare = [right - left - unit * (x1 - x0), bottom - top - unit * (y1 - y0)];
  const [dx, dy] = spare.map((each) => (is_map ? each / 2 : 0));
  if (isFirm) [left, right, top, bottom] = [left + dx, right - dx, top + dy, bottom - dy];
  else [x0, x1, y0, y1] = [x0 - dx / unit, x1 + dx / unit, y0 - dy / unit, y1 + dy / unit];
  const [across, up] = [(right - left) / (x1 - x0), (bottom - top) / (y1 - y0)];
  return {
    ...{left: left - inset, right, top, bottom, em, unit},
    xs: ticks(x0, x1, (right - left) / (2.6 * em), image || x1 - x0 > 4),
    ys: ticks(y0, y1, (bottom - top) / (2.2 * em), image),
    place: ([x, y]) => [left + (x - x0) * across, bottom - (y - y0) * up],
    locate: ([x, y]) => [x0 + (x - left) / across, y0 + (bottom - y) / up],
  };
}

function axes({left, right, top, bottom, em, xs, ys, place}, [across, up]) {
  const label = (value) => rounded(value, 6).replace("-", "−");
  const upright = `translate(${left - 2.5 * em} ${(top + bottom) / 2}) rotate(-90)`;
  const columns = xs.map((value) => [value, place([value, 0])[0]]);
  const rows = ys.map((value) => [value, place([0, value])[1]]);
  const grid = [
    ...columns.map(([, x]) => `M${x} ${top}V${bottom}`),
    ...rows.map(([, y]) => `M${left} ${y}H${right}`),
  ];
  return svg(
    "g",
    {class: "axes"},
    svg("path", {d: grid.join("")}),
    columns.map(([value, x]) => svg("text", {x, y: bottom + 0.9 * em}, label(value))),
    rows.map(([value, y]) => svg("text", {class: "end", x: left - 0.5 * em, y}, label(value))),
    svg("text", {x: (left + right) / 2, y: bottom + 2.1 * em}, across),
    svg("text", {transform: upright}, up),
  );
}

export function trace(frame, points) {
  return points.length ? `M${points.map(frame.place).join("L")}` : "";
}

export function dot(frame, point, kind) {
  const [cx, cy] = frame.place(point);
  return svg("circle", {class: kind, cx, cy});
}

/** Names stand before the first state, stacked where lines start together. */
export function names(frame, lines) {
  let free = -Infinity;
  return lines
    .filter(({name}) => name)
    .map(({name, style, points}) => [name, style, ...frame.place(points[0])])
    .sort((one, other) => one[3] - other[3])
    .map(([name, style, x, y]) => {
      [y, free] = [Math.max(y, free), Math.max(y, free) + 1.05 * frame.em];
      return svg("text", {class: `name ${style}`, x: x - 0.75 * frame.em, y}, name);
    });
}

export function links(frame, {links, worst}) {
  const d = links.map((link) => trace(frame, link)).join("");
  const longest = worst !== null && svg("path", {class: "longest", d: trace(frame, links[worst])});
  return svg("g", {}, svg("path", {class: "links", d}), longest);
}

function curves(frame, picture) {
  const {lines, obstacle} = picture;
  const line = ({name, style, points}) =>
    svg(
      "g",
      {class: `line ${style}`},
      svg("path", {d: trace(frame, points)}),
      name && points.length <= MOST_DOTS ? points.map((each) => dot(frame, each, "state")) : [],
    );
  const disc = obstacle && dot(frame, obstacle, "obstacle");
  disc?.setAttribute("r", obstacle[2] * frame.unit);
  return [disc ?? [], links(frame, picture), lines.map(line), names(frame, lines)].flat();
}

function raster(frame, {image, path, scale, bottleneck = []}) {
  const {left, right, top, bottom} = frame;
  const box = {x: left, y: top, width: right - left, height: bottom - top};
  return [
    svg("image", {href: image, class: scale && "cells", preserveAspectRatio: "none", ...box}),
    ...["halo", "path"].map((kind) => svg("path", {class: kind, d: trace(frame, path)})),
    ...bottleneck.map((each) => dot(frame, each, "bottleneck")),
  ];
}

function key({scale, legend = []}) {
  const bar = scale && `background: linear-gradient(to right, ${scale.colors})`;
  return [
    ...(scale
      ? [html("span", {}, `${scale.title} 0`, html("i", {class: "bar", style: bar}), scale.most)]
      : []),
    ...legend.map(([kind, words]) => html("span", {}, html("i", {class: kind}), words)),
  ];
}

/** A card for one picture. An `editor` draws the lines in its own layer; `mark` draws on top. */
export function PlotCard(editor) {
  const [heading, legend] = [html("h2"), html("div", {class: "legend"})];
  const [under, over] = [svg("g"), svg("g", {class: "marks"})];
  const canvas = svg("svg", {role: editor ? "group" : "img"}, under, editor?.layer, over);
  const room = html("div", {class: "room"}, canvas);
  const el = html("section", {class: "surface plot"}, html("header", {}, heading, legend), room);
  let picture, frame, size, marks;

  const drawMarks = () => frame && over.replaceChildren(...(marks?.(frame) ?? []));
  function draw() {
    if (!picture || !size) return;
    frame = frameOf(picture, size, size.em, editor);
    const drawn = editor
      ? [links(frame, picture)]
      : (picture.image ? raster : curves)(frame, picture);
    under.replaceChildren(axes(frame, picture.axes), ...drawn);
    editor?.draw(frame);
    drawMarks();
  }
  new ResizeObserver(
    ([
      {
        contentRect: {width, height},
      },
    ]) => {
      size = width && height && {width, height, em: parseFloat(getComputedStyle(room).fontSize)};
      draw();
    },
  ).observe(room);

  return {
    el,
    show(next) {
      picture = next;
      heading.textContent = picture.heading;
      canvas.ariaLabel = `${picture.heading}: ${picture.axes[1]} against ${picture.axes[0]}`;
      legend.replaceChildren(...key(picture));
      draw();
    },
    mark(next) {
      marks = next;
      drawMarks();
    },
  };
}
