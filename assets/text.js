// A box for any text, with a list of suggestions and a way back to the automatic value.

import {html, icon, setText} from "warplens/dom.js";

export function Text(id, send) {
  const caption = html("label", {for: id});
  const box = html("input", {id, autocomplete: "off", spellcheck: "false"});
  const list = html("div", {role: "listbox", hidden: true});
  const reset = html("button", {class: "reset", click: () => send({reset: true})}, icon("undo"));
  const el = html("div", {class: "row"}, caption, html("div", {class: "picker"}, box, reset, list));
  let isEdited = false;

  const open = () => (list.hidden = !list.firstChild);
  box.addEventListener("click", open);
  box.addEventListener("input", () => (isEdited = true));
  box.addEventListener("blur", () => ([isEdited, list.hidden] = [false, true]));
  box.addEventListener("change", () => {
    [isEdited, list.hidden] = [false, true];
    send({value: box.value});
  });
  box.addEventListener("keydown", ({key}) => {
    if (key === "ArrowDown") open();
    if (key === "Escape") list.hidden = true;
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the focus.

  function show({label, help, value, placeholder, is_set, suggestions, takes_several}) {
    const pick = (name) => {
      list.hidden = !takes_several;
      send({pick: name});
    };
    const option = ([name, isTaken]) =>
      html(
        "div",
        {role: "option", "aria-checked": String(isTaken), click: () => pick(name)},
        html("span", {}, name),
        isTaken && icon("done"),
      );
    caption.textContent = label;
    el.title = help;
    el.classList.toggle("set", is_set);
    el.classList.toggle("wide", takes_several);
    reset.ariaLabel = reset.title = `Reset ${label.toLowerCase()}`;
    reset.hidden = !is_set;
    box.placeholder = placeholder;
    box.role = suggestions.length ? "combobox" : null;
    list.replaceChildren(...suggestions.map(option));
    if (!isEdited) setText(box, value);
  }
  return {el, show};
}
