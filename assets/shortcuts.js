// Shortcuts through private parts of BokehJS, for plots as plots/chart.py makes them. They change
// what a plot costs, and nothing that it shows.

const {InlineStyleSheet} = Bokeh.require("core/dom");
const {VisualProperties} = Bokeh.require("core/visuals/visual");
const {ImageView} = Bokeh.require("models/glyphs/image");
const {PlotView} = Bokeh.require("models/plots/plot_canvas");
const {GlyphRendererView} = Bokeh.require("models/renderers/glyph_renderer");
const {GuideRendererView} = Bokeh.require("models/renderers/guide_renderer");

/** Replace a method by one that is given the old one first. */
function override({prototype}, name, method) {
  const old = prototype[name];
  prototype[name] = function (...given) {
    return method.call(this, old.bind(this), ...given);
  };
}

function doNothing() {}

// Bokeh reads each colour and font from CSS at every paint, and each read makes the browser
// restyle the page. All plots share card.css, so one read for each theme is enough.
const known = new Map();
override(VisualProperties, "_get_css_value", function (read, name) {
  const key = `${document.documentElement.dataset.theme} ${this.css_prefix}${name}`;
  if (known.has(key)) return known.get(key);
  const value = read(name);
  const isStyled = getComputedStyle(this.obj.el).getPropertyValue("--bk-grid-line-color");
  if (isStyled) known.set(key, value);
  return value;
});

// Only fonts sized in em would need it, and there are none.
Object.defineProperty(PlotView.prototype, "base_font_size", {value: 13});

// Writing a stylesheet again, though unchanged, also restyles the page.
override(InlineStyleSheet, "_update", function (write, css) {
  if (css !== this.css) write(css);
});

// Glyphs, axes and grids are painted on the canvas. Their elements are empty, and need no styles.
for (const {prototype} of [GlyphRendererView, GuideRendererView])
  prototype._update_stylesheets = prototype.update_position = doNothing;

// A renderer keeps four more glyphs up to date: selected, unselected, muted and coarse. They would
// all look like the first, so it stands in for them.
const UPKEEP = ["set_base", "set_data", "set_visuals", "after_visuals", "map_data", "remove"];
override(GlyphRendererView, "build_glyph_view", function (build, glyph) {
  if (Object.values(this.model.attributes).includes(glyph)) return build(glyph);
  const standIn = Object.create(this.glyph);
  for (const name of UPKEEP) standIn[name] = doNothing;
  standIn.paint = this.glyph.paint.bind(this.glyph);
  return standIn;
});

// An image of bytes has only 256 colours to work out.
const BYTES = Uint8Array.from({length: 256}, (_, byte) => byte);
override(ImageView, "_flat_img_to_buf8", function (colored, image) {
  if (image.BYTES_PER_ELEMENT > 1) return colored(image);
  const levels = image instanceof Int8Array ? new Int8Array(BYTES.buffer) : BYTES;
  const colors = new Uint32Array(colored(levels).buffer),
    pixels = new Uint32Array(image.length);
  for (let k = 0; k < pixels.length; k++) pixels[k] = colors[image[k] & 255];
  return new Uint8ClampedArray(pixels.buffer);
});
