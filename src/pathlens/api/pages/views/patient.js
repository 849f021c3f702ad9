// One sample: the call, its probability, and the molecules and pathways for and against it.

import { nodeView } from "../address.js";
import { NODE, SAMPLES, ofRun } from "../client.js";
import { aside, choice, controls, html } from "../dom.js";
import { figure } from "../figure.js";
import { bars } from "../plots/bars.js";
import { standardised } from "../plots/heatmap.js";
import { INK, count, number, percent, probability, signed } from "../words.js";
import { withLevels } from "./levels.js";
import { chosenLayer, pathwayLayers } from "./ranking.js";
import { confidence } from "./samples.js";

// Not the colours of up and down: a low level may well speak for a class.
const FOR = "#01665e", AGAINST = "#bf812d", EACH_WAY = 8;

function verdict(run, sample, samples) {
  if (run.kind === "classes") {
    const truth = sample.class === null ? "Its true class is not known." : sample.class === sample.call ? "That is right." : `That is wrong: it is ${sample.class}.`;
    return [`Its ${run.target} is called `, html("b", {}, sample.call), `, with probability ${probability(confidence(run, sample))}. ${truth}`,
      confidence(run, sample) < d3.max(sample.probabilities) && " Another class is likelier, but a rare class is called at a lower probability so that it is not missed."];
  }
  if (run.kind === "number") return [`Its ${run.target} is predicted as `, html("b", {}, number(sample.prediction)), `; it is ${number(sample.value)}.`];
  const lower = d3.mean(samples, (other) => Number(other.prediction < sample.prediction));
  return ["Its predicted risk is higher than that of ", html("b", {}, percent(lower)),
    ` of the samples. ${sample.event ? "The event came after" : "It had no event in"} ${count(Math.round(sample.time))} days.`];
}

function probabilities(run, sample) {
  const rows = run.classes.map((name, at) => ({ name, value: sample.probabilities[at], words: probability(sample.probabilities[at]), colour: name === sample.call ? INK : "#9a9a9a" }));
  return figure(run, {
    id: "probabilities", title: `Probability of each ${run.target}`, about: `sample ${sample.name}`,
    plot: bars(rows, "Probability", { domain: [0, 1], write: d3.format(".0%") }), caption: "Calibrated, from models that had not seen this patient.",
    rows: () => [["Class", "Probability"], ...rows.map(({ name, value }) => [name, value])],
  });
}

function strongest(nodes) {
  const ordered = d3.sort(nodes, (node) => -node.attribution);
  return [...ordered.filter((node) => node.attribution > 0).slice(0, EACH_WAY), ...ordered.filter((node) => node.attribution < 0).slice(-EACH_WAY)];
}

function reasons(run, sample, nodes, id, what, { toward, explained }, caption) {
  const level = (node) => (node.score === undefined ? "" : node.score === null ? " (not detected)" : ` (${signed(node.score)} SD)`);
  const rows = nodes.map((node) => ({
    name: node.name + level(node), value: node.attribution, words: number(node.attribution), colour: node.attribution > 0 ? FOR : AGAINST,
    href: nodeView(node.id, { class: run.contrasts.length > 1 ? explained : "" }),
  }));
  return rows.length > 0 && figure(run, {
    id, title: `${what} for and against ${toward}`, about: `sample ${sample.name}`, plot: bars(rows, "Attribution: how far it moves the model's output"), caption,
    key: [{ shape: "square", colour: FOR, label: `for ${toward} (right)` }, { shape: "square", colour: AGAINST, label: "against (left)" }],
    rows: () => [["Id", "Name", "Attribution"], ...nodes.map((node) => [node.id, node.name, node.attribution])],
  });
}

async function pathwaysOf(run, variables, layer) {
  const fields = `{ ${NODE} attribution }`;
  if (layer) return (await ofRun(run, `top(layer: $layer, first: 300, sample: $sample, class: $class) ${fields}`, { ...variables, layer })).top;
  const ids = (await ofRun(run, "groups(first: 200) { id }")).groups.map(([leader]) => leader.id);
  return (await ofRun(run, `nodes(ids: $ids, sample: $sample, class: $class) ${fields}`, { ...variables, ids: [...new Set(ids)] })).nodes;
}

export async function patientPage(run, now) {
  const { samples } = await ofRun(run, SAMPLES), place = samples.findIndex((each) => each.name === now.sample.trim()), sample = samples[place];
  if (!sample) throw new Error(`Run ${run.name} has no sample ${now.sample}.`);
  const head = [html("h1", {}, sample.name), html("p", { class: "lead", id: "call" }, verdict(run, sample, samples)), sample.probabilities && probabilities(run, sample)];
  if (sample.split === "test") return [head, aside("It is of the test cohort, whose measurements the run does not keep. `Run.explain` in Python gives its reasons from its matrix.")];

  const explained = run.kind === "classes" ? now.class ?? sample.call : undefined, variables = { sample: sample.name, class: explained };
  const aim = { explained, toward: { classes: `${run.target} ${explained}`, number: `higher ${run.target}`, time: "shorter survival" }[run.kind] };
  const hasFindings = run.contrasts.some((each) => each.findings), layer = chosenLayer(run, now) || (hasFindings ? 0 : 1);
  const { top } = await ofRun(run, `top(layer: 0, first: 300, sample: $sample, class: $class) { ${NODE} attribution }`, variables);
  const [{ rows }, pathways] = await Promise.all([withLevels(run, strongest(top)), pathwaysOf(run, variables, layer)]);
  const molecules = rows.map((row) => ({ ...row, score: standardised(row.values)[place] }));
  return [
    head, html("h2", {}, "Reasons"),
    aside("They are those of the final model, which was trained on all samples; the prediction above is not, so the two may differ."),
    controls(explained && choice("Explain", "class", run.classes.map((name) => [name, name]), explained),
      choice("Pathways", "layer", [...(hasFindings ? [[0, "the findings"]] : []), ...pathwayLayers(run)], layer)),
    reasons(run, sample, molecules, "molecules", "Molecules", aim, "In brackets is this sample's level, in standard deviations from the mean of all. Click a name for its routes in this sample."),
    reasons(run, sample, strongest(pathways), "pathways", "Pathways", aim, "A pathway's attribution includes that of its parts, so the bars do not add up."),
  ];
}
