import { openStorage } from "tickwork/input";

// The devtools name their frames, which share all storage but are each a player.
const NAME_KEY = `flagfall name${window.name}`;
const MOODS = ["Bold", "Calm", "Keen", "Quiet", "Sly", "Swift"];
const PIECES = ["Pawn", "Knight", "Bishop", "Rook"];
const [tab, browser] = [openStorage("session"), openStorage("local")];

/** Added to a link, it opens the page as somebody new, so that one browser can play both sides. */
export const AS_STRANGER = "?stranger";

const isStranger = location.search === AS_STRANGER;

/** Who this tab is: whoever it was before, or else whoever this browser last chose to be. */
export const NAME = (isStranger ? undefined : (tab.get(NAME_KEY) ?? browser.get(NAME_KEY))) ?? randomName();
if (isStranger || browser.get(NAME_KEY) !== undefined) tab.set(NAME_KEY, NAME);
else saveName(NAME);

/** Storage is blocked, so the next page will not find this name. */
export const IS_FORGETFUL = openStorage("session").get(NAME_KEY) === undefined;
export const INBOX = keyFor("inbox");
export const TOKEN = `${keyFor("account")} ${INBOX} ${NAME}`;

export function saveName(name: string): void {
  for (const storage of [tab, browser]) storage.set(NAME_KEY, name);
}

/** The browser keeps secret keys for each name, so a name keeps its games and its rating. */
function keyFor(purpose: string): string {
  const place = `flagfall ${purpose} ${NAME}`;
  const key = browser.get(place) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  browser.set(place, key);
  return key;
}

function randomName(): string {
  const pick = (words: string[]): string => words[Math.floor(Math.random() * words.length)];
  return `${pick(MOODS)} ${pick(PIECES)} ${10 + Math.floor(Math.random() * 90)}`;
}
