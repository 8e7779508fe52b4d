import { onInterruption } from "./interruptions.ts";
import { isTyping, widgetOf } from "./widgets.ts";

const ACTIVATING_KEYS = ["Space", "Enter", "NumpadEnter"];

/** Keeps the set of those `codes` that are held. `isPress` is true for a key that has just gone down. */
export function watchKeys(
  codes: readonly string[],
  onChange: (isPress: boolean) => void,
  signal: AbortSignal,
): ReadonlySet<string> {
  const held = new Set<string>();
  let clicked: Element | undefined;

  function isForGame(event: KeyboardEvent): boolean {
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return false;
    // A click leaves the focus on a button, but the player who clicked does not mean Space to press it again.
    const widget = widgetOf(event);
    return !widget || widget === clicked || !ACTIVATING_KEYS.includes(event.code);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.code === "Tab") clicked = undefined;
    if (!codes.includes(event.code) || !isForGame(event)) return;
    event.preventDefault();
    if (event.repeat && held.has(event.code)) return;
    // A repeat brings back a key that was held through an interruption.
    held.add(event.code);
    onChange(!event.repeat);
  }

  function onKeyUp({ code, key }: KeyboardEvent): void {
    // macOS tells of no key that was let go while Command was down.
    if (key === "Meta") release();
    else if (held.delete(code)) onChange(false);
  }

  function onPointerDown(event: PointerEvent): void {
    clicked = widgetOf(event);
  }

  function release(): void {
    if (held.size === 0) return;
    held.clear();
    onChange(false);
  }

  addEventListener("keydown", onKeyDown, { signal });
  addEventListener("keyup", onKeyUp, { signal, capture: true });
  addEventListener("pointerdown", onPointerDown, { signal, capture: true });
  onInterruption(release, signal);
  return held;
}
