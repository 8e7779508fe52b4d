/** What a page keeps so that a reload is the same player. */
interface Kept {
  readonly secret: string;
  readonly eventsThrough: number;
  /** The room that the server chose for it. */
  readonly room?: string;
  /** The page that is using it, if any. */
  readonly holder?: number;
}

/** A secret that this page holds for one room. */
export interface Claim {
  readonly secret: string;
  readonly eventsThrough: number;
  /** The room that this page was in before it was reloaded. */
  readonly room?: string;
  /** Marks it as in use, or as free for the next page in this tab with the events that it has had. */
  note(state: { readonly isHeld: boolean; readonly eventsThrough: number; readonly room?: string }): void;
}

export function randomToken(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * Takes the tab's secret for a room. A duplicated tab inherits a copy of the storage, so a secret that another
 * page still holds is passed over; so is one that another client in this page holds. With `given`, it keeps that one.
 */
export function claimSecret(name: string, given?: string): Claim {
  const page = performance.timeOrigin;
  try {
    const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    // A page that crashed or was discarded never let go.
    const isHeir = navigation?.type === "reload" || (document as { wasDiscarded?: boolean }).wasDiscarded;
    for (let index = 0; ; index++) {
      // Frames of one tab share its storage.
      const key = `tickwork ${name} ${window.name} ${index}`;
      const kept: Kept | null = JSON.parse(sessionStorage.getItem(key) ?? "null");
      if (kept?.holder === page) continue;
      const inherited =
        kept && (kept.holder === undefined || isHeir) && kept.secret === (given ?? kept.secret)
          ? kept
          : undefined;
      const secret = inherited?.secret ?? given ?? randomToken();
      // A page that is opened anew, and not come back to, wants a new game.
      const room = navigation?.type !== "navigate" || isHeir ? inherited?.room : undefined;
      const note: Claim["note"] = ({ isHeld, ...state }) =>
        sessionStorage.setItem(key, JSON.stringify({ secret, ...state, holder: isHeld ? page : undefined }));
      note({ isHeld: true, eventsThrough: -1, room });
      return { secret, eventsThrough: inherited?.eventsThrough ?? -1, room, note };
    }
  } catch {
    // Node, a worker, or a page that is denied storage: the id lasts as long as the client.
    return { secret: given ?? randomToken(), eventsThrough: -1, note: () => {} };
  }
}
