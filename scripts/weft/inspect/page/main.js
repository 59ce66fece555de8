// What is on show, and what each click does.
const report = JSON.parse(byId("report").textContent);
const OPEN_PASSES = 12; // a larger graph starts with its groups folded
const allGroups = report.states.flatMap(({ passes }) => passes.flatMap(pass => groupsOf(pass.name)));
let folded = new Set(report.states[0].passes.length > OPEN_PASSES ? allGroups : []);
let state, named, selected, memoryPlace;

function markSelection() {
  const pass = named.get(selected), node = drawing.holders.get(selected), used = new Set(pass && [...pass.reads, ...pass.writes]);
  const worker = pass?.fused_into ?? selected; // the charts show only the pass that does the work
  for (const element of document.querySelectorAll("[data-pass]")) {
    const { resource, pass: name } = element.dataset;
    element.classList.toggle("selected", resource == null ? name === selected || name === worker : used.has(resource));
  }
  for (const other of drawing.nodes) other.element.classList.toggle("selected", other === node);
  for (const edge of drawing.edges) edge.element.classList.toggle("selected", edge.from === node || edge.to === node);
  fill(byId("memory-cursor"), { x1: memoryPlace(worker), x2: memoryPlace(worker) }, []);
  drawDetails(state, pass);
}

function markMatches() {
  const words = byId("search").value.toLowerCase();
  const matches = pass => words !== "" && [pass.name, ...pass.writes].some(name => name.toLowerCase().includes(words));
  const found = state.passes.filter(matches);
  byId("world").classList.toggle("searching", words !== "");
  for (const node of drawing.nodes) node.element.classList.toggle("found", node.passes.some(matches));
  replace("matches", words && `${found.length} found; Enter goes to the next`);
  return found;
}

function refold(groups) {
  folded = groups;
  drawGraph(state, folded);
  markMatches();
  markSelection();
}

function select(name) {
  const hiding = groupsOf(name).filter(group => folded.delete(group));
  selected = name;
  hiding.length ? refold(folded) : markSelection();
  reveal(drawing.holders.get(name));
}

// The group stays under the pointer.
function toggleGroup(name) {
  const corner = () => {
    const box = drawing.nodes.find(node => node.group === name) ?? drawing.groups.find(group => group.name === name);
    return [(box.x - box.width / 2) * camera.zoom, (box.y - box.height / 2) * camera.zoom];
  };
  const before = corner();
  if (!folded.delete(name)) folded.add(name);
  refold(folded);
  moveCamera({ x: camera.x + before[0] - corner()[0], y: camera.y + before[1] - corner()[1] });
}

function drawCharts() {
  drawTimeline(state);
  memoryPlace = drawMemory(state, named);
}

function showState(name) {
  state = report.states.find(other => other.name === name);
  named = new Map(state.passes.map(pass => [pass.name, pass]));
  replace("states", report.states.map(other => html("button", { "data-state": other.name, "aria-pressed": other === state }, other.name)));
  replace("atlas", state.atlas && `.thumbnail { background-image: url(${state.atlas}) }`);
  drawSummary(state);
  drawCharts();
  refold(folded);
  fitGraph(READABLE_ZOOM);
}

document.addEventListener("click", ({ target }) => {
  const { pass, fold, state: name } = target.closest("[data-pass], [data-fold], [data-state]")?.dataset ?? {};
  if (pass != null) select(pass);
  if (fold != null) toggleGroup(fold);
  if (name != null) showState(name);
});
byId("fit").onclick = () => fitGraph();
for (const [id, groups] of [["fold", allGroups], ["unfold", []]])
  byId(id).onclick = () => {
    refold(new Set(groups));
    fitGraph();
  };
byId("search").oninput = markMatches;
byId("search").onkeydown = ({ key }) => {
  const found = markMatches();
  if (key === "Enter" && found.length) select(found[(found.indexOf(named.get(selected)) + 1) % found.length].name);
};
window.onresize = () => {
  drawCharts();
  markSelection();
};

document.title = `${report.name} - Weft`;
replace("name", report.name);
drawLegend();
listenToGraph();
showState(report.first_state);
