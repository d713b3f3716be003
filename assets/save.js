import {follow, html, icon, saveFile} from "warplens/dom.js";

export function render({model, el}) {
  const title = "One HTML file with the plots, the findings and the contract. It works offline.";
  const button = el.appendChild(html("button", {title, click: () => model.send_msg({})}));
  follow(model, "status", () => {
    button.disabled = model.status !== "ready";
    button.replaceChildren(icon("download"), model.status === "writing" ? "Writing…" : "Save report");
  });
  model.on("msg:custom", ({name, text}) => saveFile(name, [text]));
}
