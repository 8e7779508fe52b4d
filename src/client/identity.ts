/** What a page keeps so that a reload is the same player. */
interface Kept {
  readonly secret: string;
  readonly eventsThrough: number;
  /** The page that is using it, if any. */
  readonly holder?: number;
}

/** A secret that this page holds for one room. */
export interface Claim {
  readonly secret: string;
  readonly eventsThrough: number;
  /** Marks it as in use, or as free for the next page in this tab with the events that it has had. */
  note(state: { readonly isHeld: boolean; readonly eventsThrough: number }): void;
}

export function randomToken(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * Takes the tab's secret for a room. A duplicated tab inherits a copy of the storage, so a secret that another
 * page still holds is passed over; so is one that another client in this page holds.
 */
export function claimSecret(room: string): Claim {
  const page = performance.timeOrigin;
  try {
    const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    // A page that crashed or was discarded never let go.
    const isHeir = navigation?.type === "reload" || (document as { wasDiscarded?: boolean }).wasDiscarded;
    for (let index = 0; ; index++) {
      // Frames of one tab share its storage.
      const key = `tickwork ${room} ${window.name} ${index}`;
      const kept: Kept | null = JSON.parse(sessionStorage.getItem(key) ?? "null");
      if (kept?.holder === page) continue;
      const inherited = kept && (kept.holder === undefined || isHeir) ? kept : undefined;
      const secret = inherited?.secret ?? randomToken();
      const note: Claim["note"] = ({ isHeld, eventsThrough }) =>
        sessionStorage.setItem(
          key,
          JSON.stringify({ secret, eventsThrough, holder: isHeld ? page : undefined }),
        );
      note({ isHeld: true, eventsThrough: -1 });
      return { secret, eventsThrough: inherited?.eventsThrough ?? -1, note };
    }
  } catch {
    // Node, a worker, or a page that is denied storage: the id lasts as long as the client.
    return { secret: randomToken(), eventsThrough: -1, note: () => {} };
  }
}
