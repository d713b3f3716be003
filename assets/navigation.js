import {follow, html} from "warplens/dom.js";

export function render({model, view, el}) {
  const [home] = model.pages;
  const inAddress = () => new URLSearchParams(location.search).get("page") ?? home;
  const buttons = model.pages.map((page) =>
    html("button", {click: () => model.send_msg({page})}, page[0].toUpperCase() + page.slice(1)),
  );
  el.append(html("nav", {"aria-label": "Pages"}, buttons));

  let shown = model.page;
  follow(model, ["page", "query"], () => {
    const hasTurned = model.page !== shown;
    shown = model.page;
    buttons.forEach((button, k) => (button.ariaCurrent = model.pages[k] === shown ? "page" : null));
    if (hasTurned) view.el.getRootNode().querySelector(".main-scroll")?.scrollTo(0, 0);
    const record = hasTurned && inAddress() !== shown ? "pushState" : "replaceState";
    if (model.query) history[record](null, "", `?${model.query}`);
  });
  addEventListener("popstate", () => model.send_msg({page: inAddress()}));
}
