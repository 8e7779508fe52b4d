import { useEffect, useRef } from "react";
import type { TimeTravel } from "./use-time-travel.ts";

const DIRECTIONS: Readonly<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1 };

/** Space and the arrows. A text field keeps them, and so does a control that was reached with Tab and not clicked. */
export function useShortcuts(travel: TimeTravel, ticksPerSecond: number): void {
  const isTabbing = useRef(false);
  useEffect(() => {
    const isShortcut = ({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean => {
      const control = key === " " ? "select, button, a" : "select, input:not(.timeline *)";
      const keeper = `input:not([type=range])${isTabbing.current ? `, ${control}` : ""}`;
      const isKept = ctrlKey || metaKey || altKey || (target as Element).closest(keeper);
      return !isKept && (key === " " || key in DIRECTIONS);
    };
    const onKey = (event: KeyboardEvent): void => {
      if (event.key === "Tab") isTabbing.current = true;
      if (!isShortcut(event)) return;
      // Firefox presses a button as Space comes up.
      event.preventDefault();
      if (event.type === "keyup") return;
      if (event.key !== " ") travel.step(DIRECTIONS[event.key] * (event.shiftKey ? ticksPerSecond : 1));
      else if (!event.repeat) travel.togglePause();
    };
    const listening = new AbortController();
    const { signal } = listening;
    addEventListener("keydown", onKey, { signal });
    addEventListener("keyup", onKey, { signal });
    addEventListener("pointerdown", () => (isTabbing.current = false), { signal });
    return () => listening.abort();
  }, [travel, ticksPerSecond]);
}
