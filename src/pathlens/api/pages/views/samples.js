// Every sample with its outcome and what was predicted for it.

import { view } from "../address.js";
import { SAMPLES, ofRun } from "../client.js";
import { html } from "../dom.js";
import { numeric, table, text } from "../table.js";
import { count, number, probability } from "../words.js";

export const confidence = (run, sample) => sample.probabilities?.[run.classes.indexOf(sample.call)];
const missed = (sample) => sample.class !== null && sample.call !== sample.class;

export async function samplesPage(run) {
  const { samples } = await ofRun(run, SAMPLES), known = samples.filter((sample) => sample.class !== null);
  const ordered = run.kind === "classes" ? d3.sort(samples, (sample) => !missed(sample), (sample) => -confidence(run, sample)) : d3.sort(samples, (sample) => -sample.prediction);
  return [
    html("h1", {}, "Samples"),
    html("p", {}, "Each prediction comes from models that had not seen the sample's patient. ",
      run.kind === "classes" && `${known.filter(missed).length} of ${known.length} were called wrongly, and come first. `, "Click a sample for its reasons."),
    table(run, "Predictions", ordered, [
      { ...text("Sample", (sample) => sample.name), show: ({ name }) => html("a", { href: view({ sample: name }) }, name) },
      samples.some((sample) => sample.split === "test") && text("Cohort", (sample) => (sample.split === "test" ? "test" : "training")),
      text("Site", (sample) => sample.site),
      text(`True ${run.target}`, (sample) => sample.class),
      numeric(`True ${run.target}`, (sample) => sample.value, number),
      numeric("Days followed", (sample) => sample.time, (days) => count(Math.round(days))),
      text("Event", (sample) => (sample.event === null ? null : sample.event ? "yes" : "no")),
      { ...text("Called", (sample) => sample.call), show: (sample) => (missed(sample) ? html("b", {}, `${sample.call} (wrong)`) : sample.call) },
      numeric("Probability", (sample) => confidence(run, sample), probability, "That of the class that was called. A rare class is called at a lower one than a common class."),
      run.kind === "time" ? numeric("Predicted risk", (sample) => sample.prediction, number, "The log hazard: higher means shorter survival.")
        : numeric("Predicted", (sample) => sample.prediction, number),
    ], { shown: 30 }),
  ];
}
