import { type MouseEvent, useRef } from "react";

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PX = 24;

/**
 * Returns an `onClickCapture` that drops the second tap of a pair. The first changes the table,
 * so the second would land on whatever has moved under the finger, such as the next card.
 */
export function useSingleTaps(): (event: MouseEvent) => void {
  const last = useRef({ atMs: -Infinity, x: 0, y: 0 });
  return (event) => {
    const { timeStamp: atMs, clientX: x, clientY: y, detail } = event;
    // A click that no pointer made has no place to compare.
    if (detail === 0 || !(event.target as Element).closest("button")) return;
    const isNear = Math.hypot(x - last.current.x, y - last.current.y) < DOUBLE_TAP_PX;
    if (isNear && atMs - last.current.atMs < DOUBLE_TAP_MS) {
      event.stopPropagation();
      event.preventDefault();
    } else last.current = { atMs, x, y };
  };
}
