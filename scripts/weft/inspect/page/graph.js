// The pass graph: drawing it, and moving about in it.
const camera = { x: 0, y: 0, zoom: 1 };
const READABLE_ZOOM = 0.7;
let drawing;

function moveCamera(change) {
  Object.assign(camera, change);
  byId("world").setAttribute("transform", `translate(${camera.x} ${camera.y}) scale(${camera.zoom})`);
}

// A graph that would be too small at `least` starts at its left end.
function fitGraph(least = 0) {
  const view = byId("graph").getBoundingClientRect();
  const zoom = Math.max(Math.min(view.width / drawing.width, (view.height - 80) / drawing.height, 1.3), least);
  moveCamera({ zoom, x: Math.max((view.width - drawing.width * zoom) / 2, 0), y: (view.height - drawing.height * zoom) / 2 + 6 });
}

function reveal(node) {
  const view = byId("graph").getBoundingClientRect(), zoom = Math.max(camera.zoom, READABLE_ZOOM);
  const x = camera.x + node.x * camera.zoom, y = camera.y + node.y * camera.zoom;
  if (camera.zoom < 0.3 || x < 60 || x > view.width - 60 || y < 60 || y > view.height - 60)
    moveCamera({ zoom, x: view.width / 2 - node.x * zoom, y: view.height / 2 - node.y * zoom });
}

function edgePath({ from, to, route }) {
  if (!route) {
    const start = from.x + 20, end = to.x - 20, top = node => node.y - node.height / 2;
    const apex = Math.min(top(from), top(to)) - 34 - Math.sqrt(Math.abs(start - end));
    return `M${start},${top(from)} C${start},${apex} ${end},${apex} ${end},${top(to)}`;
  }
  const side = to.x > from.x ? NODE.width / 2 : -NODE.width / 2;
  const passing = route.points.slice(1, -1).filter(({ x }) => drawing.columns.has(Math.round(x)));
  const points = [{ x: from.x + side, y: from.y }, ...passing.flatMap(({ x, y }) => [{ x: x - side, y }, { x: x + side, y }]), { x: to.x - side, y: to.y }];
  return points.map(({ x, y }, index) => {
    const last = points[index - 1];
    return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
  }).join(" ");
}

function drawEdge(edge) {
  return edge.element = svg("path", { class: `edge ${edge.kind}`, d: edgePath(edge), "marker-end": "url(#arrow)" }, svg("title", {}, edge.label || "must run after it"));
}

function nodeCaption({ group, passes }) {
  const ms = passes.reduce((sum, pass) => sum + (pass.span ? pass.ms : 0), 0), [pass] = passes;
  if (group) return `${passes.length} ${passes.length > 1 ? "passes" : "pass"} · ${time(ms)}`;
  if (pass.fused_into) return shorten(`fused into ${pass.fused_into.split("/").at(-1)}`, 22);
  return pass.culled ? "culled" : `${pass.kind} · ${pass.once ? "once" : time(ms)}`;
}

function drawNode(node) {
  const { width, height, group, passes: [pass] } = node, name = group ? group.slice(0, -1) : pass.name;
  const shade = node.passes.every(other => colour(other) === colour(pass)) ? colour(pass) : "mixed";
  return node.element = svg("g", { class: `node ${shade}`, transform: `translate(${node.x - width / 2} ${node.y - height / 2})`, "data-fold": group, "data-pass": group ? null : pass.name },
    svg("title", {}, group ? `Unfold ${name}` : isScheduled(pass) ? name : `${name}: ${pass.reason}`),
    group && svg("rect", { class: "box", x: 4, y: -4, width, height, rx: 6 }),
    svg("rect", { class: "box", width, height, rx: 6 }),
    svg("rect", { class: "stripe", x: 6, y: 8, width: 3, height: 26, rx: 1.5 }),
    svg("text", { x: 15, y: 18, "font-weight": 600 }, (group ? "▸ " : "") + shorten(name.slice(node.within.at(-1)?.length), 17)),
    svg("text", { class: "dim", x: 15, y: 33 }, nodeCaption(node)),
    node.picture && svg("foreignObject", { y: NODE.height - 2, width, height: NODE.picture },
      thumbnail(node.picture, width - 12, NODE.picture - 4)));
}

function drawGroup({ name, x, y, width, height }) {
  const left = x - width / 2, top = y - height / 2;
  return svg("g", { class: "group" }, svg("rect", { x: left, y: top, width, height, rx: 10 }),
    svg("text", { class: "dim", x: left + 8, y: top + 14, "data-fold": name }, `▾ ${name.split("/").at(-2)}`));
}

function drawGraph(state, folded) {
  drawing = layOut(state, folded);
  const arrow = svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" },
    svg("path", { d: "M0,0 L8,4 L0,8 z", fill: "context-stroke" }));
  replace("world", svg("defs", {}, arrow),
    drawing.groups.sort((a, b) => a.name.length - b.name.length).map(drawGroup), drawing.edges.map(drawEdge), drawing.nodes.map(drawNode));
}

function drawLegend() {
  const key = (mark, words) => html("span", {}, svg("svg", {}, mark), words);
  const edges = { data: "data", event: "event", previous: "last frame", order: "order only" };
  replace("legend", [...CHANNELS, "culled"].map(name => key(svg("rect", { class: `swatch ${name}`, width: 26, height: 10, rx: 3 }), name)),
    Object.entries(edges).map(([kind, words]) => key(svg("path", { class: `edge ${kind}`, d: "M0,5 H26" }), words)));
}

function listenToGraph() {
  const view = byId("graph");
  let dragged = 0;
  view.addEventListener("pointerdown", () => dragged = 0);
  view.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
    if (!buttons) return;
    dragged += Math.hypot(movementX, movementY);
    moveCamera({ x: camera.x + movementX, y: camera.y + movementY });
  });
  view.addEventListener("click", event => dragged > 4 && event.stopPropagation());
  view.addEventListener("wheel", event => {
    event.preventDefault();
    const box = view.getBoundingClientRect(), x = event.clientX - box.left, y = event.clientY - box.top;
    const zoom = Math.min(Math.max(camera.zoom * 2 ** (-event.deltaY / (event.deltaMode ? 12 : 400)), 0.005), 5), ratio = zoom / camera.zoom;
    moveCamera({ zoom, x: x + (camera.x - x) * ratio, y: y + (camera.y - y) * ratio });
  }, { passive: false });
}
