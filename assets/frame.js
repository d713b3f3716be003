import {follow, html, icon} from "warplens/dom.js";

const NARROW = matchMedia("(max-width: 700px)");
const AFTER_THE_PAINT = 80; // Milliseconds. Writing the URL takes as long as painting a plot.

function toggleTheme(model) {
  const {dataset} = document.documentElement;
  model.theme = dataset.theme = dataset.theme === "dark" ? "light" : "dark";
}

/** Links to the pages. The URL is kept up to date, but only a change of page enters the history. */
function navigation(model, main) {
  const [home] = model.pages;
  const inAddress = () => new URLSearchParams(location.search).get("page") ?? home;
  const buttons = model.pages.map((page) =>
    html("button", {click: () => model.send_msg({page})}, page[0].toUpperCase() + page.slice(1)),
  );

  const record = (how) => model.query && history[how](null, "", `?${model.query}`);
  let shown = model.page,
    timer;
  follow(model, ["page", "query"], () => {
    const hasTurned = model.page !== shown;
    shown = main.dataset.page = model.page;
    buttons.forEach((button, k) => (button.ariaCurrent = model.pages[k] === shown ? "page" : null));
    if (hasTurned) main.scrollTo(0, 0);
    clearTimeout(timer);
    if (hasTurned && inAddress() !== shown) record("pushState");
    else timer = setTimeout(record, AFTER_THE_PAINT, "replaceState");
  });
  addEventListener("popstate", () => model.send_msg({page: inAddress()}));
  return html("nav", {"aria-label": "Pages"}, buttons);
}

export function render({model, el}) {
  const sidebar = html("aside", {hidden: NARROW.matches}, model.get_child("sidebar"));
  const main = html("main", {class: "main-scroll"}, model.get_child("main"));
  const tool = (label, name, click) =>
    html("button", {class: "tool", "aria-label": label, title: label, click}, icon(name));
  const header = html(
    "header",
    {},
    tool("Toggle sidebar", "menu", () => (sidebar.hidden = !sidebar.hidden)),
    html("div", {class: "brand"}, html("img", {class: "logo", src: model.logo, alt: ""}), "warplens"),
    navigation(model, main),
    tool("Toggle theme", "theme", () => toggleTheme(model)),
  );
  el.append(header, sidebar, main);
  document.getElementById("loading")?.remove();
}
