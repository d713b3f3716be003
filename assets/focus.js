// Zooming plots to some rows of the alignment, and reading rows off a drag. Each plot's "track"
// says where its rows are drawn.

const LEAST_DRAG = 6; // Pixels.
const LEAST_ROWS = 12; // In view, so that a spike shows among its neighbours.

function extent(columns, first, last) {
  let low = Infinity,
    high = -Infinity;
  for (const values of columns)
    for (let row = first; row <= last; row++) {
      if (values[row] < low) low = values[row];
      if (values[row] > high) high = values[row];
    }
  return {low, high, size: high - low};
}

/** One plot, which shows a `plane` of steps, a `profile` along the alignment, or `routes`. */
export class Follower {
  constructor(plot, kind, choose) {
    Object.assign(this, {plot, kind, wanted: null, isZoomed: false});
    plot.repainted.connect(() => {
      // Routes also zoom out when their axes change.
      const wasReset = this.isZoomed && !plot.frame.x_range.have_updated_interactively;
      if (wasReset && kind !== "routes") choose(null);
      else if (this.wanted) this.zoomTo(this.wanted);
    });
    if (kind === "routes") return;
    const press = (down) => {
      const release = (up) => {
        if (Math.abs(up.clientX - down.clientX) < LEAST_DRAG) return;
        setTimeout(() => {
          const rows = this.rowsInView();
          if (rows) choose(rows, kind);
        });
      };
      addEventListener("pointerup", release, {once: true, capture: true});
    };
    plot.el.addEventListener("pointerdown", press, {capture: true}); // Bokeh keeps it from rising.
  }

  get track() {
    return this.plot.model.tags.find((source) => source.name === "track").data;
  }

  /** At once, or as soon as the plot has these rows. */
  zoomTo([first, last]) {
    const {track, kind, plot} = this;
    this.wanted = last < track.x.length ? null : [first, last];
    if (this.wanted) return;
    const margin = Math.ceil(Math.max(0.4 * (last - first), (LEAST_ROWS - last + first) / 2));
    const rows = [Math.max(first - margin, 0), Math.min(last + margin, track.x.length - 1)];
    const axes = (kind === "profile" ? ["x"] : ["x", "y"]).map((axis) =>
      extent([track[axis], track[`${axis}1`] ?? []], ...rows),
    );
    if (!axes.every(({size}) => size >= 0)) return;
    const {x_range, y_range, bbox} = plot.frame;
    let sizes = axes.map(({size}) => 1.1 * size || 1);
    if (kind === "plane") sizes = sizes.map(() => Math.max(...sizes));
    if (plot.model.match_aspect) {
      const scale = Math.max(sizes[0] / bbox.width, sizes[1] / bbox.height);
      sizes = [scale * bbox.width, scale * bbox.height];
    }
    const [xrs, yrs = new Map()] = axes.map(({low, high}, k) => {
      const range = [x_range, y_range][k],
        [least, most] = range.bounds ?? [-Infinity, Infinity];
      const [middle, half] = [(low + high) / 2, sizes[k] / 2];
      return new Map([
        [range, {start: Math.max(middle - half, least), end: Math.min(middle + half, most)}],
      ]);
    });
    plot.update_range({xrs, yrs});
    this.isZoomed = x_range.have_updated_interactively = true;
  }

  /** Let go, and with `zoomOut` show everything again. */
  release(zoomOut) {
    [this.wanted, this.isZoomed] = [null, false];
    if (zoomOut) this.plot.reset();
  }

  rowsInView() {
    const {x, y} = this.track,
      {x_range, y_range} = this.plot.frame;
    const holds = (range, at) => range.min <= at && at <= range.max;
    const isShown = (at, row) => holds(x_range, at) && (this.kind !== "plane" || holds(y_range, y[row]));
    const rows = [x.findIndex(isShown), x.findLastIndex(isShown)];
    this.isZoomed = rows[0] >= 0 && x_range.have_updated_interactively;
    return this.isZoomed ? rows : null;
  }
}
