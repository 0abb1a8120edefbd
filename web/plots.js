// The pictures that a program made: asking for them, and showing them.

import { byId, html } from "./dom.js";

/** @type {Record<string, string>} */
const TYPES = {
  png: "image/png", jpg: "image/jpeg", jpeg: "image/jpeg", gif: "image/gif", svg: "image/svg+xml",
  pdf: "application/pdf",
};
const MAX_SHOWN = 50;
const USES_MATPLOTLIB = /matplotlib|seaborn|pylab|pandas|sympy/;
const BACKEND = "_squashbox_plots";
const SHOWN_FIGURE = /^\.figure-0*(\d+)\.png$/;

/** A box has no window, so this backend of matplotlib has show() save the figures, as does an end with no error. */
const BACKEND_SOURCE = `import atexit, itertools, os, sys
from matplotlib.backends import backend_agg

folder, numbers = os.getcwd(), itertools.count(1)

class FigureManager(backend_agg.FigureManagerBase):
    def show(self):
        self.canvas.figure.savefig(f"{folder}/.figure-{next(numbers):04}.png", format="png")

    @classmethod
    def pyplot_show(cls, *, block=None, but_saved=False):
        from matplotlib import pyplot
        for figure in map(pyplot.figure, pyplot.get_fignums()):
            if figure.axes and not (but_saved and figure.canvas.is_saved):
                figure.canvas.manager.show()
        if block is not False:
            pyplot.close("all")

class FigureCanvas(backend_agg.FigureCanvasAgg):
    manager_class, is_saved = FigureManager, False

    def print_figure(self, *arguments, **options):
        self.is_saved = True
        return super().print_figure(*arguments, **options)

atexit.register(lambda: hasattr(sys, "last_value") or FigureManager.pyplot_show(but_saved=True))
`;

const gallery = byId("plots", HTMLElement);

/**
 * The fields that have a run return its pictures.
 * @param {import("./workspace.js").SourceFile[]} files
 */
export function plotFields(files) {
  const fetch_files = [...Object.keys(TYPES).map((extension) => `**/*.${extension}`), ".figure-*.png"];
  const [{ name: entry }] = files;
  if (!entry.endsWith(".py") || !files.some(({ content }) => USES_MATPLOTLIB.test(content))) return { fetch_files };
  // Python looks for modules beside the entry.
  const backend = { name: entry.replace(/[^/]*$/, `${BACKEND}.py`), content: BACKEND_SOURCE };
  return { fetch_files, files: [...files, backend], env: { MPLBACKEND: `module://${BACKEND}` } };
}

/** @typedef {{name: string, content: string}} Fetched Its content is in base64. */

/** @param {Fetched} file */
function drawPicture({ name, content }) {
  const type = TYPES[name.slice(name.lastIndexOf(".") + 1)];
  const address = `data:${type};base64,${content}`;
  const title = name.replace(SHOWN_FIGURE, "Figure $1");
  const fileName = name.replace(SHOWN_FIGURE, "figure-$1.png").replace(/.*\//, "");
  const link = html("a", { href: address, download: fileName, "aria-label": `Download ${title}` }, "Download");
  const picture = type.startsWith("image/") ? html("img", { src: address, alt: title }) : "";
  return html("figure", {}, picture, html("figcaption", {}, html("span", {}, title), link));
}

/** @param {string} base64 */
const textOf = (base64) => new TextDecoder().decode(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));

/**
 * @param {Fetched[]} fetched
 * @param {import("./workspace.js").SourceFile[]} sent The program did not make these, unless they have changed.
 * @returns {number} How many there are.
 */
export function showPlots(fetched, sent) {
  const wasSent = (/** @type {Fetched} */ file) =>
    sent.some(({ name, content }) => name === file.name && content === textOf(file.content));
  const saved = new Set(fetched.filter(({ name }) => !SHOWN_FIGURE.test(name)).map(({ content }) => content));
  const isRepeat = (/** @type {Fetched} */ { name, content }) => SHOWN_FIGURE.test(name) && saved.has(content);
  const made = fetched.filter((file) => !wasSent(file) && !isRepeat(file));
  made.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  gallery.replaceChildren(...made.slice(0, MAX_SHOWN).map(drawPicture));
  if (made.length > MAX_SHOWN) gallery.append(`These are the first ${MAX_SHOWN} of ${made.length}.`);
  return made.length;
}
