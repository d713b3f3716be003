import {follow, html, icon} from "warplens/dom.js";
import {Tables} from "warplens/lesson_tables.js";
import {Drawing, Lesson} from "warplens/lesson_views.js";

const VIEWS = {draw: Drawing, table: Tables};
const OPENERS = Object.keys(VIEWS).length;

/** One change is on its way at a time, and later ones merge, so that the last is never lost. */
function Outbox(model, setBusy) {
  const waiting = [];
  let [number, answered] = [0, 0];
  function flush() {
    if (answered === number && waiting.length)
      model.send_msg({...waiting.shift(), number: ++number});
    setBusy(answered < number);
  }
  return {
    send(fields) {
      if (waiting.at(-1)?.lesson === fields.lesson) Object.assign(waiting.at(-1), fields);
      else waiting.push(fields);
      flush();
    },
    /** Whether this answer is to the last change that the visitor has made. */
    acknowledge(latest) {
      [answered, number] = [latest, Math.max(number, latest)];
      flush();
      return answered === number;
    },
  };
}

export function render({model, el}) {
  const keys = model.chapters.map(([key]) => key);
  const outbox = Outbox(model, (isBusy) => (stage.ariaBusy = isBusy));
  let lesson, wanted, view;

  const turnTo = (key) => key && outbox.send({lesson: (wanted = key)});
  const turnBy = (pages) => turnTo(keys[keys.indexOf(wanted) + pages]);
  const links = model.chapters.map(([key, title], k) => {
    const click = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      turnTo(key);
    };
    const number = html("span", {}, k < OPENERS ? "" : k - OPENERS + 1);
    return html("a", {href: `?page=learn&lesson=${key}`, click}, number, title);
  });
  const list = html(
    "nav",
    {"aria-label": "Lessons"},
    html("h2", {}, "How it works"),
    links.slice(0, OPENERS),
    html("h2", {}, "Lessons"),
    links.slice(OPENERS),
  );
  const turner = (name, label, pages) =>
    html(
      "button",
      {class: name, "aria-label": label, title: label, click: () => turnBy(pages)},
      icon("down"),
    );
  const [back, forward] = [
    turner("back", "Previous lesson", -1),
    turner("forward", "Next lesson", 1),
  ];
  const [chapter, alert] = [html("p", {class: "chapter"}), html("p", {role: "alert"})];
  const headline = html(
    "h1",
    {},
    "Preparing… The first run on a machine also compiles the kernels.",
  );
  const header = html("header", {}, html("div", {}, chapter, headline, alert), back, forward);
  const stage = html("article", {}, header);
  el.append(list, stage);

  // The keys that a presenter's clicker sends.
  addEventListener("keydown", (event) => {
    const pages = {PageUp: -1, PageDown: 1}[event.key];
    if (!pages || event.ctrlKey || !el.checkVisibility({visibilityProperty: true})) return;
    event.preventDefault();
    turnBy(pages);
  });

  function open(scene) {
    const k = keys.indexOf((lesson = scene.lesson));
    const place = k < OPENERS ? "" : `Lesson ${k - OPENERS + 1} of ${keys.length - OPENERS} · `;
    view = (VIEWS[lesson] ?? Lesson)(scene, (fields) => outbox.send({...fields, lesson}));
    while (header.nextSibling) header.nextSibling.remove();
    stage.append(...view.parts);
    stage.dataset.lesson = lesson;
    chapter.textContent = place + model.chapters[k][1];
    links.forEach((link, each) => (link.ariaCurrent = each === k ? "page" : null));
    [back.disabled, forward.disabled] = [k === 0, k === keys.length - 1];
  }

  follow(model, "reply", () => {
    if (!model.reply) return;
    const {answered, scene, problem} = JSON.parse(model.reply);
    const isCurrent = outbox.acknowledge(answered);
    alert.textContent = problem;
    if (!scene) return;
    const isNew = scene.lesson !== lesson;
    if (isNew) open(scene);
    if (isCurrent) wanted = lesson;
    headline.textContent = scene.headline;
    view.show(scene, isCurrent || isNew);
  });
}
