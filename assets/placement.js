// CSS alone places the components, and each plot follows its own size. Left to themselves, Panel
// and Bokeh would measure every component, and paint every plot again for each one around it.

const component = Bokeh.Panel.ReactiveESM.prototype.default_view.prototype;
const plot = Bokeh.require("models/plots/plot_canvas").PlotView.prototype;

Object.defineProperty(component, "layoutable_views", {value: []});
component.update_layout = function () {
  this.update_style();
  this._update_layout();
};
component._update_bbox = function () {
  this._is_displayed = true;
  return false;
};

plot.compute_layout = function () {
  this.measure_layout();
  this.update_bbox();
  this._compute_layout();
  this.after_layout();
};
plot.invalidate_layout = function () {
  this.update_layout();
  this.compute_layout();
};
// Panel leaves a child's first layout to its parent.
plot._after_render = plot.compute_layout;
