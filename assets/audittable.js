// Measures in rows. A cell is a figure, a figure on a bar, a strip of heat, or a list of reasons.

import {follow, html, icon} from "warplens/dom.js";

function bar([low, value, high]) {
  return html("span", {class: "bar", style: `--low: ${low}; --value: ${value}; --high: ${high}`});
}

function mark(expected) {
  return html("i", {class: "expected", "data-expected": expected});
}

function heat({heat, text, expected, is_surprising, about}) {
  const swatch = (level, place) =>
    html(
      "span",
      {class: level === null ? "refused" : level > 0.6 && "hot", style: `--heat: ${level ?? 0}`},
      place === heat.length - 1 && text,
    );
  const strip = {class: is_surprising ? "strip surprising" : "strip"};
  return html(
    "div",
    {class: "heat", role: "img", "aria-label": about},
    mark(expected),
    html("div", strip, heat.map(swatch)),
  );
}

function reasons({reasons, drawbacks, text}) {
  const point = (name) => (words) => html("li", {class: name}, icon(name), words);
  const points = [...drawbacks.map(point("close")), ...reasons.map(point("done"))];
  return [html("p", {}, text), html("ul", {}, points)];
}

function cell(spec) {
  const {text, count, interval, about, is_best} = spec;
  if (spec.heat) return html("td", {title: about}, heat(spec));
  if (spec.reasons) return html("td", {class: "reasons"}, reasons(spec));
  const figure = [count && html("small", {}, count), html(is_best ? "b" : "span", {}, text)];
  const content = spec.bar ? html("div", {class: "barred"}, bar(spec.bar), figure) : figure;
  return html("td", {title: about}, content, interval && html("small", {class: "interval"}, interval));
}

function legend(behaviours) {
  const scale = html("i", {class: "ramp"});
  return html(
    "div",
    {class: "legend"},
    html("span", {}, "Expected:"),
    behaviours.map(([name, words]) => html("span", {}, mark(name), words)),
    html("span", {}, html("i", {class: "strip surprising"}), "Not as expected"),
    html("span", {class: "scale"}, "Typical distances 0", scale, "1 or more"),
  );
}

export function render({model, el}) {
  function table({columns, rows}) {
    const hasButtons = rows.some((row) => row.key);
    const useButton = ({key, name, is_in_use}) =>
      html(
        "button",
        {"aria-label": `Use ${name}`, "data-key": key, click: () => model.send_msg(key)},
        is_in_use ? [icon("done"), "In use"] : "Use",
      );
    const row = (spec) =>
      html(
        "tr",
        {class: spec.is_baseline && "baseline", "aria-current": Boolean(spec.is_in_use) && "true"},
        html(
          "th",
          {scope: "row", title: [spec.name, spec.detail, spec.about].filter(Boolean).join("\n")},
          html("span", {}, spec.name),
          spec.detail && html("small", {}, spec.detail),
        ),
        spec.refusal
          ? html("td", {class: "refusal", colspan: columns.length}, spec.refusal)
          : spec.cells.map(cell),
        hasButtons && html("td", {class: "use"}, spec.key && useButton(spec)),
      );
    const heads = columns.map(({title, about, unit}) =>
      html("th", {scope: "col", title: about}, unit ? `${title.replace(" ", "\u00a0")} (${unit})` : title),
    );
    const head = html("tr", {}, html("th", {scope: "col"}, "Measure"), heads, hasButtons && html("td"));
    return html("table", {}, html("thead", {}, head), html("tbody", {}, rows.map(row)));
  }

  const toggle = html("button", {class: "toggle", "aria-pressed": "false"}, "95% intervals");
  toggle.addEventListener("click", () => (toggle.ariaPressed = el.classList.toggle("intervals")));

  el.classList.add("surface");
  follow(model, "status", () => (el.dataset.status = model.status));
  follow(model, "spec", () => {
    const spec = JSON.parse(model.spec);
    const focused = el.querySelector(".use button:focus")?.dataset.key;
    if (!spec) return el.replaceChildren();
    el.dataset.table = spec.name;
    const hasIntervals = spec.rows.some((row) => row.cells.some((cell) => cell.interval));
    const heading = [html("h2", {}, spec.heading), html("p", {}, spec.caption)];
    const parts = [
      html("header", {}, heading, hasIntervals && toggle),
      spec.lead && html("p", {class: "lead"}, spec.lead),
      spec.behaviours && legend(spec.behaviours),
      spec.rows.length && html("div", {class: "scroller"}, table(spec)),
      ...(spec.notes ?? []).map((note) => html("p", {class: "note"}, note)),
    ];
    el.replaceChildren(...parts.filter(Boolean));
    const buttons = [...el.querySelectorAll(".use button")];
    buttons.find((button) => button.dataset.key === focused)?.focus({preventScroll: true});
  });
}
