// The simple kinds of field; see form.js.

import {fillTrack, html, rounded, setText} from "warplens/dom.js";

const DRAG_INTERVAL = 90; // Milliseconds between the values that a dragged slider sends.
const SNAP = 0.012; // The share of a slider's length within which a dragged thumb finds the mark.

export function Field() {
  const el = html("h2");
  return {el, show: ({label}) => (el.textContent = label)};
}

export function Note() {
  const el = html("div", {class: "note"});
  function show({label, lines}) {
    const text = lines.map((line) => html("p", {}, line)),
      open = el.firstChild?.open;
    el.replaceChildren(
      ...(label ? [html("details", {open}, html("summary", {}, label), text)] : text),
    );
  }
  return {el, show};
}

export function Button(id, send) {
  const el = html("button", {click: () => send({})});
  return {el, show: ({label}) => (el.textContent = label)};
}

export function Select(id, send) {
  const menu = html("select", {id, change: () => send({value: menu.value})});
  const caption = html("label", {for: id}),
    el = html("div", {class: "row"}, caption, menu);
  let listed;
  function show({label, help, options, value}) {
    caption.textContent = label;
    menu.ariaLabel = label || id;
    el.title = help;
    if (listed !== JSON.stringify(options)) {
      listed = JSON.stringify(options);
      menu.replaceChildren();
      for (const [value, title, refusal, group] of options) {
        if (group && menu.lastChild?.getAttribute("label") !== group) menu.append(html("optgroup", {label: group}));
        const option = html("option", {value, disabled: Boolean(refusal), title: refusal}, title);
        (group ? menu.lastChild : menu).append(option);
      }
    }
    menu.value = value;
  }
  return {el, show};
}

export function Switch(id, send) {
  const el = html("div", {class: "switch", role: "group"});
  let listed;
  function show({help, options, value: chosen}) {
    el.ariaLabel = help;
    if (listed !== JSON.stringify(options)) {
      listed = JSON.stringify(options);
      el.replaceChildren(
        ...options.map(([value, title]) =>
          html("button", {value, click: () => send({value})}, title),
        ),
      );
    }
    for (const button of el.children) button.ariaPressed = button.value === chosen;
  }
  return {el, show};
}

export function Checkbox(id, send) {
  const box = html("input", {id, type: "checkbox", change: () => send({value: box.checked})});
  const caption = html("label", {for: id}),
    el = html("div", {class: "row check"}, box, caption);
  function show({label, help, value}) {
    caption.textContent = label;
    el.title = help;
    box.checked = value;
  }
  return {el, show};
}

export function Numbers(id, send) {
  const box = html("input", {id, autocomplete: "off", change: () => send({value: box.value})});
  const caption = html("label", {for: id}),
    el = html("div", {class: "row numbers"}, caption, box);
  let isEdited = false;
  box.addEventListener("input", () => (isEdited = true));
  for (const end of ["change", "blur"]) box.addEventListener(end, () => (isEdited = false));
  function show({label, help, value}) {
    caption.textContent = label;
    el.title = help;
    if (!isEdited) setText(box, value);
  }
  return {el, show};
}

export function Fold() {
  const el = html("button", {class: "fold", "aria-expanded": "false"});
  el.addEventListener("click", () => (el.ariaExpanded = el.ariaExpanded === "false"));
  let before = 0;
  function show({label, changed}) {
    el.textContent = changed ? `${label} (${changed} changed)` : label;
    if (changed > before) el.ariaExpanded = true;
    before = changed;
  }
  return {el, show};
}

function NumberField(id, send) {
  const caption = html("label", {for: id}),
    box = html("input", {id, inputmode: "decimal", autocomplete: "off", placeholder: "off"});
  const slider = html("input", {type: "range", min: 0}),
    tick = html("i", {class: "mark"});
  const toMark = html("button", {click: () => commit(spec.mark)});
  const el = html(
    "div",
    {class: "row number"},
    caption,
    html("div", {class: "track"}, tick, slider),
    box,
    toMark,
  );
  let spec,
    isDragged = false,
    isEdited = false,
    timer = null,
    unsent = null;

  const place = (value) => (value - spec.low) / spec.step;
  const text = (value) =>
    value === null ? "" : Number.isInteger(value) ? String(value) : rounded(value, 4);
  function commit(value) {
    isEdited = false;
    send({value: String(value)});
  }
  function sendSoon() {
    timer = unsent === null ? null : setTimeout(sendSoon, DRAG_INTERVAL);
    if (unsent !== null) commit(unsent);
    unsent = null;
  }

  slider.addEventListener("pointerdown", () => (isDragged = true));
  slider.addEventListener("lostpointercapture", () => (isDragged = false));
  slider.addEventListener("change", () => (isDragged = false));
  slider.addEventListener("input", () => {
    const reach = isDragged ? SNAP * slider.max : 0.5;
    const isAtMark = spec.mark !== null && Math.abs(slider.value - place(spec.mark)) <= reach;
    unsent = isAtMark ? spec.mark : Number(rounded(spec.low + slider.value * spec.step, 6));
    box.value = text(unsent);
    fillTrack(slider);
    if (timer === null) sendSoon();
  });
  box.addEventListener("input", () => (isEdited = true));
  box.addEventListener("blur", () => (isEdited = false));
  box.addEventListener("change", () =>
    commit(spec.mark !== null && box.value === text(spec.mark) ? spec.mark : box.value),
  );

  function show(next) {
    spec = next;
    caption.textContent = spec.label;
    slider.ariaLabel = `${spec.label} slider`;
    el.title = spec.help;
    tick.hidden = spec.mark === null;
    toMark.hidden = !spec.mark_label;
    toMark.textContent = spec.mark_label;
    toMark.disabled = spec.value === spec.mark;
    if (isDragged || unsent !== null) return;
    slider.max = Math.round(place(spec.high));
    slider.value = place(spec.value);
    tick.style.setProperty("--at", place(spec.mark) / slider.max);
    fillTrack(slider);
    if (!isEdited) setText(box, text(spec.value));
  }
  return {el, show};
}

export {NumberField as Number};
