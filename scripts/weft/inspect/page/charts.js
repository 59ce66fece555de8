// The timeline and the memory map.
const CHANNELS = ["render", "compute", "blit", "download"];
const MARGIN = { left: 66, bottom: 18 };

// The room inside a chart's axes, and where a share of its width lies.
function plotArea(id) {
  const box = byId(id).getBoundingClientRect(), width = box.width - MARGIN.left - 2;
  return { height: box.height - MARGIN.bottom, across: share => MARGIN.left + share * width };
}

function bar(box, attributes, label, title) {
  const letters = Math.floor((box.width - 6) / 6.4);
  return [svg("rect", { ...box, width: Math.max(box.width, 1), height: Math.max(box.height, 1), rx: 2, ...attributes }, svg("title", {}, title)),
    letters > 2 && box.height > 12 && svg("text", { class: "on-bar", x: box.x + 4, y: box.y + box.height / 2 + 4 }, shorten(label, letters))];
}

function timeAxis({ height, across }, total) {
  const power = 10 ** Math.floor(Math.log10(total / 5)), step = power * [1, 2, 5, 10].find(times => total / (power * times) <= 7);
  return Array.from({ length: Math.ceil(total / step - 0.4) }, (_, index) => {
    const x = across(index * step / total);
    return [svg("line", { class: "rule", x1: x, x2: x, y2: height + 4 }), svg("text", { class: "dim", x: x + 3, y: height + 13 }, time(index * step))];
  });
}

function timelineRow(channel, passes, y, height, at) {
  let free = 0;
  return [svg("text", { class: "dim", y: y + height / 2 + 4 }, channel), passes.map(pass => {
    const [start, end] = pass.span, gap = { x: at(free), y, width: at(start) - at(free), height }, idle = start - free;
    const box = { x: at(start), y, width: at(end) - at(start), height };
    free = Math.max(free, end);
    return [gap.width > 1 && svg("rect", { ...gap, class: "gap" }, svg("title", {}, `Idle for ${time(idle)}`)),
      gap.width > 84 && svg("text", { class: "dim", x: gap.x + 5, y: y + height / 2 + 4 }, `idle ${time(idle)}`),
      bar(box, { class: `bar ${channel}`, "data-pass": pass.name }, pass.name, `${pass.name}: ${time(end - start)}`),
      pass.critical && svg("rect", { ...box, class: "critical-mark", y: y + height + 1, height: 3 })];
  })];
}

function drawTimeline(state) {
  const area = plotArea("timeline"), passes = state.passes.filter(pass => pass.span);
  const total = greatest(passes.map(pass => pass.span[1])) || 1, at = ms => area.across(ms / total);
  const channels = CHANNELS.filter(channel => passes.some(pass => pass.channel === channel)), row = Math.min(area.height / channels.length, 56);
  const critical = passes.reduce((sum, pass) => sum + (pass.critical ? pass.span[1] - pass.span[0] : 0), 0);
  replace("timeline-note", `${state.measured ? "the median frame" : "estimated"}; the critical path, in red, takes ${time(critical)}`);
  replace("timeline", timeAxis(area, total), channels.map((channel, index) => timelineRow(channel, passes.filter(pass => pass.channel === channel), index * row + 2, row - 10, at)));
}

// The heaps lie one above another. Time is counted in passes, in execution order.
function drawMemory(state, named) {
  const area = plotArea("memory"), shared = state.resources.filter(resource => resource.transient), bases = new Map();
  const running = state.passes.filter(isScheduled), place = new Map(running.map((pass, index) => [pass.name, index]));
  let total = 0;
  for (const heap of new Set(shared.map(resource => resource.heap))) {
    bases.set(heap, total);
    total += greatest(shared.filter(resource => resource.heap === heap).map(resource => resource.offset + resource.bytes));
  }
  const at = index => area.across(index / running.length), up = count => area.height * (1 - count / (total || 1));
  const { transient_bytes: used, unaliased_bytes: whole } = state.memory;
  replace("memory-note", whole ? `aliasing saves ${bytes(whole - used)} of ${bytes(whole)} (${Math.round(100 - 100 * used / whole)}%)` : "nothing is transient");
  replace("memory", svg("text", { class: "dim", y: 10 }, bytes(total)), svg("text", { class: "dim", y: area.height }, "offset 0"),
    svg("text", { class: "dim", x: MARGIN.left, y: area.height + 13 }, "passes, in the order run →"),
    svg("rect", { class: "gap", x: at(0), width: at(running.length) - at(0), height: area.height }),
    shared.map(({ name, first, last, heap, offset, bytes: count }) => {
      const bottom = bases.get(heap) + offset, x = at(place.get(first)), y = up(bottom + count);
      return bar({ x, y, width: at(place.get(last) + 1) - x, height: up(bottom) - y },
        { class: `bar ${colour(named.get(first))}`, "data-pass": first, "data-resource": name }, name, `${name}: ${bytes(count)} at ${bytes(offset)} in heap ${heap}`);
    }),
    svg("line", { id: "memory-cursor", class: "cursor", y2: area.height }));
  return name => place.has(name) ? at(place.get(name) + 0.5) : -10;
}
