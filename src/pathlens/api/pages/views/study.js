// The study: its answer, its findings by class, its leading molecules, and how far to trust them.

import { view } from "../address.js";
import { NODE, ofRun } from "../client.js";
import { aside, controls, html } from "../dom.js";
import { figure } from "../figure.js";
import { RINGED, SIZES, dotGrid, signedDots } from "../plots/findings.js";
import { CHANGE, ID, Q, asRows, nameOf, table, text } from "../table.js";
import { LEVEL, MEANINGS, SOFT, carriers, directions, supported } from "../words.js";
import { line } from "../plots/marks.js";
import { aboutContrast, chosenContrast, classChoice, classOf } from "./classes.js";
import { HAZARD, hazardFigure } from "./survival.js";
import { heatFigure } from "./levels.js";

const LEADER = `${NODE} carriers carrierEffects locus measuredGenes totalGenes ${HAZARD}`, ROWS = 20, MOLECULES = 25;
const FINDING = "A finding is a pathway that stands out from the other measured molecules and accounts for those that overlap with it.";
const IN_COLUMN = { up: "up in this class", down: "down in this class" };

// Each contrast's findings. Those of the older method are of all classes together.
async function findingsOf(run, contrasts) {
  return Promise.all((run.byLevel ? contrasts : [undefined]).map(async (contrast) => {
    const chosen = classOf(run, contrast);
    const { groups, top } = await ofRun(run, `groups(first: 200, class: $class) { ${LEADER} } top(layer: 0, first: ${MOLECULES}, class: $class) { ${NODE} }`, { class: chosen });
    return { contrast, leaders: groups.map(([leader]) => ({ ...leader, class: chosen })), molecules: top.map((node) => ({ ...node, class: chosen })) };
  }));
}

// Each part in turn gives its first nodes that no earlier one gave.
function leading(parts, field, total) {
  const each = Math.max(2, Math.floor(total / parts.length));
  return parts.reduce((taken, part) => [...taken, ...part[field].filter((node) => !taken.some(({ id }) => id === node.id)).slice(0, each)], []);
}

async function gridFigure(run, parts) {
  const leaders = leading(parts, "leaders", ROWS - 5), ids = leaders.map((node) => node.id);
  const columns = await Promise.all(parts.map(async ({ contrast, leaders: own }) => ({
    name: contrast.class,
    findings: new Set(own.map((node) => node.id)),
    nodes: d3.index((await ofRun(run, `nodes(ids: $ids, class: $class) { ${NODE} }`, { ids, class: contrast.class })).nodes, (node) => node.id),
  })));
  const cells = columns.flatMap(({ nodes }) => [...nodes.values()]);
  return figure(run, {
    id: "findings", title: `Pathways that tell each ${run.target} from the rest`, about: aboutContrast(run), plot: dotGrid(leaders, columns),
    key: [...directions(cells, IN_COLUMN), RINGED, ...SIZES],
    caption: `The first findings of each class, and how they behave in the others. ${FINDING}`,
    rows: () => asRows([ID, nameOf("Pathway"), text("Comparison", (node) => node.contrast), CHANGE, Q], cells),
  });
}

function dotFigure(run, { contrast, leaders }) {
  const shown = leaders.slice(0, ROWS), limit = { label: `q = ${LEVEL}`, part: () => line(7, -7, 7, 7, { stroke: SOFT, "stroke-dasharray": "2 3" }) };
  return figure(run, {
    id: "findings", title: "Pathways that account for the difference", about: aboutContrast(run, contrast), plot: signedDots(shown, contrast),
    key: [...directions(shown, contrast), limit],
    caption: `${shown.length < leaders.length ? `The first ${shown.length} of ${leaders.length} findings. ` : ""}${FINDING} Click one to see its members and routes.`,
    rows: () => asRows([ID, nameOf("Pathway"), CHANGE, Q], shown),
  });
}

const findingsTable = (run, leaders) => table(run, "All findings", leaders, [
  ID, nameOf("Pathway", (node) => ({ class: node.class })), CHANGE, Q,
  text("Members measured", (node) => node.measuredGenes && `${node.measuredGenes}${node.totalGenes ? ` of ${node.totalGenes}` : ""}`),
  { ...text("Carried by", (node) => carriers(node), MEANINGS.carriers), show: (node) => carriers(node, 5) },
  text("One cluster at", (node) => node.locus, MEANINGS.locus),
], { shown: 10 });

export async function studyPage(run, now) {
  const chosen = run.byLevel ? chosenContrast(run, now) : undefined;
  const [study, parts] = await Promise.all([
    ofRun(run, "design finding cv { samples patients verdict } test { samples verdict } sources { database release }"),
    findingsOf(run, chosen ? [chosen] : run.contrasts),
  ]);
  const leaders = parts.flatMap((part) => part.leaders), molecules = leading(parts, "molecules", MOLECULES), { samples, patients } = study.cv;
  const [pathways, levels, hazards] = await Promise.all([
    leaders.length > 0 && (parts.length > 1 ? gridFigure(run, parts) : dotFigure(run, parts[0])),
    heatFigure(run, molecules, {
      title: "Leading molecules", about: aboutContrast(run, chosen), words: chosen,
      caption: `The first of the ranking${parts.length > 1 ? " of each class in turn" : ""}.${molecules.some(supported) ? "" : " None is supported, so the pattern may be chance."}`,
    }),
    hazardFigure(run, leaders.slice(0, ROWS)),
  ]);
  return [
    html("h1", {}, run.kind === "time" ? "What goes with survival" : `What differs with ${run.target}`),
    html("p", { class: "lead", id: "finding" }, study.finding),
    html("p", { id: "verdict" }, study.cv.verdict, " ", study.test && `Test cohort: ${study.test.verdict} `, html("a", { href: view({ view: "validation" }) }, "See the validation.")),
    aside(study.design[0] ?? `${samples} samples.`, patients < samples && ` They count as ${patients} patients, as the design below explains.`),
    run.byLevel && run.contrasts.length > 1 && controls(classChoice(run, chosen, "each in turn")),
    pathways || html("p", {}, "No pathway is a finding here. ", html("a", { href: view({ view: "ranking", class: now.class }) }, "The ranking"), " has what the model leans on."),
    hazards, levels, leaders.length > 0 && findingsTable(run, leaders),
    html("h2", {}, "Design"),
    html("ul", { id: "design" }, [...study.design, `Knowledge: ${study.sources.map((each) => `${each.database} (release ${each.release})`).join(", ")}.`].map((each) => html("li", {}, each))),
  ];
}
