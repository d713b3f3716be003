// Bokeh reads each colour and font from CSS at every paint, and each read makes the browser
// restyle the page. All plots share card.css, so one read for each theme is enough.

const {prototype} = Bokeh.require("core/visuals/visual").VisualProperties;
const read = prototype._get_css_value;
const known = new Map();

prototype._get_css_value = function (name) {
  const key = `${document.documentElement.dataset.theme} ${this.css_prefix}${name}`;
  if (known.has(key)) return known.get(key);
  const value = read.call(this, name);
  const isStyled = getComputedStyle(this.obj.el).getPropertyValue("--bk-grid-line-color");
  if (isStyled) known.set(key, value);
  return value;
};

// Only fonts sized in em would need it, and there are none.
const {PlotView} = Bokeh.require("models/plots/plot_canvas");
Object.defineProperty(PlotView.prototype, "base_font_size", {value: 13});
