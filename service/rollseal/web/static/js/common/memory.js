// What this browser keeps between visits. Where storage is blocked, it lasts as long as the page.

const unsaved = new Map();

function read(area, name) {
  if (unsaved.has(name)) return unsaved.get(name);
  try {
    return JSON.parse(window[area].getItem(`rollseal.${name}`));
  } catch {
    return null;
  }
}

/** Whether the value will outlive the page. */
function write(area, name, value) {
  try {
    window[area].setItem(`rollseal.${name}`, JSON.stringify(value));
    unsaved.delete(name);
    return true;
  } catch {
    unsaved.set(name, value);
    return false;
  }
}

const slot = (area, name) => ({
  get: () => read(area, name),
  set: (value) => write(area, name, value),
});

/** The newest `most` items, each with an `id`. */
function shelf(name, most) {
  const { get, set } = slot("localStorage", name);
  const all = () => get() ?? [];
  const find = (id) => all().find((item) => item.id === id);
  const keep = (item) => set([item, ...all().filter(({ id }) => id !== item.id)].slice(0, most));
  const update = (item) => set(all().map((each) => (each.id === item.id ? item : each)));
  return {
    all,
    find,
    keep,
    keepInPlace: (item) => (find(item.id) ? update(item) : keep(item)),
    drop: (unwanted) => set(all().filter((item) => !unwanted(item))),
  };
}

export const apiKey = slot("localStorage", "api-key");
export const ownerTokens = shelf("owner-tokens", 1000);
export const pastCharacters = shelf("characters", 300);
export const pastDice = shelf("dice", 500);
export const recentRolls = shelf("recent-rolls", 8);
export const notationsAt = (place) => shelf(`notations.${place}`, 12);
export const seats = shelf("seats", 500);
export const tickets = shelf("tickets", 50);
export const rollOfThisTab = slot("sessionStorage", "roll");
export const seatOfThisTab = slot("sessionStorage", "seat");
export const draftOf = (form) => slot("sessionStorage", `draft.${form}`);
