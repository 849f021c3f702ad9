// GraphiQL, opened on examples that work on whichever run is active.

import { ask, post } from "./client.js";

const first = await ask("{ runs(first: 1) { name top(layer: 0, first: 1) { id } } }").catch(() => ({ runs: [] }));
const { name = "demo", top = [{ id: "ESR1" }] } = first.runs[0] ?? {};
const run = `run(name: ${JSON.stringify(name)})`;

const examples = [
  `# Top
{
  ${run} {
    finding
    cv { verdict }
    top(layer: 0, first: 10) { name importance z q }
  }
}`,
  `# Downstream
{
  ${run} {
    downstream(of: ${JSON.stringify(top[0].id)}, minShare: 0.05) {
      nodes { id name layer share q }
      edges { source target flow share }
    }
  }
}`,
  `# Groups
{
  ${run} { groups(first: 3) { name z q carriers } }
}`,
  `# Knowledge
{
  pathway(id: "Apoptosis") { id parents { name } children { name members(first: 5) { name } } }
}`,
];

const editor = React.createElement(GraphiQL, { fetcher: post, defaultTabs: examples.map((query) => ({ query })) });
ReactDOM.createRoot(document.getElementById("editor")).render(editor);
