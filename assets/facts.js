import {follow, html} from "warplens/dom.js";

// A line must not break at the dashes of a flag.
const unbroken = (word) => (word.trim() ? html("span", {}, word) : word);

export function render({model, el}) {
  el.classList.add("surface");
  follow(model, ["facts", "code"], () => {
    const facts = model.facts.flatMap(([term, text]) => [
      html("dt", {}, term),
      html("dd", {}, text),
    ]);
    el.replaceChildren(
      html("h2", {}, model.heading),
      html("dl", {}, facts),
      ...model.code.map((code) => html("pre", {}, code.split(/(\s+)/).map(unbroken))),
    );
  });
}
