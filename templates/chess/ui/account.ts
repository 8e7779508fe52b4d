const NAME_KEY = "flagfall name";
const MOODS = ["Bold", "Calm", "Keen", "Quiet", "Sly", "Swift"];
const PIECES = ["Pawn", "Knight", "Bishop", "Rook"];

/** Added to a link, it opens the page as somebody new, so that one browser can play both sides. */
export const AS_STRANGER = "?stranger";

const isStranger = location.search === AS_STRANGER;

/** Who this tab is: whoever it was before, or else whoever this browser last chose to be. */
export const NAME =
  (isStranger ? null : (sessionStorage.getItem(NAME_KEY) ?? localStorage.getItem(NAME_KEY))) ?? randomName();
if (isStranger || localStorage.getItem(NAME_KEY) !== null) sessionStorage.setItem(NAME_KEY, NAME);
else saveName(NAME);

export const INBOX = keyFor("inbox");
export const TOKEN = `${keyFor("account")} ${INBOX} ${NAME}`;

export function saveName(name: string): void {
  for (const storage of [sessionStorage, localStorage]) storage.setItem(NAME_KEY, name);
}

/** The browser keeps secret keys for each name, so a name keeps its games and its rating. */
function keyFor(purpose: string): string {
  const place = `flagfall ${purpose} ${NAME}`;
  const key = localStorage.getItem(place) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  localStorage.setItem(place, key);
  return key;
}

function randomName(): string {
  const pick = (words: string[]): string => words[Math.floor(Math.random() * words.length)];
  return `${pick(MOODS)} ${pick(PIECES)} ${10 + Math.floor(Math.random() * 90)}`;
}
