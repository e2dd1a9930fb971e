// What only the browser can do for a chart: fit its title to its width, and save it as an image.
// Streamlit drops a script that seems to hold a tag, so the opening bracket is spelled as an escape.
(() => {
  if (window.foldwisePictures) return;
  window.foldwisePictures = true;

  const PAPER = ON_PAPER;
  const LINE = 20;
  const LEAST_WIDTH = 130;
  const SLIDE = { width: 960, height: 540, title: 20, line: 26, edge: 20 };
  const tag = (name) => `\u003c${name}>`;
  const ruler = document.createElement("canvas").getContext("2d");

  // `room` gives the pixels that each line may take.
  function wrapped(text, font, room) {
    ruler.font = font;
    const lines = [""];
    const fits = (line) => ruler.measureText(line.trimEnd()).width <= room(lines.length - 1);
    for (const word of text.match(/[^\s_]*[\s_]*/g)) {
      for (const part of fits(word) ? [word] : word) {
        if (lines.at(-1) && !fits(lines.at(-1) + part)) lines.push("");
        lines[lines.length - 1] += part;
      }
    }
    return lines.map((line) => line.trim().replace(/[&\u003c>$%]/g, (sign) => `&#${sign.charCodeAt(0)};`));
  }

  const bold = (lines) => tag("b") + lines.join(tag("br")) + tag("/b");
  const plain = (text) => text.replaceAll(tag("b"), "").replaceAll(tag("/b"), "");
  const linesIn = (text) => text.split(tag("br")).length;
  const plotOf = (label) => label?.closest('[class*="st-key-picture-"]').querySelector(".js-plotly-plot");

  function fit(label) {
    const plot = plotOf(label);
    const title = plot?.layout?.title;
    const width = plot?.clientWidth - 12;
    if (!title?.text || !plot.querySelector(".gtitle") || width < LEAST_WIDTH) return;
    const tools = plot.querySelector(".modebar:not(.modebar--hover)")?.offsetWidth ?? 0;
    const font = `bold ${title.font.size}px ${getComputedStyle(plot.querySelector(".gtitle")).fontFamily}`;
    const lines = wrapped(decodeURIComponent(label.dataset.title), font, (line) => (line ? width : Math.max(width - tools, LEAST_WIDTH / 2)));
    if (plain(title.text) === plain(bold(lines))) return;
    Plotly.relayout(plot, {
      "title.text": bold(lines),
      "title.pad.t": lines.length > 1 ? 20 : 9,
      "margin.t": plot.layout.margin.t + LINE * (lines.length - linesIn(title.text)),
    });
  }

  // As it is on screen, zoom and all, but with nothing selected, on white, and at least as large as a slide.
  function save(label, title, format) {
    const plot = plotOf(label);
    const about = decodeURIComponent(label.dataset.about);
    const layout = { ...structuredClone(plot.layout), selections: [] };
    const data = plot.data.map(({ selectedpoints, ...trace }) => trace);
    const width = Math.max(plot.clientWidth, SLIDE.width);
    const room = () => width - 2 * SLIDE.edge;
    const lines = wrapped(title, `bold ${SLIDE.title}px ${PAPER.font.family}`, room);
    const below = about ? wrapped(about, `14px ${PAPER.font.family}`, room) : [];
    const small = below.map((line) => tag("br") + tag('span style="font-size:14px"') + line + tag("/span"));
    const top = SLIDE.line * (lines.length + below.length) + SLIDE.edge;
    const shownTop = layout.title?.text ? LINE * linesIn(layout.title.text) : 0;
    const legend = layout.legend?.orientation === "h" ? 0 : plot.querySelector(".legend .scrollbox")?.getBBox().height;
    layout.template = { layout: { ...PAPER, colorway: layout.template.layout.colorway } };
    layout.margin = { l: SLIDE.edge, r: 2 * SLIDE.edge, b: SLIDE.edge, t: layout.margin.t - shownTop + top };
    const pad = { l: SLIDE.edge, t: lines.length + below.length > 1 ? 34 : 19 };
    layout.title = { ...layout.title, text: bold(lines) + small.join(""), font: { size: SLIDE.title }, pad };
    const height = Math.max(layout.height - shownTop + top, SLIDE.height, (legend ?? 0) + layout.margin.t + 100);
    const filename = title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80).replace(/^-|-$/g, "") || "chart";
    const scale = format === "png" ? 2 : 1;
    Plotly.downloadImage({ data, layout }, { format, filename, width, height, scale });
  }

  document.addEventListener("click", ({ target }) => {
    const button = target.closest?.("button[data-picture]");
    const label = button && document.querySelector(`[data-title-of="${button.dataset.picture}"]`);
    if (!plotOf(label)?.layout) return;
    // A title that has just been typed has not been to the server and back.
    const box = button.closest('[class*="st-key-saving-"]').querySelector("input");
    save(label, box.value.trim() || box.placeholder || decodeURIComponent(label.dataset.title), button.dataset.format);
  });

  let waiting = false;
  function fitAll() {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      document.querySelectorAll("[data-title-of]").forEach(fit);
    });
  }
  const changes = { subtree: true, childList: true, attributeFilter: ["data-title", "width"] };
  new MutationObserver(fitAll).observe(document.body, changes);
  fitAll();
})();
