import { useEffect, useRef, useState } from "react";
import { messageOf } from "../../../core/errors.ts";
import type { RoomSummary } from "../../../runtime/runner/measurements.ts";

export type Query = Readonly<Record<string, string | number>>;

/** With its id, as a room that has ended shares its key with the next. */
export function queryOf({ game, key, id }: RoomSummary): Query {
  return { game, key, id };
}

export function isInMemory({ status }: RoomSummary): boolean {
  return status !== "ended" && status !== "saved";
}

export function urlOf(path: string, query: Query = {}): string {
  // From `location`, which never holds the password that the address may have been opened with.
  const url = new URL(path, location.origin + location.pathname);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
  return url.href;
}

/** With a body it is a POST. Rejects with the server's own words. */
export async function ask<Answer>(path: string, query?: Query, body?: object): Promise<Answer> {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(urlOf(`api/${path}`, query), post).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export interface Loaded<Value> {
  /** The last that arrived. It stays while the next is on its way. */
  readonly value?: Value;
  readonly error?: string;
}

/**
 * Loads whenever `key` changes, and every `intervalMs` while the page is visible. One request is under way at a
 * time, so that dragging the timeline queues nothing up.
 */
export function useLoaded<Value>(
  load: () => Promise<Value>,
  key: string,
  intervalMs?: number,
): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value>>({});
  const latest = useRef(load);
  const underWay = useRef(Promise.resolve());
  latest.current = load;
  // biome-ignore lint/correctness/useExhaustiveDependencies: `key` stands for all that `load` reads.
  useEffect(() => {
    let isCurrent = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const run = (isRepeat = false): void => {
      underWay.current = underWay.current.then(async () => {
        if (!isCurrent) return;
        try {
          if (!(isRepeat && document.hidden)) setLoaded({ value: await latest.current() });
        } catch (error) {
          setLoaded(({ value }) => ({ value, error: messageOf(error) }));
        }
        if (isCurrent && intervalMs !== undefined) timer = setTimeout(run, intervalMs, true);
      });
    };
    run();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [key, intervalMs]);
  return loaded;
}
