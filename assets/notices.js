import {follow, html, icon} from "warplens/dom.js";

export function render({model, el}) {
  const dismiss = () => model.send_msg({});
  follow(model, "notices", () => {
    const lines = model.notices.map((text) => html("p", {}, text));
    const button = html(
      "button",
      {class: "quiet", "aria-label": "Dismiss", click: dismiss},
      icon("close"),
    );
    el.replaceChildren(
      lines.length ? html("div", {role: "alert"}, html("div", {}, lines), button) : "",
    );
  });
}
