import { onInterruption } from "./interruptions.ts";
import { widgetOf } from "./widgets.ts";

/** As `PointerEvent` numbers each in `button`, and its bit in `buttons`. A finger counts as the left. */
const BUTTONS = { left: [0, 1], middle: [1, 4], right: [2, 2] } as const;

export type MouseButton = keyof typeof BUTTONS;

interface PointerWatcher {
  readonly button?: MouseButton;
  /** Whether to hold a pointer that is down on the element. Without `isPress`, it went down earlier. */
  accepts(event: PointerEvent, isPress: boolean): boolean;
  onChange(isPress: boolean): void;
}

/** Keeps the latest event of each pointer that holds `element`, by its id, until it is let go anywhere. */
export function watchPointers(
  element: HTMLElement,
  { button = "left", accepts, onChange }: PointerWatcher,
  signal: AbortSignal,
): ReadonlyMap<number, PointerEvent> {
  const held = new Map<number, PointerEvent>();
  const [index, bit] = BUTTONS[button];

  function take(event: PointerEvent): void {
    if (held.has(event.pointerId) || !(event.buttons & bit)) return;
    const widget = widgetOf(event);
    if (widget && !widget.contains(element)) return;
    // A mouse's second button comes as a move.
    const isPress = event.button === index;
    if (!accepts(event, isPress)) return;
    held.set(event.pointerId, event);
    onChange(isPress);
  }

  function follow(event: PointerEvent): void {
    if (!held.has(event.pointerId)) return;
    if (event.type === "pointermove" && event.buttons & bit) held.set(event.pointerId, event);
    else held.delete(event.pointerId);
    onChange(false);
  }

  function release(): void {
    if (held.size === 0) return;
    held.clear();
    onChange(false);
  }

  for (const type of ["pointerdown", "pointermove"] as const)
    element.addEventListener(type, take, { signal });
  for (const type of ["pointermove", "pointerup", "pointercancel", "lostpointercapture"] as const)
    addEventListener(type, follow, { signal, capture: true });
  onInterruption(release, signal);
  // The browser would take a drag for scrolling or selecting, and a long press for its menu.
  Object.assign(element.style, { touchAction: "none", userSelect: "none", webkitUserSelect: "none" });
  element.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
  return held;
}
