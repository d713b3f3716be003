// A slider whose value the server confirms, and a player for a row of frames.

import {fillTrack, html, icon} from "warplens/dom.js";

const STILL = matchMedia("(prefers-reduced-motion: reduce)");
const SECONDS_PER_STILL = 0.7;

export function Slider({label}, send) {
  const input = html("input", {type: "range", "aria-label": label});
  const output = html("output");
  input.addEventListener("input", () => {
    fillTrack(input);
    send({setting: input.value});
  });
  function show({first, last, step, value, text}, isCurrent) {
    output.value = input.ariaValueText = text;
    if (isCurrent) Object.assign(input, {min: first, max: last, step, value});
    fillTrack(input);
  }
  return {el: html("label", {class: "slider"}, html("span", {}, label), input, output), show};
}

/** Calls `moved` with a frame's number: fractional in mid-stride, unless motion is reduced. */
export function Timeline(label, moved) {
  const slider = html("input", {type: "range", min: 0, "aria-label": label});
  const player = html("button", {class: "play", click: () => (request ? stop() : play())});
  const stepper = (name, by) =>
    html(
      "button",
      {class: name, "aria-label": `Step ${name}`, click: () => seek(Math.floor(at) + by)},
      icon("down"),
    );
  const el = html(
    "div",
    {class: "timeline"},
    player,
    stepper("back", -1),
    stepper("forward", 1),
    slider,
  );
  let request, last, speed;
  let at = Infinity;

  function moveTo(frame) {
    at = Math.min(Math.max(frame, 0), last);
    slider.value = Math.floor(at);
    fillTrack(slider);
    moved(at);
  }

  function showPlayer(name, words) {
    player.replaceChildren(icon(name));
    player.ariaLabel = words;
  }

  function stop() {
    request = cancelAnimationFrame(request);
    showPlayer("play", "Play");
  }

  function seek(frame) {
    stop();
    moveTo(frame);
  }

  function play() {
    const [first, began] = [at === last ? 0 : Math.floor(at), performance.now()];
    const stride = Math.max(1, Math.round(speed * SECONDS_PER_STILL));
    const advance = () => {
      const seconds = (performance.now() - began) / 1000;
      const stills = Math.floor(seconds / SECONDS_PER_STILL);
      moveTo(first + (STILL.matches ? stride * stills : speed * seconds));
      if (at < last && el.isConnected) request = requestAnimationFrame(advance);
      else stop();
    };
    showPlayer("pause", "Pause");
    advance();
  }

  slider.addEventListener("input", () => seek(Number(slider.value)));
  stop();
  return {
    el,
    seek,
    /** A player at its end stays there. */
    load(count, framesPerSecond) {
      const wasAtEnd = at === last;
      [slider.max, last, speed] = [count - 1, count - 1, framesPerSecond];
      moveTo(wasAtEnd ? last : at);
    },
  };
}
