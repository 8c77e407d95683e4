// Two things that Plotly cannot do from a figure alone. Any page that holds figures includes this.
// Streamlit drops a script in which a less-than sign is followed by a letter, as in a tag.
(() => {
  if (window.mrpFigures) return;
  window.mrpFigures = true;

  // A map reports the area under the pointer. Its hover trace's `meta` gives the owner of each
  // ring of each shape, and of the hatched trace, as a position in the hover trace.
  const outlines = new WeakMap();

  function outlinesOf(plot, trace) {
    if (!outlines.has(trace)) {
      const paths = new Map();
      const add = (path, owners) => path.split("Z").forEach((ring, at) => {
        if (at in owners) paths.set(owners[at], `${paths.get(owners[at]) ?? ""}${ring}Z`);
      });
      trace.meta.shapes.forEach((owners, at) => add(plot.layout.shapes[at].path, owners));
      if (trace.meta.hatched.length) {
        const { x, y } = plot._fullData[0];
        const step = (across, at) => `${isNaN(x[at - 1]) ? "M" : "L"}${across},${y[at]}`;
        const steps = Array.from(x, (across, at) => (isNaN(across) ? "Z" : step(across, at)));
        add(steps.join(""), trace.meta.hatched);
      }
      outlines.set(trace, Array.from(paths, ([area, path]) => [area, new Path2D(path)]));
    }
    return outlines.get(trace);
  }

  const canvas = document.createElement("canvas").getContext("2d");

  function pointAtArea(event) {
    const plot = event.target.closest?.(".nsewdrag")?.closest(".js-plotly-plot");
    const curveNumber = plot?.data.findIndex((trace) => trace.meta?.shapes) ?? -1;
    if (curveNumber === -1) return;
    event.stopPropagation();
    const box = event.target.getBoundingClientRect();
    const x = plot._fullLayout.xaxis.p2l(event.clientX - box.left);
    const y = plot._fullLayout.yaxis.p2l(event.clientY - box.top);
    const found = outlinesOf(plot, plot.data[curveNumber]).findLast(
      ([, path]) => canvas.isPointInPath(path, x, y));
    if (found) Plotly.Fx.hover(plot, [{ curveNumber, pointNumber: found[0] }]);
    else Plotly.Fx.unhover(plot);
  }

  // The camera's picture gains a heading, which on a page is written outside the figure.
  function savePicture(event) {
    const camera = event.target.closest?.(".modebar-btn[data-title*=PNG i]");
    const plot = camera?.closest(".js-plotly-plot");
    const { heading, ...options } = plot?._context.toImageButtonOptions ?? {};
    if (!heading) return;
    event.stopPropagation();
    const { width, height, paper_bgcolor: paper, font } = plot._fullLayout;
    const scale = options.scale, lineHeight = 19, margin = 10;
    Plotly.toImage(plot, { width, height, scale }).then(async (address) => {
      const figure = Object.assign(new Image(), { src: address });
      await figure.decode();
      const picture = document.createElement("canvas"), pen = picture.getContext("2d");
      const lines = heading.flatMap((words, at) => {
        pen.font = `${at ? "13px" : "bold 15px"} sans-serif`;
        return wrapped(words, pen, width - 2 * margin).map((line) => [line, pen.font]);
      });
      const top = lines.length * lineHeight + margin;
      Object.assign(picture, { width: scale * width, height: scale * (top + height) });
      pen.scale(scale, scale);
      pen.fillStyle = paper;
      pen.fillRect(0, 0, width, top + height);
      pen.drawImage(figure, 0, top, width, height);
      pen.fillStyle = font.color;
      lines.forEach(([line, lineFont], at) => {
        pen.font = lineFont;
        pen.fillText(line, margin, (at + 1) * lineHeight, width - 2 * margin);
      });
      const link = { href: picture.toDataURL(), download: `${options.filename}.png` };
      Object.assign(document.createElement("a"), link).click();
    });
  }

  function wrapped(words, pen, width) {
    const lines = [];
    for (const word of words.split(" ")) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && width >= pen.measureText(longer).width) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    return lines;
  }

  for (const kind of ["mouseover", "mousemove", "click"]) addEventListener(kind, pointAtArea, true);
  addEventListener("click", savePicture, true);
})();
