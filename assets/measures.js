import {follow, html} from "warplens/dom.js";

const COLUMNS = ["Family", "Measure", "Value", "True metric", "Local metric", "What it does"];

function cells({text, exact, unit, is_metric, local_metric, about, refusal}) {
  if (refusal) return [html("td", {class: "refusal", colspan: 4, title: refusal}, refusal)];
  return [
    html(
      "td",
      {class: "value"},
      html("data", {value: exact, title: exact}, text ?? "…"),
      html("span", {}, unit),
    ),
    html("td", {class: "metric", "data-answer": is_metric}, is_metric),
    html("td", {}, local_metric),
    html("td", {title: about}, about),
  ];
}

export function render({model, el}) {
  const body = html("tbody");
  const head = html("tr", {}, COLUMNS.map((name) => html("th", {scope: "col"}, name)));
  el.classList.add("surface");
  el.append(
    html(
      "header",
      {},
      html("h2", {}, model.heading),
      html("p", {}, "This pair, under your settings. Click a row to see what that measure does."),
    ),
    html("table", {}, html("thead", {}, head), body),
  );

  function row(spec, place, all) {
    const opensFamily = all[place - 1]?.family !== spec.family;
    const choose = () => spec.refusal || model.send_msg({measure: spec.key});
    return html(
      "tr",
      {
        class: opensFamily && "first",
        "data-measure": spec.key,
        "aria-current": spec.key === model.chosen,
        click: choose,
      },
      html("td", {}, opensFamily && spec.family),
      html("th", {scope: "row"}, html("button", {disabled: Boolean(spec.refusal)}, spec.title)),
      cells(spec),
    );
  }

  follow(model, ["rows", "chosen"], () => {
    const focused = body.querySelector("tr:focus-within")?.sectionRowIndex;
    body.replaceChildren(...JSON.parse(model.rows).map(row));
    body.rows[focused]?.querySelector("button").focus({preventScroll: true});
  });

  let isInView = false;
  new IntersectionObserver((entries) => {
    const now = entries.at(-1).isIntersecting;
    if (now !== isInView) model.send_msg({is_in_view: (isInView = now)});
  }).observe(el);
}
