// Which comparison a view shows.

import { choice } from "../dom.js";

// The contrast of the class that the address names. A run with one contrast needs none named, nor can it turn it round.
export function chosenContrast(run, now) {
  if (run.contrasts.length === 1) return run.contrasts[0];
  const found = run.contrasts.find((each) => each.class.toLowerCase() === now.class?.trim().toLowerCase());
  if (now.class && !found) throw new Error(`Run ${run.name} has no class ${now.class}. Its classes: ${run.classes.join(", ")}.`);
  return found;
}

// What to pass as `class`. With one contrast that is nothing, as on the command line.
export const classOf = (run, contrast) => (run.contrasts.length > 1 ? contrast?.class : undefined);

export const classChoice = (run, contrast, all) => run.contrasts.length > 1
  && choice("Class", "class", [...(all ? [["", all]] : []), ...run.contrasts.map((each) => [each.class, each.name])], contrast?.class ?? "");

export const aboutContrast = (run, contrast) => {
  if (run.kind === "time") return "survival";
  return run.kind === "number" ? run.target : `${run.target}: ${(run.contrasts.length > 1 ? contrast : run.contrasts[0])?.name ?? "each class vs the rest"}`;
};
