import {follow} from "warplens/dom.js";

export function render({model, view, el}) {
  // CSS places the children, and each plot follows its own size. Left to itself, Bokeh would lay
  // out all plots again for each grid around them, and fail on those not yet rendered.
  Object.defineProperty(view, "layoutable_views", {value: [], configurable: true});
  el.dataset.arrangement = model.arrangement;
  follow(model, "is_hidden", () => (el.inert = model.is_hidden));
  el.append(...model.get_child("items"));
}
