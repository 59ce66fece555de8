// Making elements and figures. Text only ever becomes text nodes and attribute values.
const byId = id => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) if (value != null) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS(byId("graph").namespaceURI, tag), attributes, children);

function replace(id, ...children) {
  byId(id).replaceChildren();
  fill(byId(id), {}, children);
}

const rounded = value => String(Number(value.toPrecision(3)));
const time = ms => ms < 0.1 && ms > 0 ? `${rounded(ms * 1000)} µs` : `${rounded(ms)} ms`;
const shorten = (text, most) => text.length > most ? text.slice(0, Math.max(most - 1, 0)) + "…" : text;
const colour = pass => pass.culled ? "culled" : pass.channel;
const isScheduled = pass => !pass.culled && !pass.fused_into;
const greatest = values => values.reduce((a, b) => Math.max(a, b), 0);

function bytes(count) {
  const power = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), 4);
  return `${rounded(count / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

// A state's atlas is in the page once, as a style, and each thumbnail is a window on it.
function thumbnail({ box: [x, y, width, height] }, mostWidth, mostHeight) {
  const zoom = Math.min(mostWidth / width, mostHeight / height), px = length => `${length * zoom}px`;
  return html("div", { class: "thumbnail", style: `width: ${px(width)}; height: ${px(height)}; background-size: ${px(state.atlas_side)}; ` +
    `background-position: ${px(-x)} ${px(-y)}; image-rendering: ${zoom > 3 ? "pixelated" : "auto"}` });
}
