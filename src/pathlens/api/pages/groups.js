// The groups in which samples are shown. A group has a `name`, and the `places` of its samples among the training samples.

import { count, number } from "./words.js";

export const trained = (samples) => samples.filter((sample) => sample.split !== "test");

function byClass(run, samples, places) {
  return [...run.classes, null].map((name) => ({
    name: name === null ? "censored early" : /^(\d+|yes|no|true|false)$/i.test(name) ? `${run.target} ${name}` : name,
    class: name,
    places: places.filter((place) => samples[place].class === name),
  }));
}

function byThirds(run, samples, places) {
  const value = (place) => samples[place].value, third = d3.scaleQuantile(places.map(value), [0, 1, 2]);
  return d3.groups(d3.sort(places, value), (place) => third(value(place))).map(([, within]) =>
    ({ name: `${run.target} ${[...new Set(d3.extent(within, value).map(number))].join(" to ")}`, places: within }));
}

// Split at the median time of the events. Those who left the study before it belong to neither side.
function bySurvival(run, samples, places) {
  const time = (place) => samples[place].time, ordered = d3.sort(places, time);
  const days = Math.round(d3.median(places.filter((place) => samples[place].event), time));
  const early = (event) => ordered.filter((place) => time(place) <= days && samples[place].event === event);
  return [
    { name: `event within ${count(days)} days`, places: early(true) },
    { name: `no event within ${count(days)} days`, places: ordered.filter((place) => time(place) > days) },
    { name: "censored earlier", places: early(false) },
  ];
}

export function groupsOf(run, samples) {
  const split = { classes: byClass, number: byThirds, time: bySurvival }[run.kind];
  return split(run, samples, d3.range(samples.length)).filter((group) => group.places.length);
}
