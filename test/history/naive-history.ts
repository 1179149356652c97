/** One table and a total of it, as lists in memory. Each step gives the words of its refusal, or changes the state. */

export const startState = (settings) => ({ ...settings, versions: [], sets: [], runs: [], rollbacks: [] });

const LOOSE = null;

const standing = ({ sets }) => sets.filter(({ complete }) => complete);
const latest = (state) => standing(state).findLast(({ kind }) => kind === 'import');
const isSuperseded = ({ versions }, version) =>
  version.marker || versions.some(({ replaces, set }) => replaces === version && set.complete);
const inRange = (state, { family }, range) =>
  family === LOOSE || (range === 'all' ? family.complete : family === latest(state));

export function shown(state, range = state.range, history = false) {
  const stored = state.versions.filter((each) => each.set.complete && !each.gone && inRange(state, each, range));
  return history ? stored : stored.filter((each) => !isSuperseded(state, each)).sort((a, b) => a.place - b.place);
}

export const listed = ({ sets }) => sets.filter(({ deleted }) => !deleted);
export const stored = ({ versions }, set) => versions.filter((each) => each.set === set && !each.gone);
export const isOutOfDate = ({ rollbacks }, run) => rollbacks.some(({ marked }) => marked.includes(run));

function clash(state) {
  const keys = shown(state).map(({ key }) => key);
  return state.keyed && new Set(keys).size < keys.length ? /Key is the primary key/ : undefined;
}

function addSet(state, kind) {
  state.sets.push({ kind, complete: true, made: state.sets.length });
  return state.sets.at(-1);
}

function addVersion(state, version) {
  const number = state.versions.length + 1;
  state.versions.push({ serial: number, place: number, ...version, uid: version.uid ?? number });
}

function rollBack(state, chosen, downstream) {
  const amending = state.versions.filter(({ family, set }) => chosen.includes(family) && set.complete);
  const removed = [...new Set([...chosen, ...amending.map(({ set }) => set)])];
  if (removed.length === 0) return undefined;
  const before = latest(state);
  const built = state.runs.filter(({ read, deleted }) => !deleted && read.some((set) => removed.includes(set)));
  const runs = downstream ? built.filter(({ complete }) => complete) : [];
  for (const each of [...removed, ...runs]) each.complete = false;
  const marked = built.filter((run) => !runs.includes(run));
  state.rollbacks.push({ members: [...removed, ...runs], marked, made: state.sets.length });
  const changes = state.versions.filter(({ replaces }) => replaces);
  if (changes.some(({ set, replaces }) => set.complete && removed.includes(replaces.set))) return /has superseded/;
  const after = latest(state);
  const lostPicture = state.range === 'latest' && after !== before && (after?.deleted || after?.lostActive);
  const lostVersion = changes.some(
    ({ set, replaces }) => removed.includes(set) && replaces.gone && replaces.set.complete,
  );
  return lostPicture || lostVersion ? /retention/ : clash(state);
}

function lose(state, isLost, to) {
  for (const rollback of state.rollbacks) if (rollback.members.some(isLost)) rollback.lost ??= to;
}

export const STEPS = {
  define(state, settings) {
    Object.assign(state, settings);
    return clash(state);
  },
  load(state, { keys }) {
    const replaced = state.keyed && state.range === 'latest' ? shown(state) : [];
    const set = addSet(state, 'import');
    for (const key of keys)
      addVersion(state, { set, family: set, key, uid: replaced.find((old) => old.key === key)?.uid });
    return clash(state);
  },
  insert(state, { key }) {
    const family = (state.range === 'latest' && latest(state)) || LOOSE;
    addVersion(state, { set: addSet(state, 'manual'), family, key });
    return clash(state);
  },
  update(state, { serial, key }) {
    const replaces = shown(state).find((each) => each.serial === serial);
    const { family, place, uid } = replaces;
    addVersion(state, { set: addSet(state, 'manual'), family, place, uid, key, replaces });
    return clash(state);
  },
  remove(state, { serial }) {
    const replaces = shown(state).find((each) => each.serial === serial);
    addVersion(state, { ...replaces, set: addSet(state, 'manual'), replaces, marker: true });
  },
  run(state) {
    const read = state.versions
      .filter((each) => each.set.complete && inRange(state, each, state.range))
      .map(({ set }) => set);
    const picture = state.range === 'latest' ? [latest(state)] : [];
    state.runs.push({ complete: true, read: [...picture, ...read], serials: shown(state).map(({ serial }) => serial) });
  },
  last(state, { count, downstream }) {
    const chosen = standing(state)
      .filter(({ deleted }) => !deleted)
      .slice(-count);
    return chosen.length < count ? /cannot be rolled back/ : rollBack(state, chosen, downstream);
  },
  one: (state, { made, downstream }) => rollBack(state, [state.sets[made]], downstream),
  revert: (state, { made, downstream }) =>
    rollBack(
      state,
      standing(state).filter((set) => set.made > made),
      downstream,
    ),
  all: (state, { downstream }) => rollBack(state, standing(state), downstream),
  restore(state) {
    const rollback = state.rollbacks.pop();
    if (!rollback) return /no rollback/;
    if (rollback.lost) return rollback.lost;
    const before = latest(state);
    for (const each of rollback.members) each.complete = true;
    const active = state.versions.filter(({ set }) => set.complete);
    const hidden = state.range === 'latest' && latest(state) !== before;
    if (hidden && active.some(({ family, set }) => family === before && set !== before && set.made >= rollback.made))
      return /would hide/;
    const replaced = active.flatMap(({ replaces }) => replaces ?? []);
    return new Set(replaced).size < replaced.length ? /conflicts/ : clash(state);
  },
  prune(state) {
    const { keep, keepSuperseded, above } = state;
    const old = standing(state)
      .filter(({ kind }) => kind === 'import')
      .slice(0, -keep);
    const recent = keepSuperseded ? standing(state).slice(-keepSuperseded) : [];
    const due = (each) =>
      old.includes(each.family) || (keepSuperseded !== null && isSuperseded(state, each) && !recent.includes(each.set));
    for (const each of shown(state, 'all', true).filter((version) => due(version) && version.key > above)) {
      each.gone = true;
      if (!isSuperseded(state, each)) each.family.lostActive = true;
      lose(state, (set) => state.versions.some((other) => other.set === set && other.replaces === each), /retention/);
    }
    for (const parent of old.filter(
      (set) => !set.deleted && !shown(state, 'all', true).some(({ family }) => family === set),
    )) {
      const members = [parent, ...state.versions.filter(({ family }) => family === parent).map(({ set }) => set)];
      for (const set of members.filter(({ complete }) => complete)) set.deleted = true;
      lose(state, (set) => members.includes(set), /retention/);
    }
  },
  purge(state) {
    const due = [...state.sets, ...state.runs].filter(({ complete, deleted }) => !complete && !deleted);
    for (const each of due) each.deleted = true;
    lose(state, (each) => due.includes(each), /purged/);
  },
};
