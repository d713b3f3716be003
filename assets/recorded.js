import {follow, html} from "warplens/dom.js";

export function render({model, el}) {
  const caption = html("p"),
    list = html("div", {class: "list", tabindex: 0});
  const line = (tag) => (cells) => html("tr", {}, cells.map((text) => html(tag, {}, text)));
  el.classList.add("surface");
  el.append(html("header", {}, html("h2", {}, "Stored with these steps"), caption), list);
  follow(model, ["caption", "table", "absence"], () => {
    const [head, ...rows] = JSON.parse(model.table);
    caption.textContent = model.caption;
    list.replaceChildren(
      head
        ? html("table", {}, html("thead", {}, line("th")(head)), html("tbody", {}, rows.map(line("td"))))
        : html("p", {class: "absence"}, model.absence),
    );
  });
}
