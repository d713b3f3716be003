// Building elements. Strings always become text nodes, so users' text cannot become markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  const given = children.flat().filter((child) => child != null && child !== false);
  // An override of direction in an id would turn the rest of its sentence round, numbers and all.
  element.append(...given.map((child) => child.replace?.(/[\u202d\u202e]/g, "\ufffd") ?? child));
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Only those that change, since the browser lays out again after any. */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes))
    if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

/** Text that was selected, as it is after Tab, stays so: the next key is meant to replace it. */
export function setText(box, text) {
  const isSelected = box.selectionEnd - box.selectionStart === box.value.length;
  box.value = text;
  if (isSelected && box.matches(":focus")) box.select();
}

const ICONS = {
  copy: "M6 6h7v8H6zM3 10.5V2.5h7",
  done: "M3 8.5l3.5 3.5L13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  upload: "M8 10.5V2.5M4.5 6L8 2.5 11.5 6M2.5 10.5v3h11v-3",
  download: "M8 2.5v8M4.5 7L8 10.5 11.5 7M2.5 10.5v3h11v-3",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 010 7H7",
  warning: "M8 2.2l6.3 11.3H1.7zM8 6.5v3.2M8 11.6v.1",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  theme: "M8 2.2a5.8 5.8 0 100 11.6 5.8 5.8 0 000-11.6zv11.6M8 5.2h4.6M8 8h5.6M8 10.8h4.6",
  down: "M4 6l4 4 4-4",
  play: "M5 3l8 5-8 5z",
  pause: "M4.5 3h2v10h-2zM9.5 3h2v10h-2z",
};

export function icon(name) {
  const attributes = {class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true"};
  return svg("svg", attributes, svg("path", {d: ICONS[name]}));
}

/** Call `draw` now, and whenever one of the model's properties changes. */
export function follow(model, properties, draw) {
  model.on(properties, draw);
  draw();
}

/** Colour a slider's track up to its thumb. */
export function fillTrack(slider) {
  const share = (slider.value - slider.min) / (slider.max - slider.min || 1);
  slider.style.setProperty("--filled", `${100 * share}%`);
}

export function rounded(value, digits) {
  return String(Number(Number(value).toPrecision(digits)));
}

/** Hand the browser a file to save. */
export function saveFile(name, pieces) {
  const href = URL.createObjectURL(new Blob(pieces));
  html("a", {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
