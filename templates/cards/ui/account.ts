import { openStorage } from "tickwork/input";

// The devtools name their frames, which share all storage but are each a player.
const NAME_KEY = `crazy-eights name${window.name}`;
const ANIMALS = ["Otter", "Lynx", "Heron", "Badger", "Wren", "Stoat"];
const [tab, browser] = [openStorage("session"), openStorage("local")];
const asked = new URLSearchParams(location.search);

/** Added to a table's address, it opens the page as somebody new, so that one browser can hold two players. */
export const AS_STRANGER = "&stranger";
export const IS_STRANGER = asked.has("stranger");

// The menu sends the name in the address, since storage may be blocked.
const typed = asked.get("name")?.trim();
/** The name that this tab plays under, once it has been through the menu. */
export const NAME = typed === undefined ? tab.get(NAME_KEY) : typed || anyName();
if (NAME && typed !== undefined)
  for (const storage of IS_STRANGER ? [tab] : [tab, browser]) storage.set(NAME_KEY, NAME);

/** A new tab offers the name that this browser last chose, and so finds its chips. */
export function suggestName(): string {
  return NAME ?? (IS_STRANGER ? undefined : browser.get(NAME_KEY)) ?? anyName();
}

/** The browser keeps a secret key for each name, so a name keeps its chips. */
export function token(): string {
  const place = `crazy-eights account ${NAME}`;
  const key = browser.get(place) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  browser.set(place, key);
  return `${key} ${NAME}`;
}

function anyName(): string {
  return `${ANIMALS[Math.floor(Math.random() * ANIMALS.length)]} ${Math.floor(Math.random() * 90) + 10}`;
}
