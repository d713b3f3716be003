// A box that searches a collection's ids and labels on the server; see form.js.

import {html, setText} from "warplens/dom.js";

export function Picker(id, send) {
  const caption = html("label", {for: id, class: id}),
    detail = html("span", {class: "detail"});
  const list = html("div", {id: `${id}-list`, role: "listbox", hidden: true});
  const box = html("input", {
    id,
    role: "combobox",
    "aria-controls": list.id,
    autocomplete: "off",
    spellcheck: "false",
  });
  const el = html("div", {class: "picker"}, caption, box, detail, list);
  let value = "",
    search = null,
    listedFor = null,
    matches = [],
    active = 0,
    takesFirst = false;

  function ask(text) {
    send({search: (search = text)});
  }
  function close() {
    [search, listedFor, takesFirst] = [null, null, false];
    list.hidden = true;
    box.ariaExpanded = false;
    box.value = value;
  }
  function choose(chosen) {
    if (chosen === undefined) return;
    send({value: (value = chosen)});
    close();
  }
  function activate(place) {
    active = Math.min(Math.max(place, 0), matches.length - 1);
    matches.forEach((_, k) => (list.children[k].ariaSelected = k === active));
    list.children[active]?.scrollIntoView({block: "nearest"});
  }
  function open() {
    if (search !== null) return;
    box.select();
    ask("");
  }

  box.addEventListener("click", open);
  box.addEventListener("input", () => ask(box.value));
  box.addEventListener("blur", close);
  box.addEventListener("keydown", (event) => {
    const move = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (move) search === null ? open() : activate(active + move);
    else if (event.key === "Escape") close();
    else if (event.key !== "Enter") return;
    else if (listedFor !== search)
      takesFirst = true; // Typed faster than the server answered.
    else if (search !== null) choose(matches[active]);
    event.preventDefault();
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the focus.

  function receive(reply) {
    if (reply.search !== search) return;
    [listedFor, matches] = [search, reply.matches.map(([match]) => match)];
    if (takesFirst && matches.length) return choose(matches[0]);
    const hint = reply.more
      ? "Type to search the rest"
      : !matches.length && "No id or label has this text";
    list.replaceChildren(
      ...reply.matches.map(([match, label]) =>
        html(
          "div",
          {role: "option", click: () => choose(match)},
          html("span", {}, match),
          html("small", {}, label),
        ),
      ),
      hint ? html("p", {}, hint) : "",
    );
    takesFirst = list.hidden = false;
    box.ariaExpanded = true;
    activate(search ? 0 : matches.indexOf(value));
    list.scrollTop = list.children[active]?.offsetTop - list.clientHeight / 2;
  }

  function show(spec) {
    caption.textContent = spec.label;
    detail.textContent = spec.detail;
    box.title = value = spec.value;
    if (search === null) setText(box, value);
  }
  return {el, show, receive};
}
