// All state is in the address, so that a view can be shared and Back walks back.

export const state = () => Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));

const address = (entries) => `#${new URLSearchParams(Object.entries(entries).filter(([, value]) => value))}`;

// The address of another view of the same run.
export const view = (entries) => address({ run: state().run, ...entries });

// The address of a node. The class, the sample and the pruning go along, unless they are changed.
export const nodeView = (id, changes) => view({ ...state(), view: "", layer: "", node: id, ...changes });

export const changed = (changes) => address({ ...state(), ...changes });

export function go(target) {
  location.hash = target;
}
