import { useCallback, useEffect, useRef } from "react";

/** The server's wall clock, given what it read when the game last changed. A device's own may be minutes out. */
export function useServerClock(changedAtMs: number): () => number {
  const first = useRef(changedAtMs);
  const aheadMs = useRef<number>(undefined);
  useEffect(() => {
    // The first reading may be days old. Of the later ones, the one that took the least time to come is the best.
    if (changedAtMs !== first.current)
      aheadMs.current = Math.max(aheadMs.current ?? -Infinity, changedAtMs - Date.now());
  }, [changedAtMs]);
  return useCallback(() => Date.now() + (aheadMs.current ?? 0), []);
}
