import {follow, html} from "warplens/dom.js";
import {Overlay} from "warplens/overlay.js";

const VIEW_SETTLES = 60; // Milliseconds without a zoom or a resize.

function colorBar({title, colors, ticks: [low, high]}) {
  const bar = html("i");
  bar.style.background = `linear-gradient(to right, ${colors})`;
  return html("span", {class: "scale"}, title, html("span", {}, low), bar, html("span", {}, high));
}

/** The plot's zoom, unless it shows all there is, and its size in the screen's own pixels. */
function viewOf(plot) {
  const {bbox, x_range, y_range} = plot.frame;
  const isWhole = [x_range, y_range].every(
    ({start, end, bounds}) => !bounds || end - start >= (bounds[1] - bounds[0]) * (1 - 1e-9),
  );
  return {
    zoom: isWhole ? "" : [x_range.start, x_range.end, y_range.start, y_range.end].join(),
    pixels: [bbox.width, bbox.height].map((length) => Math.round(length * devicePixelRatio)),
  };
}

export function render({model, view, el}) {
  const plot = view.get_child_view(model.plot),
    overlay = new Overlay(plot, model.cursor);
  const heading = html("h2"),
    caption = html("p", {class: "caption"});
  const legend = html("div", {class: "legend"});
  const zoomOut = html(
    "button",
    {class: "zoom-out", hidden: true, click: () => plot.reset()},
    "Zoom out",
  );
  const hint = html("span", {class: "hint"}, "Drag to zoom");
  const slot = (name) => model[name] && html("div", {class: name}, model.get_child(name));
  const stage = html(
    "div",
    {class: "stage"},
    slot("plot"),
    overlay.el,
    slot("slider"),
    zoomOut,
    hint,
  );
  el.classList.add("surface");
  el.append(html("header", {}, heading, caption, slot("controls")), legend, stage);

  follow(model, "heading", () => (heading.textContent = el.ariaLabel = model.heading));
  follow(model, "caption", () => (caption.textContent = model.caption));
  follow(model, "status", () => (el.dataset.status = model.status));
  follow(model, "absence", () => (stage.dataset.absence = el.dataset.absence = model.absence));
  follow(model, ["legend", "scale"], () => {
    const entries = model.legend.map(([swatch, text]) =>
      html("span", {}, html("i", {class: swatch}), text),
    );
    legend.replaceChildren(...entries, model.scale ? colorBar(model.scale) : "");
  });

  const isZoomed = () =>
    model.reports_view ? Boolean(viewOf(plot).zoom) : plot.frame.x_range.have_updated_interactively;
  model.on("resets", () => isZoomed() && plot.reset());
  stage.addEventListener("dblclick", (event) => event.target === plot.el && plot.reset());
  stage.addEventListener("pointermove", (event) => {
    const {left, top} = stage.getBoundingClientRect();
    if (model.status === "ready" && !event.buttons)
      overlay.pointAt(event.clientX - left, event.clientY - top);
  });
  // The text colour has a transition only so that a change of theme can be heard here.
  el.addEventListener("transitionend", (event) => event.target === el && plot.request_repaint());

  let reported, timer;
  function reportView() {
    const current = viewOf(plot);
    if (JSON.stringify(current) !== JSON.stringify(reported)) model.send_msg((reported = current));
  }
  function catchUp() {
    overlay.draw();
    zoomOut.hidden = !isZoomed();
    clearTimeout(timer);
    if (model.reports_view && model.status === "ready")
      timer = setTimeout(reportView, VIEW_SETTLES);
  }
  plot.repainted.connect(catchUp);
  model.on("status", () => requestAnimationFrame(catchUp));
}
