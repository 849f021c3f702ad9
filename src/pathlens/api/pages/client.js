// Asks the GraphQL API. A server beyond loopback wants its token, which is kept for this tab alone.

export async function post(body) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch("/graphql", { method: "POST", headers, body: JSON.stringify(body) });
  const given = response.status === 401 && prompt("The server's token (PATHLENS_TOKEN):");
  if (!given) return response.json();
  sessionStorage.setItem("token", given);
  return post(body);
}

export async function ask(query, variables) {
  const { data, errors } = await post({ query, variables });
  if (errors) throw new Error(errors[0].message);
  return data;
}
