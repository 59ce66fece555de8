// The words: a state's figures and findings, and the selected pass.
const terms = pairs => pairs.filter(([, value]) => value).map(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]);
const count = number => number?.toLocaleString("en");

function drawSummary(state) {
  const { transient_bytes: shared, dedicated_bytes: own } = state.memory;
  const fused = state.passes.filter(pass => pass.fused_into).length;
  replace("figures", terms([
    ["device", state.measured?.device ?? "none: times are estimates"],
    ["frame", time(state.frame_ms)],
    ["passes", count(state.passes.filter(isScheduled).length)],
    ["fused into them", fused > 0 && count(fused)],
    ["shared memory", bytes(shared)],
    ["dedicated", bytes(own)],
  ]).map(pair => html("div", {}, pair)));
  replace("findings", state.findings.map(({ text, pass, warning }) => html("li", { class: warning && "warning", "data-pass": pass }, text)));
}

function describePicture(picture) {
  const range = picture.high == null ? "" : `, from ${rounded(picture.low)} to ${rounded(picture.high)}`;
  const spoiled = picture.non_finite ? `; ${count(picture.non_finite)} not finite, in magenta` : "";
  return html("figure", {}, thumbnail(picture, 290, 200), html("figcaption", {}, `${picture.name}: ${picture.size} ${picture.format}${range}${spoiled}`));
}

function drawDetails(state, pass) {
  if (!pass) return replace("details", html("small", {}, "Select a pass in any view. Drag the graph to pan, and scroll to zoom."));
  const sized = names => names.map(name => {
    const resource = state.resources.find(other => other.name === name);
    return resource ? `${name} (${bytes(resource.bytes)})` : name;
  }).join(", ");
  const threads = !pass.draws && pass.size;
  replace("details", html("h2", { class: colour(pass) }, pass.name), pass.thumbnails.map(describePicture),
    html("dl", {}, terms([
      ["kind", pass.kind + (pass.once ? ", once" : "")],
      pass.culled ? ["culled", pass.reason] : ["channel", `${pass.channel}: ${pass.reason}`],
      ["fuses", pass.fuses?.join(", ")],
      [state.measured ? "GPU time" : "estimate", pass.ms != null && time(pass.ms) + (pass.fuses ? " for them all" : "") + (pass.critical ? ", on the critical path" : "")],
      ["threads", threads && `${count(threads[0] * threads[1] * threads[2])} (${threads.join(" × ")})`],
      ["draws", count(pass.draws)],
      ["vertices", count(pass.vertices)],
      ["reads", sized(pass.reads)],
      ["writes", sized(pass.writes)],
    ])),
    pass.binds.length > 0 && [html("small", {}, "Bound values"), html("dl", {}, terms(pass.binds.map(bind => [bind.name, bind.value])))],
    pass.file && [html("small", {}, `${pass.file}:${pass.line}`), html("code", {}, pass.source)]);
}
