/** What a page keeps so that a reload is the same player. */
interface Kept {
  readonly secret: string;
  readonly eventsThrough: number;
  /** The room that the server chose for it. */
  readonly room?: string;
  /** The page that is using it, if any. */
  readonly holder?: number;
  /** Which of that page's clients, as several may share a secret. */
  readonly user?: string;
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
 * page still holds is passed over; so is one that another client in this page holds. With `given`, it keeps that one,
 * and shares the place of any client in this page that has it too.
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
      const isShared = kept?.holder === page;
      if (isShared && kept.secret !== given) continue;
      const inherited =
        kept && !isShared && (kept.holder === undefined || isHeir) && kept.secret === (given ?? kept.secret)
          ? kept
          : undefined;
      const secret = inherited?.secret ?? given ?? randomToken();
      // A page that is opened anew, and not come back to, wants a new game.
      const room = navigation?.type !== "navigate" || isHeir ? inherited?.room : undefined;
      const user = randomToken();
      const note: Claim["note"] = ({ isHeld, ...state }) => {
        // A client that has been replaced must not wipe out what its successor noted.
        if (!isHeld && JSON.parse(sessionStorage.getItem(key) ?? "null")?.user !== user) return;
        sessionStorage.setItem(
          key,
          JSON.stringify({ secret, ...state, user, holder: isHeld ? page : undefined }),
        );
      };
      if (!isShared) note({ isHeld: true, eventsThrough: -1, room });
      return { secret, eventsThrough: inherited?.eventsThrough ?? -1, room, note };
    }
  } catch {
    // Node, a worker, or a page that is denied storage: the id lasts as long as the client.
    return { secret: given ?? randomToken(), eventsThrough: -1, note: () => {} };
  }
}

/**
 * Has all of a page's searches in one game use one secret, so that the server never takes them for two players.
 * It is kept on the document, since a page may be denied storage. Outside a page each client is a player.
 */
export function claimForSearch(game: string, claim: (given?: string) => Claim): Claim {
  const page = (globalThis.document ?? {}) as unknown as Record<symbol, string | undefined>;
  const key = Symbol.for(`tickwork searches ${game}`);
  const claimed = claim(page[key]);
  page[key] = claimed.secret;
  return claimed;
}
