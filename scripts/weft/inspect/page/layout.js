// Which boxes and edges show, given the folded groups, and where dagre puts them.
const NODE = { width: 148, height: 42, picture: 80 };

// dagre's time goes with the ranks that edges cross. Past this many, the longest edges are left out of the
// layout and drawn as arcs.
const CROSSED_RANKS = 300;

// "a/b/c" is in "a/" and "a/b/".
function groupsOf(name) {
  return name.startsWith("@") ? [] : [...name.matchAll(/\//g)].map(slash => name.slice(0, slash.index + 1));
}

function visibleNodes(state, folded) {
  const nodes = new Map(), holders = new Map();
  for (const pass of state.passes) {
    const groups = groupsOf(pass.name), depth = groups.findIndex(group => folded.has(group));
    const key = depth < 0 ? `pass ${pass.name}` : `group ${groups[depth]}`;
    if (!nodes.has(key)) nodes.set(key, { id: `n${nodes.size}`, group: groups[depth], within: depth < 0 ? groups : groups.slice(0, depth), passes: [] });
    const node = nodes.get(key);
    node.passes.push(pass);
    node.picture = pass.thumbnails[0] ?? node.picture;
    holders.set(pass.name, node);
  }
  return { nodes: [...nodes.values()], holders };
}

function visibleEdges(state, holders) {
  const edges = new Map();
  for (const edge of state.edges) {
    const from = holders.get(edge.from), to = holders.get(edge.to);
    if (from !== to || !from.group) edges.set(`${from.id} ${to.id} ${edge.kind}`, { ...edge, from, to });
  }
  return [...edges.values()];
}

// Nodes come in execution order, so one sweep ranks them.
function structuralEdges(nodes, edges) {
  const place = new Map(nodes.map((node, index) => [node, index])), rank = new Map(nodes.map(node => [node, 0]));
  const forward = edges.filter(edge => edge.kind !== "previous" && edge.from !== edge.to);
  for (const { from, to } of forward.sort((a, b) => place.get(a.to) - place.get(b.to)))
    rank.set(to, Math.max(rank.get(to), rank.get(from) + 1));
  const crossed = edge => Math.abs(rank.get(edge.to) - rank.get(edge.from) - 1);
  let left = CROSSED_RANKS;
  return forward.sort((a, b) => crossed(a) - crossed(b)).filter(edge => (left -= crossed(edge)) >= 0);
}

function layOut(state, folded) {
  const { nodes, holders } = visibleNodes(state, folded), edges = visibleEdges(state, holders), groups = new Map();
  const graph = new dagre.graphlib.Graph({ multigraph: true, compound: nodes.some(node => node.within.length) });
  graph.setGraph({ rankdir: "LR", nodesep: 26, edgesep: 18, ranksep: 34, marginx: 20, marginy: 20 });
  for (const node of nodes) {
    graph.setNode(node.id, Object.assign(node, { width: NODE.width, height: NODE.height + (node.picture ? NODE.picture : 0) }));
    node.within.reduceRight((child, name) => {
      if (!groups.has(name)) groups.set(name, { id: `g${groups.size}`, name });
      const group = groups.get(name);
      graph.setNode(group.id, group).setParent(child, group.id);
      return group.id;
    }, node.id);
  }
  for (const edge of structuralEdges(nodes, edges)) graph.setEdge(edge.from.id, edge.to.id, edge.route = {}, edge.kind);
  dagre.layout(graph);
  const columns = new Set(nodes.map(node => Math.round(node.x)));
  return { nodes, holders, edges, columns, groups: [...groups.values()], ...graph.graph() };
}
