// Draws the app's components without a server: their models never change, and nobody listens.

import {html} from "warplens/dom.js";
import {} from "warplens/shortcuts.js";

export async function show({page, styles}, plots, placeholder) {
  const {Document} = Bokeh.require("document");
  const staging = document.body.appendChild(html("div"));
  await Bokeh.embed.add_document_standalone(Document.from_json(plots), staging);

  async function build({plot, name, styles: own, values, children}) {
    if (plot) return Bokeh.index.get_by_id(plot);
    const built = {};
    for (const [slot, child] of Object.entries(children))
      built[slot] = await (Array.isArray(child) ? Promise.all(child.map(build)) : build(child));
    const model = {
      ...values,
      ...built,
      is_offline: true,
      on() {},
      send_msg() {},
      get_child: (slot) => built[slot].el ?? built[slot].map((child) => child.el),
    };
    const host = html("div", {style: "position: relative; width: 100%"});
    const el = html("div", {class: name, style: "width: 100%"});
    host.attachShadow({mode: "open"}).append(...own.map((k) => html("style", {}, styles[k])), el);
    const {render} = await import(`warplens/${name}.js`);
    render({model, el, view: {get_child_view: (child) => child}});
    return {el: host};
  }

  placeholder.replaceWith((await build(page)).el);
  staging.remove();
}
