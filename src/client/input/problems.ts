import { TickworkError } from "../../core/errors.ts";
import type { Client, Unsubscribe } from "../client.ts";

export interface ProblemOptions {
  /** The game's own words for some errors, by code. */
  readonly messages?: Readonly<Record<string, string>>;
  /** The button that leads to another room. Default: "Start a new room", to this page with a random `?room=`. */
  readonly otherRoom?: { readonly label: string; readonly url: string };
}

export interface Problem {
  readonly message: string;
  /** At least one way on, the likeliest to help first. */
  readonly actions: readonly { readonly label: string; run(): void }[];
}

const NOT_LOADED = "The game could not be loaded.";
/** For errors whose own message is for a programmer. */
const MESSAGES: Readonly<Record<string, string>> = {
  "room-full": "This room is full.",
  "room-locked": "This room is closed to new players.",
  "no-such-room": "This room has ended, or never existed.",
  "bad-room-key": "This link does not name a room.",
  "too-many-rooms": "The server is full just now.",
  replaced: "You have joined this room from another tab or device.",
  outdated: "The game has been updated.",
  "protocol-version": "The game has been updated.",
  unreachable: "The game's server cannot be reached.",
  "load-failed": NOT_LOADED,
};
/** These are about one room, so another may do. */
const ROOM_CODES = [
  ...["room-full", "room-locked", "room-failed", "room-stopped", "no-such-room", "bad-room-key"],
  ...["join-failed", "not-admitted", "kicked", "banned", "ended"],
];

/**
 * Puts an error in words for a player, with what they can do next. A string is taken as those words.
 * @example const { message, actions } = explainProblem(error, { messages: { "room-full": "That table is full." } });
 */
export function explainProblem(error: unknown, { messages, otherRoom }: ProblemOptions = {}): Problem {
  const retry = { label: "Try again", run: () => location.reload() };
  if (!(error instanceof TickworkError))
    return { message: typeof error === "string" ? error : NOT_LOADED, actions: [retry] };
  const move = {
    label: otherRoom?.label ?? "Start a new room",
    run: () => location.assign(otherRoom?.url ?? newRoomUrl()),
  };
  return {
    message: messages?.[error.code] ?? MESSAGES[error.code] ?? error.message,
    actions: ROOM_CODES.includes(error.code) ? [move, retry] : [retry],
  };
}

/**
 * Fills `element` with a paragraph that explains an error and a button for each way on, and unhides it.
 * @example play().catch((error) => showProblem(notice, error));
 */
export function showProblem(element: HTMLElement, error: unknown, options?: ProblemOptions): void {
  // The page shows a player's words, so the cause goes where a programmer looks.
  if (error instanceof TickworkError) console.warn(error);
  else if (typeof error !== "string") console.error(error);
  show(element, explainProblem(error, options));
}

/**
 * Keeps `element` hidden while the client plays. At other times it says "Connecting…" or "Reconnecting…", or shows the
 * problem. Returns the function that stops it.
 * @example showStatus(notice, client);
 */
export function showStatus(
  element: HTMLElement,
  client: Pick<Client, "status" | "error" | "on">,
  options?: ProblemOptions,
): Unsubscribe {
  function update(): void {
    const { status, error } = client;
    if (status === "connected") {
      element.replaceChildren();
      element.hidden = true;
    } else if (status === "connecting") show(element, { message: "Connecting…", actions: [] });
    else if (status === "reconnecting") show(element, { message: "Reconnecting…", actions: [] });
    else showProblem(element, error ?? MESSAGES[status] ?? "You have left the room.", options);
  }
  update();
  return client.on("status", update);
}

function show(element: HTMLElement, { message, actions }: Problem): void {
  const words = Object.assign(document.createElement("p"), { textContent: message });
  const buttons = actions.map(({ label, run }) =>
    Object.assign(document.createElement("button"), { type: "button", textContent: label, onclick: run }),
  );
  element.replaceChildren(words, ...buttons);
  element.hidden = false;
}

function newRoomUrl(): URL {
  const url = new URL(location.href);
  url.searchParams.set("room", crypto.getRandomValues(new Uint32Array(1))[0].toString(36));
  return url;
}
