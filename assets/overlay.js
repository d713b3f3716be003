// What is drawn over a Bokeh plot as SVG, so that moving the cursor never repaints a canvas.

import {cursor} from "warplens/cursor.js";
import {setAttributes, svg} from "warplens/dom.js";

const MARGIN_GAP = 5,
  MARGIN_DEPTH = 29;

export class Overlay {
  constructor(plot, style) {
    this.plot = plot;
    this.style = style;
    this.guides = svg("path", {class: "guides"});
    this.dots = (style === "leash" ? ["a", "b"] : ["pair"]).map((name) =>
      svg("circle", {class: name}),
    );
    this.frame = svg("svg", {}, this.guides); // Nested, so that it clips.
    this.marks = svg("g", {class: `cursor ${style}`}, this.frame, this.dots);
    this.margins = svg("g");
    this.el = svg("svg", {class: "overlay"}, this.margins, this.marks);
    cursor.follow(() => this.drawCursor());
  }

  source(name) {
    return this.plot.model.tags.find((source) => source.name === name);
  }

  /** Catch up with the plot, after it has been painted. */
  draw() {
    const {x, y, width, height} = this.plot.frame.bbox;
    setAttributes(this.frame, {x, y, width, height, viewBox: `${x} ${y} ${width} ${height}`});
    this.drawMargins();
    this.drawCursor();
  }

  /** Where each end of a row's pair lies on the screen. */
  points(track, row) {
    const {x_scale, y_scale} = this.plot.frame;
    const ends =
      this.style === "leash"
        ? [
            [track.x, track.y],
            [track.x1, track.y1],
          ]
        : [[track.x, track.y]];
    return ends.map(([xs, ys]) => [x_scale.compute(xs[row]), y_scale.compute(ys[row])]);
  }

  drawCursor() {
    const track = this.source("track")?.data;
    const points = track && cursor.row !== null ? this.points(track, cursor.row) : [[NaN]];
    const isShown = points.flat().every(Number.isFinite);
    this.marks.style.display = isShown ? "" : "none";
    if (!isShown) return;

    const {left, right, top, bottom} = this.plot.frame.bbox,
      [[x, y]] = points;
    const rule = `M${x},${top}V${bottom}`;
    const guides = {rule, cross: `${rule}M${left},${y}H${right}`, leash: `M${points.join("L")}`};
    const isSkip = track.paired?.[cursor.row] === 0;
    setAttributes(this.guides, {d: isSkip ? "" : guides[this.style]});
    points.forEach(([cx, cy], end) => {
      const isInside = left - 1 <= cx && cx <= right + 1 && top - 1 <= cy && cy <= bottom + 1;
      setAttributes(this.dots[end], {cx, cy, opacity: Number(isInside)});
    });
  }

  /** Move the cursor to the row that is drawn nearest to a point. */
  pointAt(x, y) {
    const track = this.source("track")?.data,
      {bbox, x_scale, y_scale} = this.plot.frame;
    if (!track || !bbox.contains(x, y)) return;
    const yWeight = this.style === "rule" ? 0.01 : 1;
    let nearest = null,
      least = Infinity;
    for (const end of this.style === "leash" ? ["", "1"] : [""]) {
      const xs = x_scale.v_compute(track[`x${end}`]),
        ys = y_scale.v_compute(track[`y${end}`]);
      for (let row = 0; row < xs.length; row++) {
        const distance = (xs[row] - x) ** 2 + yWeight * (ys[row] - y) ** 2;
        if (distance < least) [nearest, least] = [row, distance];
      }
    }
    cursor.moveTo(nearest);
  }

  /** Each trajectory along its own axis, both on one scale. */
  drawMargins() {
    const above = this.source("above"),
      right = this.source("right");
    if (!above?.data.value.length) return;
    const {bbox, x_scale, y_scale, x_range, y_range} = this.plot.frame;
    const inputs = [
      above.data,
      right.data,
      bbox.width,
      bbox.height,
      x_range.start,
      x_range.end,
      y_range.start,
      y_range.end,
    ];
    if (inputs.every((input, k) => input === this.marginInputs?.[k])) return;
    this.marginInputs = inputs;

    let low = Infinity,
      high = -Infinity;
    for (const value of [...above.data.value, ...right.data.value]) {
      if (value < low) low = value;
      if (value > high) high = value;
    }
    const depth = (value) =>
      MARGIN_GAP + MARGIN_DEPTH * (high > low ? (value - low) / (high - low) : 0.5);
    const along = (side, values, scale, box, place) =>
      svg(
        "svg",
        {...box, viewBox: `${box.x} ${box.y} ${box.width} ${box.height}`},
        svg("path", {
          class: `margin ${side}`,
          d: trace(values, scale, (at, value) => place(at, depth(value))),
        }),
      );

    const room = 2 * MARGIN_GAP + MARGIN_DEPTH;
    this.margins.replaceChildren(
      along(
        "a",
        above.data.value,
        x_scale,
        {x: bbox.left, y: bbox.top - room, width: bbox.width, height: room},
        (at, out) => [at, bbox.top - out],
      ),
      along(
        "b",
        right.data.value,
        y_scale,
        {x: bbox.right, y: bbox.top, width: room, height: bbox.height},
        (at, out) => [bbox.right + out, at],
      ),
      svg("text", {class: "a", x: bbox.left - 7, y: bbox.top - 15, "text-anchor": "end"}, "A"),
      svg(
        "text",
        {class: "b", x: bbox.right + room / 2, y: bbox.bottom + 15, "text-anchor": "middle"},
        "B",
      ),
      svg(
        "text",
        {x: bbox.right + room / 2 + 2, y: bbox.top - 15, "text-anchor": "middle"},
        shortened(above.tags[0] ?? ""),
      ),
    );
  }
}

/** An SVG path through the steps in view, at most two to a pixel, with gaps at masked steps. */
function trace(values, scale, place) {
  const first = Math.max(0, Math.floor(scale.source_range.min));
  const last = Math.min(values.length - 1, Math.ceil(scale.source_range.max));
  const stride = Math.max(1, Math.floor((last - first) / (2 * scale.target_range.span)));
  let path = "",
    isJoined = false;
  for (let step = first; step <= last; step += stride) {
    const point = place(scale.compute(step), values[step]).map((at) => at.toFixed(1));
    const isValid = !Number.isNaN(values[step]);
    if (isValid) path += isJoined ? `L${point}` : `M${point}h0`;
    isJoined = isValid;
  }
  return path;
}

function shortened(name) {
  const brief = name.replace("Dimension", "Dim");
  return brief.length > 7 ? `${brief.slice(0, 6)}…` : brief;
}
