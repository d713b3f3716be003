import {follow, html, icon} from "warplens/dom.js";

/** One option's likely answers as buttons, and a box for any other. */
function answers({option, label, answers, takes_text}, answer) {
  const box = html("input", {"aria-label": label, placeholder: "Or type, and press Enter"});
  box.addEventListener("keydown", ({key}) => key === "Enter" && answer(option, box.value));
  const buttons = answers.map(([text, title]) =>
    html("button", {click: () => answer(option, text)}, title),
  );
  return [html("h3", {}, label), html("div", {class: "answers"}, buttons, takes_text && box)];
}

export function render({model, el}) {
  const dismiss = () => model.send_msg({});
  const answer = (option, text) => model.send_msg({option, text});
  const alerts = html("div"),
    dialog = html("dialog", {"aria-labelledby": "question", cancel: dismiss});
  el.append(alerts, dialog);

  let asked;
  follow(model, ["notices", "question"], () => {
    const {notices, question} = model;
    const lines = notices.map((text) => html("p", {}, text));
    const close = html("button", {"aria-label": "Dismiss", click: dismiss}, icon("close"));
    alerts.replaceChildren(
      lines.length ? html("div", {role: "alert"}, html("div", {}, lines), !question && close) : "",
    );
    if (!question) {
      asked = null;
      el.append(alerts);
      return dialog.close();
    }
    // Left alone while the question is the same, so that what was typed stays.
    if (asked === (asked = JSON.stringify(question))) return;
    dialog.replaceChildren(
      html("h2", {id: "question", tabindex: -1, autofocus: true}, question.heading),
      html("p", {class: "cause"}, question.cause),
      html("div", {class: "options"}, ...question.options.map((each) => answers(each, answer))),
      alerts,
      html("footer", {}, html("button", {click: dismiss}, "Not now")),
    );
    if (!dialog.open) dialog.showModal();
  });
}
