// Each kind of field is a function of (id, send) that gives {el, show(spec), receive(reply)}.

import * as controls from "warplens/controls.js";
import {follow} from "warplens/dom.js";
import {Picker} from "warplens/picker.js";
import {Upload} from "warplens/upload.js";

const KINDS = {...controls, Picker, Upload};

export function render({model, el}, further = {}) {
  const fields = new Map();
  let sent = 0;

  function create({kind, name}) {
    const send = (message) => {
      // A search changes nothing, so no answer to it is awaited.
      if (!("search" in message)) field.awaits = ++sent;
      model.send_msg({name, number: sent, ...message});
    };
    const field = {kind, awaits: 0, ...(further[kind] ?? KINDS[kind])(name, send)};
    field.el.dataset.field = name;
    return field;
  }

  el.dataset.arrangement = model.arrangement;
  model.on("msg:custom", (reply) => fields.get(reply.name)?.receive(reply));
  follow(model, ["fields", "answered"], () => {
    const specs = JSON.parse(model.fields),
      names = new Set(specs.map(({name}) => name));
    for (const [name, field] of fields) {
      if (names.has(name)) continue;
      fields.delete(name);
      field.el.remove();
    }
    // Fields that stay are left in place, to keep their focus and any drag.
    specs.forEach((spec, place) => {
      if (!fields.has(spec.name)) fields.set(spec.name, create(spec));
      const field = fields.get(spec.name);
      if (el.children[place] !== field.el) el.insertBefore(field.el, el.children[place]);
      if (model.answered >= field.awaits) field.show(spec);
    });
  });
}
