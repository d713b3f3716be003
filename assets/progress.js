import {follow, html} from "warplens/dom.js";

const BETWEEN_QUESTIONS = 250; // Milliseconds.

export function render({model, el}) {
  const words = html("span", {role: "status"});
  const bar = html("progress", {"aria-label": "Progress"});
  const press = () => model.send_msg(model.status === "stopped" ? "restart" : "stop");
  const button = html("button", {click: press});
  const row = html("div", {class: "progress"}, words, bar, button);
  let timer = null;
  follow(model, ["status", "stage", "share"], () => {
    const isRunning = model.status === "running";
    row.hidden = model.status === "idle";
    bar.hidden = !isRunning;
    bar.value = model.share;
    words.textContent = isRunning ? `${model.stage || "Working"}…` : "Stopped.";
    button.textContent = isRunning ? "Cancel" : "Run again";
    clearInterval(timer);
    if (isRunning) timer = setInterval(() => model.send_msg("news"), BETWEEN_QUESTIONS);
  });
  el.append(row);
}
