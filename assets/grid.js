import {follow} from "warplens/dom.js";

export function render({model, el}) {
  el.dataset.arrangement = model.arrangement;
  follow(model, "is_hidden", () => (el.inert = model.is_hidden));
  el.append(...model.get_child("items"));
}
