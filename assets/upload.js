// Sends chosen or dropped files and folders in pieces, each when the server asks; see form.js.

import {html, icon} from "warplens/dom.js";

const PIECE_BYTES = 2 ** 21;

/** The path and the file of everything in a dropped file or folder. */
async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath, await new Promise(entry.file.bind(entry))]];
  const reader = entry.createReader(),
    entries = [];
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; )
    entries.push(...some);
  return (await Promise.all(entries.map(filesIn))).flat();
}

async function dropped({items, files}) {
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  return entries.length ? (await Promise.all(entries.map(filesIn))).flat() : withPaths(files);
}

function withPaths(files) {
  return [...files].map((file) => [file.webkitRelativePath || file.name, file]);
}

export function Upload(id, send) {
  const chooser = (attributes) => {
    const input = html("input", {type: "file", ...attributes});
    input.addEventListener("change", () => {
      upload(withPaths(input.files));
      input.value = "";
    });
    return input;
  };
  const files = chooser({id, multiple: true, "aria-label": "Upload files"});
  const folder = chooser({webkitdirectory: true, "aria-label": "Upload a folder"});
  const invitation = ["Upload files, or ", html("label", {class: "folder"}, "a folder", folder)];
  const action = html("span"),
    limits = html("small");
  const el = html("div", {class: "upload"}, files, icon("upload"), html("div", {}, action, limits));
  el.addEventListener("click", ({target}) => target.closest("input, label") || files.click());
  let answer = null,
    known = [];

  const ask = (message) =>
    new Promise((resolve) => {
      answer = resolve;
      send(message);
    });
  // A folder's videos and pictures are never read, and are most of its size.
  const isWanted = ([path, {type}]) =>
    !/^\/?[^/]+\//.test(path) ||
    !/^(video|image|audio)/.test(type) ||
    known.some((suffix) => path.toLowerCase().endsWith(suffix));

  async function upload(chosen) {
    if (answer) return;
    try {
      const wanted = (await chosen).filter(isWanted);
      if (!wanted.length) return;
      const all = new Blob(wanted.map(([, file]) => file));
      let wantsMore = await ask({files: wanted.map(([path, {size}]) => [path, size])});
      for (let at = 0; wantsMore && at < all.size; at += PIECE_BYTES) {
        const isLast = at + PIECE_BYTES >= all.size;
        const piece = await all.slice(at, at + PIECE_BYTES).arrayBuffer();
        action.textContent = isLast ? "Reading…" : `Uploading… ${Math.round((100 * at) / all.size)}%`;
        wantsMore = await ask({piece});
      }
    } catch {
      action.replaceChildren(...invitation);
      limits.textContent = "The browser could not read that";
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
    upload(dropped(event.dataTransfer));
  });

  function show({suffixes, most_bytes}) {
    known = suffixes;
    el.title = suffixes.join(" ");
    if (!action.contains(folder)) action.replaceChildren(...invitation);
    limits.textContent = `Two become A and B. Up to ${most_bytes / 1e6} MB`;
  }
  return {el, show, receive: (reply) => answer?.(reply.wants_more)};
}
