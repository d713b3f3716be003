import {follow} from "warplens/dom.js";

export function render({model}) {
  follow(model, "query", () => {
    if (model.query) history.replaceState(null, "", `?${model.query}`);
  });
}
