// Sends chosen or dropped files in pieces, each when the server asks for more; see form.js.

import {html, icon} from "warplens/dom.js";

const PIECE_BYTES = 2 ** 21;

export function Upload(id, send) {
  const input = html("input", {
    id,
    type: "file",
    multiple: true,
    change: () => upload([...input.files]),
  });
  const action = html("span", {}),
    limits = html("small");
  const el = html(
    "label",
    {class: "upload"},
    input,
    icon("upload"),
    html("div", {}, action, limits),
  );
  let answer = null;

  async function upload(files) {
    input.value = "";
    if (!files.length || answer) return;
    const about = {names: files.map(({name}) => name), sizes: files.map(({size}) => size)};
    const ask = (message) =>
      new Promise((resolve) => {
        answer = resolve;
        send({...about, ...message});
      });
    try {
      let wantsMore = await ask({index: null});
      for (const [index, file] of files.entries()) {
        for (let at = 0; wantsMore && at < file.size; at += PIECE_BYTES) {
          action.textContent = `Uploading… ${Math.round((100 * at) / file.size)}%`;
          wantsMore = await ask({
            index,
            piece: await file.slice(at, at + PIECE_BYTES).arrayBuffer(),
          });
        }
      }
    } catch {
      action.textContent = "That cannot be read as a file";
    } finally {
      answer = null;
    }
  }

  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    el.classList.add("target");
  });
  document.addEventListener("dragleave", () => el.classList.remove("target"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    el.classList.remove("target");
    upload([...event.dataTransfer.files]);
  });

  function show({suffixes, most_bytes, is_reading}) {
    input.accept = suffixes.join();
    action.textContent = is_reading ? "Reading…" : "Upload one file, or two";
    limits.textContent = `${suffixes.slice(0, 3).join(" ")}, up to ${most_bytes / 1e6} MB`;
  }
  return {el, show, receive: (reply) => answer?.(reply.wants_more)};
}
