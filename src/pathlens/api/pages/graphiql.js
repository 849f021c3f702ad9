// GraphiQL, opened on examples that work on whichever run is active.

import { ask, post } from "./client.js";

const { run: active } = await ask("{ run { name top(layer: 0, first: 1) { id } } }").catch(() => ({}));
const { name = "demo", top = [{ id: "ESR1" }] } = active ?? {};
const run = `run(name: ${JSON.stringify(name)})`;

const examples = [
  `query LeadingMolecules {
  ${run} {
    finding
    cv { verdict }
    top(layer: 0, first: 10) { name change q importance }
  }
}`,
  `query Downstream {
  ${run} {
    downstream(of: ${JSON.stringify(top[0].id)}, minShare: 0.05) {
      nodes { id name layer share q }
      edges { source target flow share }
    }
  }
}`,
  `query Findings {
  ${run} { groups(first: 3) { name change q carriers } }
}`,
  `query Knowledge {
  pathway(id: "Apoptosis") { id parents { name } children { name members(first: 5) { name } } }
}`,
];

// GraphiQL titles a tab by its operation's name.
const defaultTabs = examples.map((query) => ({ query }));
// Just after a change of tab, it still sends the last tab's name.
const fetcher = ({ operationName, ...body }, options) => post({ ...body, ...(body.query.includes(operationName) && { operationName }) }, options);
const editor = React.createElement(GraphiQL, { fetcher, defaultTabs });
ReactDOM.createRoot(document.getElementById("editor")).render(editor);
