import {follow, html, icon} from "warplens/dom.js";

const LONG = 115; // Characters that take a third line in a small window.

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // The clipboard API exists only on HTTPS and on loopback.
  const box = document.body.appendChild(html("textarea", {}, text));
  box.select();
  document.execCommand("copy");
  box.remove();
}

function copyButton([kind, code]) {
  const button = html("button", {title: code}, icon("copy"), `Copy as ${kind}`);
  button.addEventListener("click", async () => {
    await copy(code);
    button.firstChild.replaceWith(icon("done"));
    setTimeout(() => button.firstChild.replaceWith(icon("copy")), 1500);
  });
  return button;
}

/** No line may break between a number and its unit, or between "step" and its number. */
function withUnitsKept(sentence) {
  return sentence.replace(/(\d|step) /g, "$1\u00a0");
}

function figure({name, label, text, exact, unit, note}) {
  return html(
    "div",
    {class: "figure", "data-name": name},
    html("h3", {}, label),
    html(
      "p",
      {class: "value"},
      html("data", {value: exact, title: exact}, text ?? "…"),
      html("span", {}, unit),
    ),
    html("p", {class: "note"}, note),
  );
}

export function render({model, el}) {
  const [answer, actions, figures] = ["answer", "actions", "figures"].map((name) =>
    html("div", {class: name}),
  );
  el.append(answer, actions, figures);
  const controls = model.controls ? model.get_child("controls") : "";
  let waiting = model.waiting;

  const wayOut = ([label, note]) =>
    html("button", {click: () => model.send_msg({label})}, label, note && html("small", {}, note));
  follow(model, ["sentence", "problem", "advice", "ways_out"], () => {
    if (model.sentence) waiting = model.waiting.replace(/….*/, "…");
    el.classList.toggle("failed", Boolean(model.problem));
    answer.replaceChildren(
      model.problem
        ? html(
            "div",
            {role: "alert"},
            html("p", {}, model.problem),
            html("p", {class: "advice"}, model.advice),
            html("div", {class: "ways"}, model.ways_out.map(wayOut)),
          )
        : html(
            "h1",
            {class: model.sentence ? model.sentence.length > LONG && "long" : "waiting"},
            withUnitsKept(model.sentence) || waiting,
          ),
    );
  });
  follow(model, "figures", () => figures.replaceChildren(...model.figures.map(figure)));
  follow(model, "snippets", () =>
    actions.replaceChildren(...Object.entries(model.snippets).map(copyButton), controls),
  );
}
