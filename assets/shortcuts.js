// Shortcuts through private parts of BokehJS, for plots as plots/chart.py makes them. They change
// what a plot costs, and nothing that it shows.

const {InlineStyleSheet} = Bokeh.require("core/dom");
const {Indices} = Bokeh.require("core/types");
const {SpatialIndex} = Bokeh.require("core/util/spatial");
const {VisualProperties} = Bokeh.require("core/visuals/visual");
const {Document} = Bokeh.require("document");
const {AxisView} = Bokeh.require("models/axes/axis");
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

// Bokeh takes the models that the server sends for news to it, and would send them back whole.
override(Document, "apply_json_patch", function (apply, ...patch) {
  const own = new Set(this._new_models);
  apply(...patch);
  this._new_models = own;
});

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

// Each column is copied through a list of the rows that pass a filter, and there is no filter.
override(Indices, "select", function (select, column) {
  return this.count === column.length ? column.slice() : select(column);
});

// Rows are sorted into a tree for each new set of data. Only a zoom or a pointer searches it.
const {finish} = SpatialIndex.prototype;
SpatialIndex.prototype.finish = doNothing;
for (const name of ["indices", "bounds"])
  override(SpatialIndex, name, function (search, box) {
    if (!this.isSorted) finish.call(this);
    this.isSorted = true;
    return search(box);
  });
override(GlyphRendererView, "_update_masked_indices", function (findInView) {
  const {x0, x1, y0, y1} = this.glyph.index.bbox,
    {x_source: x, y_source: y} = this.coordinates;
  const isAllInView = x.min <= x0 && x1 <= x.max && y.min <= y0 && y1 <= y.max;
  return isAllInView ? Indices.all_set(this.glyph.data_size) : findInView();
});

// One layout and paint would format and measure an axis's labels a dozen times.
const {get: measureAxis} = Object.getOwnPropertyDescriptor(AxisView.prototype, "extents");
Object.defineProperty(AxisView.prototype, "extents", {
  get() {
    const ends = this.ranges.flatMap(({start, end}) => [start, end]).join();
    if (this.measured?.ends !== ends) {
      this.measured = {ends, extents: measureAxis.call(this)};
      queueMicrotask(() => (this.measured = null));
    }
    return this.measured.extents;
  },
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
