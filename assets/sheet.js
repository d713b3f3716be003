// A form with the further kinds of field that only the Data page needs; see form.js.

import {html, icon, saveFile} from "warplens/dom.js";
import {render as renderForm} from "warplens/form.js";
import {Text} from "warplens/text.js";

function Finding(id, send) {
  const el = html("div", {class: "finding"});
  function show({label, help, sentence, state}) {
    const button = html(
      "button",
      {click: () => ((button.disabled = true), send({}))},
      state === "applied" && icon("undo"),
      label,
    );
    el.dataset.state = state;
    el.replaceChildren(
      icon(state === "found" ? "warning" : "done"),
      html("div", {}, html("p", {}, sentence), html("small", {}, help)),
      label && button,
    );
  }
  return {el, show};
}

function Table(id, send) {
  const el = html("div", {class: "table", tabindex: 0});
  let shown;
  function show({columns, rows, text_columns, marks, picks}) {
    const align = (place) => ({class: place < text_columns ? "text" : null});
    const badges = (id) =>
      marks.filter(([, own]) => own === id).map(([side]) => html("b", {class: side}, side));
    const row = (cells) =>
      html(
        "tr",
        {
          tabindex: picks && 0,
          click: picks && (() => send({value: cells[0]})),
          keydown: picks && (({key}) => key === "Enter" && send({value: cells[0]})),
        },
        cells.map((cell, k) => html("td", {...align(k), title: cell}, !k && badges(cell), cell)),
      );
    const heads = columns.map((name, k) => html("th", {...align(k), title: name}, name));
    const table = html("table", {}, html("thead", {}, html("tr", {}, heads)));
    table.append(html("tbody", {class: picks && "picks"}, rows.map(row)));
    if (shown === (shown = table.outerHTML)) return;
    if (el.querySelector("thead")?.textContent !== table.tHead.textContent) el.scrollTo(0, 0);
    el.replaceChildren(table);
  }
  return {el, show};
}

/** Asks for a file; once the server has it `ready`, fetches it in pieces and saves it. */
function Download(id, send) {
  const el = html("div", {class: "downloads"});
  let pieces = null,
    fetched = null;

  function show({formats, writing, ready}) {
    const button = ([suffix, title, note]) =>
      html(
        "button",
        {disabled: Boolean(writing || pieces), click: () => send({value: suffix})},
        html("span", {}, icon("download"), title),
        html("small", {}, suffix === writing ? "Writing…" : note),
      );
    if (ready && ready.number !== fetched?.number) {
      [fetched, pieces] = [ready, []];
      send({piece: 0});
    }
    el.replaceChildren(...formats.map(button));
  }
  function receive({piece, is_last}) {
    pieces.push(piece);
    if (!is_last) return send({piece: pieces.length});
    saveFile(fetched.name, pieces);
    pieces = null;
    for (const button of el.children) button.disabled = false;
  }
  return {el, show, receive};
}

export function render(context) {
  context.el.classList.add("form");
  context.el.classList.toggle("surface", context.model.arrangement === "card");
  renderForm(context, {Download, Finding, Table, Text});
}
