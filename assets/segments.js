import {follow, html, icon} from "warplens/dom.js";
import {Follower} from "warplens/focus.js";

/** "3–9 (0.1–0.4 s)" on two lines. */
function place(text) {
  const [steps, times] = text.split(/ \(|\)/);
  return html("td", {}, steps, times && html("small", {}, times));
}

export function render({model, el}) {
  const followers = new Map();
  const list = html("div", {class: "list"}),
    cautions = html("ul");
  const showAll = html("button", {click: () => choose(null)}, "Show all");
  const hint = html("p", {}, "Click one to zoom every view, or drag across a plot");
  el.classList.add("surface");
  el.append(html("header", {}, html("h2", {}, "Where they differ"), hint, showAll), list, cautions);
  let chosen = null;

  /** Plots come and go on their own time, so they are looked for until all are there. */
  function findPlots() {
    for (const [id, kind] of Object.entries(model.plots)) {
      const plot = followers.has(id) ? null : Bokeh.index.find_one_by_id(id);
      if (!plot?.has_finished()) continue;
      followers.set(id, new Follower(plot, kind, choose));
      if (chosen && kind !== "plane") followers.get(id).zoomTo(chosen);
    }
    if (followers.size < Object.keys(model.plots).length) setTimeout(findPlots, 50);
  }

  /** `draggedOn` is the kind of plot on which the rows were picked. */
  function choose(rows, draggedOn) {
    chosen = rows;
    for (const follower of followers.values()) {
      if (!rows) follower.release(true);
      else if (draggedOn !== "plane" || follower.kind !== "plane") follower.zoomTo(rows);
    }
    mark();
    model.send_msg({rows});
  }

  function mark() {
    hint.hidden = !(showAll.hidden = !chosen);
    for (const row of list.querySelectorAll("[data-rows]"))
      row.ariaCurrent = String(row.dataset.rows === String(chosen));
  }

  function row({kind, rows, share, is_first, cells: [title, a, b, cost, size, dimensions]}) {
    const toggle = () => choose(String(rows) === String(chosen) ? null : rows);
    return html(
      "tr",
      {"data-kind": kind, "data-rows": rows, click: toggle},
      html("th", {scope: "row"}, html("button", {}, title), is_first && html("small", {}, "first divergence")),
      place(a),
      place(b),
      html("td", {}, cost, html("i", {style: `--share: ${100 * share}%`})),
      html("td", {}, size),
      html("td", {class: "dimensions", title: dimensions}, html("p", {}, dimensions)),
    );
  }

  function caution({key, sentence, remedy, settings}) {
    const apply = html("button", {title: settings, click: () => model.send_msg({caution: key})}, remedy);
    const way = model.is_offline ? html("code", {}, settings) : apply;
    return html("li", {"data-caution": key}, icon("warning"), html("span", {}, sentence), way);
  }

  follow(model, "content", () => {
    const {columns, segments = [], cautions: found = [], absence} = JSON.parse(model.content);
    const focused = list.querySelector("tr:focus-within")?.dataset.rows;
    const head = html("tr", {}, columns?.map((name) => html("th", {scope: "col"}, name)));
    const table = html("table", {}, html("thead", {}, head), html("tbody", {}, segments.map(row)));
    list.replaceChildren(segments.length ? table : html("p", {class: "absence"}, absence));
    cautions.replaceChildren(...found.map(caution));
    list.querySelector(`[data-rows="${focused}"] button`)?.focus({preventScroll: true});
    mark();
  });
  follow(model, "chosen", () => {
    chosen = model.chosen.length ? model.chosen : null;
    // The plane's zoom outlasts a change of settings.
    if (!chosen) for (const each of followers.values()) each.release(each.kind !== "plane");
    mark();
  });
  findPlots();
}
