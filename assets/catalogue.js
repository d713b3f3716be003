// A form with a paged table, and buttons that save a text; see form.js and app/catalogue.py.

import {html, icon, saveFile} from "warplens/dom.js";
import {render as renderForm} from "warplens/form.js";

function PagedTable(id, send) {
  const heading = html("h2"),
    range = html("span", {role: "status"}),
    body = html("div", {class: "table"});
  const say = (message) => send({edition, ...message});
  const turner = (label, turn) =>
    html("button", {"aria-label": label, click: () => say({turn})}, icon("down"));
  const turners = [turner("Previous page", -1), turner("Next page", 1)];
  const el = html("div", {class: "paged"}, html("header", {}, heading, range, turners), body);
  let edition, drawn, place;

  function table({columns, rows, sorted_by, is_falling}) {
    const align = (k) => (!k || columns[k][1] ? "text" : null);
    const head = ([name], k) =>
      html(
        "th",
        {class: align(k), "aria-sort": name === sorted_by && (is_falling ? "descending" : "ascending")},
        html("button", {click: () => say({sort: name})}, name),
      );
    function line({row, cells: [first, ...rest], badge, color, buttons}) {
      const press = (button) => (event) => (event.stopPropagation(), say({row, button}));
      const marks = [
        color && html("i", {style: `background: ${color}`}),
        badge && html("b", {class: badge}, badge),
      ];
      return html(
        "tr",
        {click: press("")},
        html("td", {class: "text", title: first}, html("button", {}, marks, first)),
        rest.map((cell, k) => html("td", {class: align(k + 1), title: cell}, cell)),
        html("td", {class: "actions"}, buttons.map((own) => html("button", {click: press(own)}, own))),
      );
    }
    const heads = html("thead", {}, html("tr", {}, columns.map(head), html("th")));
    return html("table", {}, heads, html("tbody", {class: "picks"}, rows.map(line)));
  }

  function show(spec) {
    const {first, total, rows, absence, sorted_by, is_falling} = spec.shown;
    edition = spec.edition;
    if (drawn === (drawn = JSON.stringify(spec))) return;
    const [from, to, all] = [first + 1, first + rows.length, total].map((n) => n.toLocaleString("en"));
    heading.textContent = spec.label;
    range.textContent = total ? `${from}–${to} of ${all}` : "";
    turners[0].disabled = !first;
    turners[1].disabled = first + rows.length >= total;
    // The keyboard keeps its place in the new table.
    const focused = [...body.querySelectorAll("button")].indexOf(el.getRootNode().activeElement);
    body.replaceChildren(total ? table(spec.shown) : html("p", {}, absence));
    body.querySelectorAll("button")[focused]?.focus({preventScroll: true});
    if (place !== (place = [edition, first, sorted_by, is_falling].join())) body.scrollTo(0, 0);
  }
  return {el, show};
}

function Save(id, send) {
  const el = html("button", {click: () => send({})});
  let name;
  function show({label, file_name}) {
    name = file_name;
    if (el.textContent !== label) el.replaceChildren(icon("download"), label);
  }
  return {el, show, receive: ({content}) => saveFile(name, [content])};
}

export function render(context) {
  context.el.classList.add("form");
  context.el.classList.toggle("surface", context.model.arrangement === "card");
  renderForm(context, {PagedTable, Save});
}
