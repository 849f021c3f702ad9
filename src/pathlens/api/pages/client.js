// Asks the GraphQL API. A server beyond loopback wants its token, which is kept for this tab alone.

// A header holds bytes, so any token can be sent, and a wrong one refused.
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

export async function post(body, { headers: own = {} } = {}) {
  const token = sessionStorage.getItem("token"), headers = new Headers(own);
  const ours = !headers.has("Authorization");
  headers.set("Content-Type", "application/json");
  if (ours && token) headers.set("Authorization", `Bearer ${asBytes(token)}`);
  const response = await fetch("/graphql", { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is `pathlens serve` still running?");
  });
  if (response.status === 401 && ours) {
    // Another request may have asked for it meanwhile.
    if (sessionStorage.getItem("token") !== token) return post(body, { headers: own });
    sessionStorage.removeItem("token");
    const given = prompt(`${token ? "That token was refused. " : ""}The server's token (PATHLENS_TOKEN):`, token ?? "");
    if (given) {
      sessionStorage.setItem("token", given.replace(/^[\s“”„‘’]+|[\s“”‘’]+$/g, ""));
      return post(body, { headers: own });
    }
  }
  return response.json().catch(() => ({ errors: [{ message: `The server answered ${response.status} ${response.statusText}.` }] }));
}

export async function ask(query, variables) {
  const { data, errors } = await post({ query, variables });
  if (errors) throw new Error(errors[0].message);
  return data;
}

const TYPES = { of: "String!", class: "String", sample: "String", ids: "[String!]!", share: "Float!", text: "String!", layer: "Int" };

// Some fields of a run. The variables that they use are declared for them.
export async function ofRun(run, fields, variables = {}) {
  const declared = Object.entries(TYPES).filter(([name]) => fields.includes(`$${name}`)).map(([name, type]) => `, $${name}: ${type}`);
  return (await ask(`query ($run: String!${declared.join("")}) { run(name: $run) { ${fields} } }`, { ...variables, run: run.name })).run;
}

export const NODE = "id name layer importance z q effect change contrast foldChange hazardRatio";
export const SAMPLES = "samples(first: 50000) { name split patient site class value time event call probabilities prediction }";
